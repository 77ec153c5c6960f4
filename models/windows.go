package models

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// TimeTerms is how many Legendre polynomials of time a window has.
const TimeTerms = 9

// Evolution is the patches of a problem with time, window after window. The Coordinates of its Patches, and all the
// axes that they count, are then the other coordinates in their order, of which there may be none.
type Evolution struct {
	Time string `json:"time"` // The coordinate's name,
	Axis int    `json:"axis"` // and its place among all of the problem's.
	// Steady lists the fields that do not depend on time.
	Steady []int `json:"steady,omitempty"`
	// Windows follow each other without a gap. They are only ever appended to, so models share them.
	Windows []Window `json:"-"`
	// Pass counts the marches that were given up before this one. Within a pass, a window never changes.
	Pass int `json:"pass"`
}

// Window is the fields over a span of time: on each patch, each of its polynomials times each of time's.
type Window struct {
	Span expr.Span
	// List has no coefficients. Windows in a row that have the same patches share it. With no other coordinate it is one
	// patch with an empty box.
	List []Patch
	// Coefficients are by patch, field, term and degree in time. A steady field has all TimeTerms too.
	Coefficients []float64
}

// Evolution returns that of a model that was solved in windows, and otherwise nil.
func (m *Model) Evolution() *Evolution {
	if m.Patches == nil {
		return nil
	}
	return m.Patches.Evolution
}

// Span returns the time that the windows cover, and false if there are none yet.
func (e *Evolution) Span() (expr.Span, bool) {
	if len(e.Windows) == 0 {
		return expr.Span{}, false
	}
	return expr.Span{Low: e.Windows[0].Span.Low, High: e.Windows[len(e.Windows)-1].Span.High}, true
}

// Lack says where the windows end, for a message on times beyond that.
func (e *Evolution) Lack() string {
	if span, some := e.Span(); some {
		return fmt.Sprintf("there is no solution past %s = %v", e.Time, span.High)
	}
	return "there is no solution yet at any " + e.Time
}

// At returns the window of a time, or -1 if there is none. A border belongs to the earlier window.
func (e *Evolution) At(t float64) int {
	if span, some := e.Span(); !some || !(span.Low <= t && t <= span.High) {
		return -1
	}
	return sort.Search(len(e.Windows), func(i int) bool { return t <= e.Windows[i].Span.High })
}

// Times returns the points' times. One that only rounding puts outside the problem's domain is moved onto its edge.
func (e *Evolution) Times(problem *pde.Problem, points expr.Points) []float64 {
	axis, times := problem.Domain.Axes[e.Axis], slices.Clone(points.X[e.Axis])
	for i, t := range times {
		if edge := min(max(t, axis.Low), axis.High); math.Abs(t-edge) <= geometry.Tolerance*(axis.High-axis.Low) {
			times[i] = edge
		}
	}
	return times
}

// Reached says at which of the points' times the model has a solution: at all, unless it is in windows.
func (m *Model) Reached(problem *pde.Problem, points expr.Points) []bool {
	reached := slices.Repeat([]bool{true}, points.Len())
	if e := m.Evolution(); e != nil && points.Len() > 0 {
		span, some := e.Span()
		for i, t := range e.Times(problem, points) {
			reached[i] = some && span.Low <= t && t <= span.High
		}
	}
	return reached
}

// Lists yields the List, or that of each row of windows that share one.
func (p *Patches) Lists() iter.Seq[[]Patch] {
	return func(yield func([]Patch) bool) {
		if p.Evolution == nil {
			yield(p.List)
			return
		}
		var last []Patch
		for i := range p.Evolution.Windows {
			list := p.Evolution.Windows[i].List
			if !shared(list, last) && !yield(list) {
				return
			}
			last = list
		}
	}
}

func shared(a, b []Patch) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// over returns the patches of the other coordinates that have this list.
func (p *Patches) over(list []Patch) *Patches {
	q := *p
	q.List, q.Evolution = list, nil
	return &q
}

// withTime returns the coordinates and the fields as the problem has them.
func (p *Patches) withTime() (coordinates []string, fields []PatchField) {
	e := p.Evolution
	if e == nil {
		return p.Coordinates, p.Fields
	}
	for i, f := range p.Fields {
		axes := slices.Clone(f.Axes)
		for k, axis := range axes {
			if axis >= e.Axis {
				axes[k]++
			}
		}
		if !slices.Contains(e.Steady, i) {
			axes = append(axes, e.Axis)
		}
		slices.Sort(axes)
		fields = append(fields, PatchField{Name: f.Name, Axes: axes})
	}
	return slices.Insert(slices.Clone(p.Coordinates), e.Axis, e.Time), fields
}
