package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/pde/expr"
)

// window is the collocation equations of one span of time, and how near they are to being solved.
type window struct {
	*scheme
	expr.Span
	start []float64 // The same in each lane.
	given []float64
	idle  []bool
	gauge gauge
	slack float64 // The iteration may leave this share of the errors that are allowed.
	probe bool    // The gauge's noise is yet to be measured.

	z          []float64   // The increments at the nodes.
	values     [][]float64 // There: the fields, and their rates of change.
	means      []float64   // By field, at the start,
	spreads    []float64   // with the standard deviations.
	sizes      []float64
	left       []float64 // About the error that the iteration has left at the end.
	iterations int

	// Only a richer twin's has these: the increments that it corrects, and the rates that its own degree lacks of theirs.
	guess, borrowed []float64
}

// newWindow returns the one from the state's time to an end, with no increments yet.
func (m *March) newWindow(s *State, scheme *scheme, end float64, start []float64) *window {
	w := &window{scheme: scheme, Span: expr.Span{Low: s.Time, High: end}, start: start, z: make([]float64, len(start))}
	w.gauge, w.slack, w.probe, w.given = m.gauge(s, end), slack*min(1, fewWindows/float64(s.Windows)), true, lanes.Repeat(append([]float64{0}, s.Sides...))
	w.setTimes(end == s.Stop)
	for _, limits := range m.during {
		w.idle = append(w.idle, slices.ContainsFunc(limits, func(e *expr.Expr) bool { return expr.Scalar(e)([]float64{w.At(0.5)}) > 0 }))
	}
	return w
}

// setTimes gives the window those of its nodes. At a stop the last is just before it, where the window's formulas hold.
func (w *window) setTimes(atStop bool) {
	const before = 8 // Units in the last place: more than the error of a root.
	for j, node := range w.nodes {
		if w.given[j] = w.At(node); node == 1 && atStop {
			w.given[j] = w.High - before*ulp(w.High)
		}
	}
}

// evaluate finds a window's values from its increments.
func (w *window) evaluate() {
	if w.values == nil {
		w.values = expr.Zeros(2, len(w.z))
	}
	floats.AddTo(w.values[0], w.start, w.z)
	clear(w.values[1])
	copy(w.values[1], w.borrowed)
	lanes.AddProduct(w.values[1], 1/w.Width(), lanes.Matrix(w.z), w.derivative)
}

// borrow makes the window's increments a guess that it is to correct. They are those of a trend over some length.
func (w *window) borrow(trend []float64, length float64) {
	w.guess, w.borrowed = slices.Clone(w.z), lanes.Times(trend, w.beyond)
	floats.Scale(math.Pow(w.Width()/length, width)/w.Width(), w.borrowed)
}

// instant returns the fields at one of a window's nodes.
func (w *window) instant(p *problem, lane int) patches.Instant {
	at := patches.Instant{Given: lanes.One(w.given, lane), Idle: w.idle, Shift: w.shift / w.Width(), Slowest: w.shift / (mostLength * p.span.Width()), Means: w.means}
	for _, values := range w.values {
		at.Values = append(at.Values, lanes.One(values, lane))
	}
	for field, size := range w.sizes {
		at.Sizes = append(at.Sizes, max(size, w.gauge.rising[field], 1e-13*math.Abs(w.means[field])))
	}
	for _, chain := range p.chains {
		for k, link := range chain[1:] { // To the resolvent, a rate is Shift times the field.
			at.Sizes[link] = max(at.Sizes[link], at.Shift*at.Sizes[chain[k]])
		}
	}
	return at
}

// at returns a window's increments, which have this trend, at some shares of it.
func (w *window) at(trend []float64, shares [width]float64) []float64 {
	z := lanes.Times(trend, fromTrend(width, 1, shares))
	floats.Add(z, lanes.Repeat(lanes.One(w.z, last)))
	return z
}

// resampled returns them as those of another window that lies within it.
func (w *window) resampled(trend []float64, other *window) []float64 {
	origin, shares := (other.Low-w.Low)/w.Width(), other.nodes
	floats.Scale(other.Width()/w.Width(), shares[:])
	if floats.AddConst(origin, shares[:]); origin > 0 {
		return lanes.Times(trend, fromTrend(width, origin, shares))
	}
	return w.at(trend, shares)
}
