package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde/expr"
)

// mostRows of a history are drawn in one curve.
const mostRows = 300

func seconds(row rundir.Row) float64 { return row.Seconds }
func step(row rundir.Row) float64    { return float64(row.Step) }
func loss(row rundir.Row) float64    { return row.Loss }
func relL2(row rundir.Row) float64   { return row.RelL2 }

func scored(rows []rundir.Row) bool {
	return slices.ContainsFunc(rows, func(row rundir.Row) bool { return expr.Finite(row.RelL2) })
}

// byStage splits a history wherever the stage changes.
func byStage(rows []rundir.Row) (parts [][]rundir.Row) {
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].Stage == rows[0].Stage {
			n++
		}
		parts, rows = append(parts, rows[:n]), rows[n:]
	}
	return parts
}

// trace makes a series of a history, with a gap between stages.
func trace(s series, rows []rundir.Row, x, y func(rundir.Row) float64) series {
	for _, part := range byStage(rows) {
		for _, i := range spaced(len(part), max(2, mostRows*len(part)/len(rows))) {
			s.x, s.y = append(s.x, x(part[i])), append(s.y, y(part[i]))
		}
		s.x, s.y = append(s.x, math.NaN()), append(s.y, math.NaN())
	}
	s.style = line
	return s
}

func (r *Run) training(s *section) error {
	s.Table = r.stageTable()
	rows := r.History.Rows
	if len(rows) < 2 || r.Windows && len(r.Stages) == 1 { // The steps of a march are no search: see its windows.
		return nil
	}
	parts := byStage(rows)
	timeline := func(label string) *chart {
		ch := &chart{x: axis{label: "seconds"}, y: axis{label: label, log: true}}
		since := 0.0
		for _, part := range parts {
			if len(r.Stages) > 1 {
				ch.marks, since = append(ch.marks, mark{since, part[0].Stage}), part[len(part)-1].Seconds
			}
		}
		return ch
	}
	caption := ""
	if len(r.Stages) > 1 {
		caption = "Dotted lines part the stages."
	}
	terms := timeline("weighted loss")
	colours := distinct(len(r.History.Terms))
	for i, name := range r.History.Terms {
		terms.add(trace(series{label: name, colour: colours[i]}, rows, seconds, func(row rundir.Row) float64 { return row.Terms[name] }))
	}
	s.show("Each term of the loss against time", caption, terms)

	title, name, measure := "Loss", "loss", loss
	if scored(rows) {
		title, name, measure = "Error", "relative L2 error", relL2
		ch := timeline(name)
		ch.add(trace(series{colour: colours[0]}, rows, seconds, relL2))
		s.show("Error against time", "Against the reference, on the experiment's whole domain.", ch)
	}
	ch := &chart{x: axis{label: "step", whole: true}, y: axis{label: name, log: true}}
	colours = distinct(len(parts))
	for i, part := range parts {
		curve := series{colour: colours[i]}
		if len(r.Stages) > 1 {
			curve.label = part[0].Stage
		}
		ch.add(trace(curve, part, step, measure))
	}
	s.show(title+" against steps", "", ch)
	return nil
}

func (r *Run) stageTable() *table {
	t := &table{Head: []string{"Stage", "Kind", "With", "Verdict", "Estimated error", "NRMSE", "Relative L2", "Loss", "Steps", "Time", "Parameters trained", "Why it stopped"}}
	for i := range r.Stages {
		s := &r.Stages[i]
		kind := string(s.Kind)
		if s.Train != "" {
			kind += " (" + string(s.Train) + ")"
		}
		if s.From != "" {
			kind += " from " + s.From
		}
		cells := texts(s.Name, kind, r.changes(s), "", "", scientific(s.NRMSE), scientific(s.RelL2), scientific(s.Loss), "", "", "", "not begun")
		if s.Verdict != nil {
			cells[3], cells[4].Text = outcome(s.Verdict.Passed), scientific(s.Verdict.EstimatedError)
		}
		if s.Begun {
			cells[8].Text, cells[9].Text, cells[11].Text = strconv.Itoa(s.Steps), duration(s.Seconds), "unfinished"
		}
		if s.Finished {
			cells[10].Text, cells[11] = fmt.Sprintf("%d of %d", s.Trainable, s.Parameters), cell{Text: s.Stopped, Prose: true}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t.trim()
}

func outcome(passed bool) cell {
	if passed {
		return cell{Text: "passes", Tone: good}
	}
	return cell{Text: "fails", Tone: bad}
}

// singularValues draws, for each hidden matrix, its spectrum before and after each finetune stage.
func (r *Run) singularValues(s *section) error {
	var layers []string
	for _, stage := range r.Stages {
		for _, values := range stage.Singular {
			if !slices.Contains(layers, values.Layer) {
				layers = append(layers, values.Layer)
			}
		}
	}
	colours := distinct(len(r.Stages))
	for _, layer := range first(s, "layers", layers) {
		ch := &chart{x: axis{label: "index", whole: true}, y: axis{label: "singular value"}}
		for i, stage := range r.Stages {
			for _, values := range stage.Singular {
				if values.Layer != layer {
					continue
				}
				var index []float64
				for k := range values.Before {
					index = append(index, float64(k+1))
				}
				ch.add(series{label: "before", x: index, y: values.Before, colour: grey(0), style: dashes})
				ch.add(series{label: "after " + stage.Name, x: index, y: values.After, colour: colours[i], style: line | dots})
			}
		}
		s.show("Singular values of "+layer, "", ch)
	}
	return nil
}
