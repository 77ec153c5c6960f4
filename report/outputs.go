package report

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// outputs lists those that are numbers, and draws those that are curves.
func (r *Run) outputs(s *section) error {
	if r.Status != "finished" {
		return nil
	}
	p := r.answer().Problem
	t := &table{Head: []string{"Output", "Value", "Estimated error", "Of", "At"}}
	var curves []pde.Output
	for _, o := range p.Outputs {
		value, isNumber := r.Outputs[o.Name]
		if !isNumber {
			curves = append(curves, o)
			continue
		}
		cells := texts(o.Name, significant(value, r.OutputErrors[o.Name]), scientific(r.OutputErrors[o.Name]))
		if math.IsNaN(value) {
			cells[1] = cell{Text: "no finite value", Tone: bad}
		}
		t.Rows = append(t.Rows, append(cells, cell{Text: o.Value, Prose: true}, cell{Text: strings.Join(o.At, " or "), Prose: true}))
	}
	if t.Rows != nil {
		s.Table = t.trim()
	}
	if curves == nil {
		return nil
	}
	table, err := r.Curves()
	if err != nil {
		s.Text = []string{sentence(err.Error())}
	}
	for _, o := range first(s, "curves", curves) {
		var axes []string
		for _, axis := range p.Reductions[o.Reduction].Axes {
			axes = append(axes, p.Domain.Axes[axis].Name)
		}
		if ch := table.curve(o.Name, axes); ch != nil {
			caption := o.Value + strings.Join(slices.Concat([]string{""}, o.At), ", at ") + ". Its values and errors are in outputs.csv."
			if len(axes) > 2 {
				caption += " The parameters that are not shown have their least values."
			}
			s.show(o.Name+" against "+ch.x.label, caption, ch)
		}
	}
	return nil
}

// curve draws a column against the first of the axes that it varies along, for a few values of the second. It is nil if
// the table lacks any of those.
func (t Table) curve(name string, axes []string) *chart {
	const mostLines = 6
	index := func(name string) int { return slices.Index(t.Names, name) }
	if len(axes) == 0 || slices.ContainsFunc(append([]string{name}, axes...), func(name string) bool { return index(name) < 0 }) {
		return nil
	}
	along, family, levels := index(axes[0]), -1, []float64{0}
	if len(axes) > 1 {
		family = index(axes[1])
		all := slices.Compact(slices.Sorted(slices.Values(t.Columns[family])))
		levels = nil
		for i := 0; i < len(all); i += max((len(all)-1)/(mostLines-1), 1) {
			levels = append(levels, all[i])
		}
	}
	ch := &chart{x: axis{label: axes[0]}, y: axis{label: name}}
	for k, level := range levels {
		one := series{colour: ordered(len(levels))[k], style: line}
		if family >= 0 {
			one.label = axes[1] + " = " + plain(level, 4)
		}
		for i, x := range t.Columns[along] {
			shown := true
			for j, column := range t.Columns[:t.Axes] {
				shown = shown && (j == along || j == family && column[i] == level || j != family && column[i] == column[0])
			}
			if shown {
				one.x, one.y = append(one.x, x), append(one.y, t.Columns[index(name)][i])
			}
		}
		ch.add(one)
	}
	return ch
}
