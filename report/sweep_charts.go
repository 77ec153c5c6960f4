package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde/expr"
)

// results draws the error, the unknowns and the time against each key that varies. A seed is drawn only if alone.
func (s *Sweep) results(to *section) error {
	if !slices.ContainsFunc(s.Members, func(m Member) bool { return m.Status == "finished" }) {
		return nil
	}
	keys := s.varying(slices.Index(s.Keys, "seed"))
	if keys == nil {
		keys = []int{max(0, slices.Index(s.Keys, "seed"))}
	}
	name, measure := "estimated error", func(m Member) (float64, float64) { return m.EstimatedError, 0 }
	switch scored := slices.DeleteFunc(slices.Clone(s.Members), func(m Member) bool { return !expr.Finite(m.NRMSE) && !expr.Finite(m.RelL2) }); {
	case len(scored) == 0:
	case !slices.ContainsFunc(scored, func(m Member) bool { return !expr.Finite(m.NRMSE) }):
		name, measure = "error over variation (NRMSE)", func(m Member) (float64, float64) { return m.NRMSE, 0 }
	default: // The first release gave no NRMSE.
		name, measure = "relative L2 error", func(m Member) (float64, float64) { return m.RelL2, 0 }
	}
	if slices.ContainsFunc(s.Members, func(m Member) bool { return m.Status == "finished" && !m.Passed }) {
		to.Text = []string{"Members that fail their verdict are drawn too. The table below says which they are."}
	}
	unknowns, outputs := first(to, "unknowns", s.Unknowns), first(to, "outputs", s.Outputs)
	for _, k := range first(to, "keys", keys) {
		against, legend := " against "+s.Keys[k], s.legend(k, len(s.Members)/len(s.values(k)))
		for _, name := range outputs {
			to.show(name+against, legend+"A bar is the estimated error each way.", s.against(k, axis{label: name}, func(m Member) (float64, float64) {
				if value, ok := m.Outputs[name]; ok {
					return value, m.OutputErrors[name]
				}
				return math.NaN(), 0
			}))
		}
		to.show("Error"+against, legend, s.against(k, axis{label: name, log: true}, measure))
		for _, name := range unknowns {
			to.show(name+against, legend+"A bar is one standard error each way.", s.against(k, axis{label: name}, func(m Member) (float64, float64) {
				if value, ok := m.Unknowns[name]; ok {
					return value, m.StandardErrors[name]
				}
				return math.NaN(), 0
			}))
		}
		to.show("Time"+against, legend, s.against(k, axis{label: "seconds"}, func(m Member) (float64, float64) { return m.Seconds, 0 }))
	}
	return nil
}

// values returns the distinct values of a key.
func (s *Sweep) values(key int) (values []string) {
	for _, m := range s.Members {
		if !slices.Contains(values, m.Values[key]) {
			values = append(values, m.Values[key])
		}
	}
	return values
}

// scale returns the axis for a key, and where each of its values lies on it.
func (s *Sweep) scale(key int) (axis, map[string]float64) {
	values := s.values(key)
	a, at := axis{label: s.Keys[key], whole: true}, map[string]float64{}
	var all extent
	for _, text := range values {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil || !expr.Finite(v) {
			a.names = values
		}
		at[text], a.whole = v, a.whole && v == math.Trunc(v)
		all.include(v)
	}
	for i, name := range a.names {
		at[name] = float64(i)
	}
	a.log = a.names == nil && all.low > 0 && all.high >= 30*all.low && a.label != "seed"
	return a, at
}

// label names a member by its values of the keys that vary, but for one.
func (s *Sweep) label(m Member, except int) string {
	var parts []string
	for _, k := range s.varying(except) {
		parts = append(parts, m.Values[k])
	}
	if len(parts) == 1 {
		key := s.Keys[s.varying(except)[0]]
		return key[strings.LastIndexByte(key, '.')+1:] + " = " + parts[0]
	}
	return strings.Join(parts, ", ")
}

// legend is the caption that explains labels of several values.
func (s *Sweep) legend(except, curves int) string {
	var keys []string
	for _, k := range s.varying(except) {
		keys = append(keys, s.Keys[k])
	}
	switch {
	case curves > mostLabels:
		return "A colour for each " + strings.Join(keys, " and ") + ". "
	case len(keys) > 1:
		return "The labels give " + strings.Join(keys, ", ") + ". "
	}
	return ""
}

// varying returns the keys that have more than one value, but for one.
func (s *Sweep) varying(except int) (keys []int) {
	for k := range s.Keys {
		if k != except && slices.ContainsFunc(s.Members, func(m Member) bool { return m.Values[k] != s.Members[0].Values[k] }) {
			keys = append(keys, k)
		}
	}
	return keys
}

// against has a series for each combination of the other keys.
func (s *Sweep) against(key int, y axis, measure func(Member) (value, spread float64)) *chart {
	x, at := s.scale(key)
	ch := &chart{x: x, y: y}
	style := line | dots
	if x.names != nil || x.label == "seed" { // There is nothing between such values.
		style = dots
	}
	members := slices.SortedStableFunc(slices.Values(s.Members), func(a, b Member) int { return cmp.Compare(at[a.Values[key]], at[b.Values[key]]) })
	for _, m := range members {
		label := s.label(m, key)
		i := slices.IndexFunc(ch.series, func(s series) bool { return s.label == label })
		if i < 0 {
			i = len(ch.series)
			ch.add(series{label: label, style: style})
		}
		if value, spread := measure(m); m.Status == "finished" && expr.Finite(value) {
			to := &ch.series[i]
			to.x, to.y, to.spread = append(to.x, at[m.Values[key]]), append(to.y, value), append(to.spread, spread)
		}
	}
	for i, colour := range distinct(len(ch.series)) {
		ch.series[i].colour = colour
	}
	return ch
}

// trajectories draws each member's progress through all its stages.
func (s *Sweep) trajectories(to *section) error {
	const most = 48
	members := spaced(len(s.Members), most)
	if len(members) < len(s.Members) {
		to.Text = []string{fmt.Sprintf("%d of the %d members are drawn.", most, len(s.Members))}
	}
	histories := make([][]rundir.Row, len(members))
	for k, i := range members {
		h, err := s.Members[i].History()
		if err != nil {
			continue // The table says what is wrong with the member.
		}
		before := 0
		for _, part := range byStage(h.Rows) {
			for j := range part {
				part[j].Step += before
			}
			before = part[len(part)-1].Step
		}
		histories[k] = h.Rows
	}
	if !slices.ContainsFunc(histories, func(rows []rundir.Row) bool { return len(rows) > 0 }) {
		return nil
	}
	colours, caption := distinct(len(members)), s.legend(-1, len(members))
	if len(members) > mostLabels {
		caption += "They run from dark to light in the order of the table."
	}
	show := func(title string, x, y axis, xs, ys func(rundir.Row) float64) {
		ch := &chart{x: x, y: y}
		for k, i := range members {
			ch.add(trace(series{label: s.label(s.Members[i], -1), colour: colours[k]}, histories[k], xs, ys))
		}
		to.show(title, caption, ch)
	}
	steps, time := axis{label: "step, over all stages", whole: true}, axis{label: "seconds"}
	if y := (axis{label: "relative L2 error", log: true}); slices.ContainsFunc(histories, scored) {
		show("Error against steps", steps, y, step, relL2)
		show("Error against time", time, y, seconds, relL2)
	} else {
		show("Loss against time", time, axis{label: "loss", log: true}, seconds, loss)
	}
	show("Loss against steps", steps, axis{label: "loss", log: true}, step, loss)
	return nil
}
