package report

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde/expr"
)

// Sweep is what a sweep's report shows. The sweep need not have finished.
type Sweep struct {
	Title    string
	Keys     []string // What is swept.
	Unknowns []string
	Outputs  []string
	Members  []Member
}

// Member is one run of a sweep. A number that is not known is NaN.
type Member struct {
	Values []string // One for each of the Keys.
	Folder string
	Report bool   // The folder has a report to link to.
	Status string // pending, running, interrupted, failed or finished.
	Passed bool
	Error  string // Why it has failed, or does not pass.

	EstimatedError, NRMSE, RelL2, Seconds float64
	Unknowns, StandardErrors              map[string]float64
	Outputs, OutputErrors                 map[string]float64
	History                               func() (*rundir.History, error)
}

// HTML returns the page. If a bug has spoilt a part of it, it returns the rest, and the error too.
func (s *Sweep) HTML() ([]byte, error) {
	p := &page{Title: "Sweep: " + s.Title, Verdict: s.verdict()}
	p.fact("Members", strconv.Itoa(len(s.Members)))
	p.fact("Swept", strings.Join(s.Keys, ", "))
	total := 0.0
	for _, m := range s.Members {
		if expr.Finite(m.Seconds) {
			total += m.Seconds
		}
	}
	p.fact("Time, summed", duration(total))
	p.add("Results", s.results)
	p.add("Training", s.trajectories)
	p.add("Members", s.table)
	return p.html()
}

func (s *Sweep) verdict() banner {
	var passed, failed, broken, open int
	for _, m := range s.Members {
		switch {
		case m.Passed:
			passed++
		case m.Status == "finished":
			failed++
		case m.Status == "failed":
			broken++
		default:
			open++
		}
	}
	b := banner{Tone: good, Head: fmt.Sprintf("Members that pass their verdict: %d of %d", passed, len(s.Members))}
	if open > 0 {
		b.Tone, b.Lines = neutral, append(b.Lines, fmt.Sprintf("Unfinished: %d. The same command resumes the sweep.", open))
	}
	if failed > 0 {
		b.Tone, b.Lines = bad, append(b.Lines, fmt.Sprintf("Finished, but not to be trusted: %d.", failed))
	}
	if broken > 0 {
		b.Tone, b.Lines = bad, append(b.Lines, fmt.Sprintf("Could not run: %d.", broken))
	}
	return b
}

func (s *Sweep) table(to *section) error {
	t := &table{Head: slices.Concat(s.Keys, []string{"Verdict", "Estimated error", "NRMSE", "Relative L2"}, s.Unknowns, s.Outputs, []string{"Time", "Run", "Why"})}
	for _, m := range s.Members {
		state := cell{Text: m.Status, Tone: neutral}
		switch m.Status {
		case "finished":
			state = outcome(m.Passed)
		case "failed":
			state = cell{Text: "could not run", Tone: bad}
		}
		cells := slices.Concat(texts(m.Values...), []cell{state}, texts(scientific(m.EstimatedError), scientific(m.NRMSE), scientific(m.RelL2)))
		cells = slices.Concat(cells, uncertain(s.Unknowns, m.Unknowns, m.StandardErrors), uncertain(s.Outputs, m.Outputs, m.OutputErrors))
		time, run := cell{}, cell{Text: m.Folder}
		if expr.Finite(m.Seconds) {
			time.Text = duration(m.Seconds)
		}
		if m.Report {
			run.Link = "./" + url.PathEscape(m.Folder) + "/" + rundir.ReportFile
		}
		why, _, _ := strings.Cut(m.Error, "\n")
		if m.Report { // It has the details.
			why, _, _ = strings.Cut(strings.TrimPrefix(why, "the solution fails its verdict: "), ";")
		}
		t.Rows = append(t.Rows, append(cells, time, run, cell{Text: why, Prose: true}))
	}
	to.Table = t.trim()
	return nil
}

// uncertain returns a cell for each name, with its value and its error as far as they are known.
func uncertain(names []string, values, errors map[string]float64) (cells []cell) {
	for _, name := range names {
		text := ""
		value, found := values[name]
		if spread, ok := errors[name]; ok && !math.IsNaN(spread) {
			text = significant(value, spread) + " ± " + scientific(spread)
		} else if found {
			text = plain(value, 7)
		}
		cells = append(cells, cell{Text: text})
	}
	return cells
}
