package report

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/xla"
)

//go:embed page.html page.css page.js
var assets embed.FS

// page is what the template shows. Every string in it is escaped there.
type page struct {
	Title    string
	Verdict  banner
	Facts    []fact
	Sections []*section

	bug error // The first internal error that spoilt a section or a figure.
}

// banner opens a page.
type banner struct {
	Tone  tone
	Head  string
	Lines []string
}

// tone is the class that colours a verdict.
type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	neutral tone = "open"
)

type fact struct{ Name, Value string }

type section struct {
	Title   string
	Text    []string
	Terms   []definition
	Table   *table
	Figures []*figure
	Listing string // Folded away until it is asked for.
}

// definition is a row of the problem's statement.
type definition struct {
	Group, Name string
	Formulas    []template.HTML
}

type table struct {
	Head []string
	Rows [][]cell
}

type cell struct {
	Text  string
	Math  template.HTML
	Link  string
	Tone  tone
	Prose bool // It may wrap.
}

func texts(texts ...string) (cells []cell) {
	for _, text := range texts {
		cells = append(cells, cell{Text: text})
	}
	return cells
}

// trim removes the columns that have nothing in them.
func (t *table) trim() *table {
	out := &table{Rows: make([][]cell, len(t.Rows))}
	for j, name := range t.Head {
		used := false
		for _, row := range t.Rows {
			used = used || row[j] != cell{Prose: row[j].Prose}
		}
		if used {
			out.Head = append(out.Head, name)
			for i, row := range t.Rows {
				out.Rows[i] = append(out.Rows[i], row[j])
			}
		}
	}
	return out
}

// add appends the section that fill makes, unless it is empty. If fill fails, the section says so.
func (p *page) add(title string, fill func(*section) error) {
	s := &section{Title: title}
	err := func() (err error) {
		defer xla.Recover(&err)
		return fill(s)
	}()
	if err != nil {
		s.Text, s.Figures = []string{"This could not be drawn: " + p.explain(err)}, nil
	}
	if len(s.Text)+len(s.Terms)+len(s.Figures)+len(s.Listing) > 0 || s.Table != nil {
		p.Sections = append(p.Sections, s)
	}
}

// explain returns what the page says of an error. An internal one is kept for the caller, who shows its stack.
func (p *page) explain(err error) string {
	bug, ok := errors.AsType[*xla.InternalError](err)
	if !ok {
		return err.Error()
	}
	p.bug = cmp.Or(p.bug, err)
	return fmt.Sprint("internal error: ", bug.Value)
}

func (p *page) fact(name, value string) {
	if value != "" {
		p.Facts = append(p.Facts, fact{name, value})
	}
}

func (p *page) html() ([]byte, error) {
	var figures []*figure
	for _, s := range p.Sections {
		for _, f := range s.Figures {
			if figures = append(figures, f.Frames...); f.Frames == nil {
				figures = append(figures, f)
			}
		}
	}
	errs := make([]error, len(figures))
	xla.Parallel(len(figures), func(i int) { errs[i] = figures[i].draw() })
	for i, err := range errs {
		if err != nil {
			figures[i].Caption = p.explain(err)
		}
	}
	t, err := template.ParseFS(assets, "page.html", "page.css", "page.js")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := t.Execute(&out, p); err != nil {
		return nil, err
	}
	return out.Bytes(), p.bug
}

// scientific writes an error or a loss with two digits, as 3.2e-8. It is empty for one that is not known.
func scientific(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	if size := math.Abs(v); size == 0 || size >= 0.01 && size < 99 {
		return plain(v, 2)
	}
	return shortExponent(strconv.FormatFloat(v, 'e', 1, 64))
}

// plain writes a number with at most this many digits.
func plain(v float64, digits int) string {
	return shortExponent(strconv.FormatFloat(v, 'g', digits, 64))
}

// Significant writes a value down to the second digit of its error, or with twelve digits if that is not known.
func Significant(value, spread float64) string {
	if !(spread > 0) {
		return fmt.Sprintf("%.12g", value)
	}
	digits := 2 + math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(spread))
	return strings.TrimSuffix(fmt.Sprintf("%#.*g", int(min(15, max(2, digits))), value), ".")
}

func significant(value, spread float64) string { return shortExponent(Significant(value, spread)) }

func shortExponent(number string) string {
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e", "+Inf", "∞", "Inf", "∞").Replace(number)
}

func duration(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 6000:
		return fmt.Sprintf("%.1f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}
