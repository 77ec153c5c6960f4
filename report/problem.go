package report

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// problem states the problem as it was typed at the top of the file.
func (r *Run) problem(s *section) error {
	statement, group := r.Experiment.Statement, ""
	add := func(title, name string, formulas ...template.HTML) {
		if len(formulas) == 0 {
			return
		}
		d := definition{Name: name, Formulas: formulas}
		if title != group {
			d.Group, group = title, title
		}
		s.Terms = append(s.Terms, d)
	}
	for _, e := range statement.Equations {
		add("Equations", e.Name, display(formula(e.Text)))
	}
	for _, e := range statement.Regional {
		add("Equations", e.Name, condition(e)...)
	}
	add("Domain", "", domain(statement)...)
	for _, c := range statement.Conditions {
		add("Conditions", c.Name, condition(c)...)
	}
	for i := range r.Experiment.Problem.Terms {
		if t := &r.Experiment.Problem.Terms[i]; t.Kind == pde.Data {
			d := statement.Data[slices.IndexFunc(statement.Data, func(d pde.DataStatement) bool { return d.Name == t.Name })]
			add("Data", t.Name, measurements(d, t)...)
		}
	}
	for _, d := range statement.Defines {
		add("Where", "", definitions(d)...)
	}
	for _, shape := range statement.Shapes {
		s := shape.Surfaces[0]
		add("Where", "", display(symbol(shape.Name), words(fmt.Sprintf("is a shape of %d %s", len(s.Facets), []string{2: "edges", 3: "triangles"}[s.Dimension]))))
	}
	for _, t := range statement.Tables {
		add("Where", "", display(symbol(t.Name), words(fmt.Sprintf("is a table of %d values", len(t.X)))))
	}
	add("Constants", "", definitions(statement.Constants...)...)
	var unknowns []markup
	for _, u := range statement.Unknowns {
		unknowns = append(unknowns, symbol(u.Name))
	}
	if unknowns != nil {
		add("Unknown", "", display(list(unknowns)))
	}
	return nil
}

func definitions(named ...pde.Named) (formulas []template.HTML) {
	for _, n := range named {
		formulas = append(formulas, display(symbol(n.Name), operator("="), formula(n.Text)))
	}
	return formulas
}

// end writes one of an interval. Those that come from a shape's file have more digits than anyone reads.
func end(text string) markup {
	if x, err := strconv.ParseFloat(text, 64); err == nil && len(text) > 16 {
		text = strconv.FormatFloat(x, 'g', 9, 64)
	}
	return formula(text)
}

func domain(s pde.Statement) (formulas []template.HTML) {
	for _, c := range s.Coordinates {
		parts := []markup{symbol(c.Name), operator("∈"), fence("[", "]", end(c.Low), end(c.High))}
		if c.Dim > 0 {
			parts[2] = element("msup", parts[2], leaf("mn", strconv.Itoa(c.Dim)))
		}
		switch {
		case c.Ball != "":
			parts = append(parts[:2], element("msup", leaf("mi", "ℝ"), leaf("mn", strconv.Itoa(c.Dim))), leaf("mtext", ",\u00a0"),
				fence("‖", "‖", symbol(c.Name)), operator("≤"), formula(c.Ball))
		case slices.Contains(s.Periodic, c.Name):
			parts = append(parts, words("periodic"))
		case slices.Contains(s.Parameters, c.Name):
			parts = append(parts, words("as a parameter"))
		}
		formulas = append(formulas, display(parts...))
	}
	for _, text := range s.Inside {
		formulas = append(formulas, display(leaf("mtext", "inside\u00a0"), formula(text)))
	}
	return formulas
}

func condition(c pde.ConditionStatement) (formulas []template.HTML) {
	for _, text := range c.Equations {
		formulas = append(formulas, display(formula(text)))
	}
	for i, text := range c.At {
		lead, place := "at", formula(text)
		if strings.TrimSpace(text) == "boundary" {
			lead, place = "on", leaf("mtext", "the boundary")
		}
		parts := []markup{place}
		if i == 0 || lead == "on" {
			parts = []markup{leaf("mtext", lead+"\u00a0"), place}
		}
		if i < len(c.At)-1 {
			parts = append(parts, leaf("mtext", ";"))
		}
		formulas = append(formulas, display(parts...))
	}
	return formulas
}

func measurements(d pde.DataStatement, t *pde.Term) []template.HTML {
	where := fmt.Sprintf("at %d points", t.Data.Len())
	if t.Data.Len() == 1 {
		where = "at one point"
	}
	if d.Noise > 0 {
		where += fmt.Sprintf(", with %s%% noise", plain(100*d.Noise, 4))
	}
	if i := slices.IndexFunc(d.Values, func(v pde.Named) bool { return v.Name == t.Column }); i >= 0 {
		return append(definitions(d.Values[i]), display(words(where)))
	}
	return []template.HTML{display(symbol(t.Column), words("measured "+where))}
}

// unknowns tabulates what the answer makes of each unknown.
func (r *Run) unknowns(s *section) error {
	answer := r.answer()
	if len(answer.Unknowns) == 0 || answer.Problem.Modes() > 0 {
		return nil
	}
	t := &table{Head: []string{"Unknown", "Found", "Standard error", "True value", "Off by", "First guess"}}
	var names []string
	for _, u := range answer.Problem.Unknowns {
		names = append(names, u.Name)
		value, spread := answer.Unknowns[u.Name], math.NaN()
		cells := append([]cell{{Math: display(symbol(u.Name))}}, texts(plain(value, 10), "", "", "", plain(u.Start, 6))...)
		if answer.Verdict != nil {
			if v, ok := answer.Verdict.StandardErrors[u.Name]; ok {
				spread, cells[1].Text, cells[2].Text = v, significant(value, v), scientific(v)
			}
		}
		if math.IsInf(spread, 0) {
			cells[1].Text, cells[2] = plain(value, 4), cell{Text: "not determined by the data", Tone: bad}
		}
		if answer.Reference != nil {
			if truth, ok := answer.Reference.Unknowns[u.Name]; ok {
				cells[3].Text, cells[4].Text = plain(truth, 10), scientific(math.Abs(value-truth))
				if truth != 0 {
					cells[4].Text += fmt.Sprintf(" (%s%%)", plain(100*math.Abs(value/truth-1), 2))
				}
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	if answer.Verdict != nil {
		correlations(t, names, answer.Verdict.Covariance)
	}
	s.Table = t.trim()
	return nil
}
