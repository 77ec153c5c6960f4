package report

import (
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// solved returns an axis of the domain, cut short where any windows end.
func (v *view) solved(axis int) geometry.Axis {
	a := v.domain.Axes[axis]
	if e := v.model.Evolution(); e != nil && e.Axis == axis {
		a.High = a.Low
		if span, some := e.Span(); some {
			a.High = span.High
		}
	}
	return a
}

func (v *view) endsEarly() bool {
	e := v.model.Evolution()
	return e != nil && v.solved(e.Axis).High < v.domain.Axes[e.Axis].High
}

// empty says that the model is in windows, and has none yet.
func (v *view) empty() bool {
	e := v.model.Evolution()
	return e != nil && len(e.Windows) == 0
}

// windowBoxes returns boxes with time among their axes: those of all the windows, or of the one at a time.
func (v *view) windowBoxes(t float64, all bool) (boxes []expr.Box) {
	e := v.model.Evolution()
	time := v.domain.Axes[e.Axis]
	var windows []models.Window
	if all {
		windows = fewWindows(e.Windows, time.High-time.Low)
	} else if i := e.At(min(t, v.solved(e.Axis).High)); i >= 0 {
		windows = []models.Window{{Span: expr.Span{Low: time.Low, High: time.High}, List: e.Windows[i].List}}
	}
	for _, w := range windows {
		for _, patch := range w.List {
			boxes = append(boxes, slices.Insert(slices.Clone(patch.Box), e.Axis, w.Span))
		}
	}
	return boxes
}

// fewWindows joins windows in a row until they can be told apart and have few enough boxes, on an axis of this length.
// Those that are joined have the boxes of the last.
func fewWindows(windows []models.Window, length float64) []models.Window {
	const mostWindows, mostBoxes = 200, 3000
	for least := length / mostWindows; ; least *= 2 {
		var joined []models.Window
		start, boxes := windows[0].Span.Low, 0
		for i, w := range windows {
			if i == len(windows)-1 || windows[i+1].Span.High-start > least {
				w.Span.Low, start = start, w.Span.High
				joined, boxes = append(joined, w), boxes+len(w.List)
			}
		}
		if boxes <= mostBoxes || len(joined) == 1 {
			return joined
		}
	}
}

// windows draws the length of any windows, and their number of patches, against the time at which they end.
func (v *view) windows(s *section) error {
	e := v.model.Evolution()
	if e == nil {
		return nil
	}
	var ends, lengths, counts []float64
	for _, i := range spaced(len(e.Windows), mostDots) {
		w := e.Windows[i]
		ends, lengths, counts = append(ends, w.Span.High), append(lengths, w.Span.Width()), append(counts, float64(len(w.List)))
	}
	// A stiff problem spends most of its windows near the start.
	time := axis{label: e.Time, log: ends[0] > 0 && ends[len(ends)/2] < ends[len(ends)-1]/100}
	show := func(title string, y axis, values []float64) {
		s.show(title+" against "+e.Time, "", &chart{x: time, y: y, series: []series{{x: ends, y: values, colour: distinct(1)[0], style: line | dots}}})
	}
	show("Length of the windows", axis{label: "length", log: true}, lengths)
	if slices.Min(counts) < slices.Max(counts) {
		show("Patches in a window", axis{label: "patches", whole: true}, counts)
	}
	return nil
}
