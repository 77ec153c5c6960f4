package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// cross returns a window cut short where a test first changes sign, and that test. If one does so at once, it changes
// that test's side and returns nil.
func (m *March) cross(s *State, w *window, skipped func(test int) bool) (_ *window, crossed int) {
	const mostTries, mostTurns = 6, 4
	y := m.solver.system
	crossed, share := m.crossing(s, w, skipped)
	if crossed < 0 {
		return w, -1
	}
	if share*w.Width() < shortest(m.span, s.Time) {
		if m.turn(s, w, crossed, 0); s.turns(crossed) > mostTurns {
			m.chatter(s)
		}
		return nil, -1
	}
	longer, trend, end := w, m.solver.trend(w), w.At(share)
	for range mostTries {
		w = m.newWindow(s, m.fine, end, longer.start)
		w.z = longer.resampled(trend, w)
		if m.solver.solve(w) != converged {
			s.Length = w.Width() / 2
			return nil, -1
		}
		if end = min(w.High-m.lead(y, w, crossed), longer.High); math.Abs(end-w.High) <= 2*ulp(end) {
			break
		}
	}
	// The shorter window's samples may show another test that is crossed for only a moment.
	if other, share := m.crossing(s, w, func(k int) bool { return k == crossed || skipped(k) }); other >= 0 && share < 1-crossingSlack {
		return m.cross(s, w, func(k int) bool { return k == crossed || skipped(k) })
	}
	return w, crossed
}

// marginsOf returns each test's at some times, given the values there of each field and rate of change.
func (m *March) marginsOf(times, sides []float64, field func(index int) []float64) [][]float64 {
	points := expr.Points{X: [][]float64{times}, Measured: [][]float64{times}}
	for _, side := range sides {
		points.Measured = append(points.Measured, slices.Repeat([]float64{side}, len(times)))
	}
	return m.margins.Run(expr.Values{Points: points, Field: func(index int, _ expr.Derivative) []float64 { return field(index) }})
}

// marginsFor returns each test's at a time, for some values with no field changing, each moved by its own amount.
func (m *March) marginsFor(y *system, t float64, sides, values, moves []float64) (margins []float64) {
	for _, margin := range m.marginsOf([]float64{t}, sides, func(index int) []float64 {
		if index >= m.fields() {
			return []float64{0}
		}
		return []float64{values[y.runs[index].From*width] + moves[index]}
	}) {
		margins = append(margins, margin[0])
	}
	return margins
}

// doubts returns each test's margin at the state's time, and how far the fields' errors may have moved that.
func (m *March) doubts(s *State, start []float64) (margins, doubts []float64) {
	moves := make([]float64, m.fields())
	margins = m.marginsFor(m.solver.system, s.Time, s.Sides, start, moves)
	doubts = m.marginsFor(m.solver.system, s.Time, s.Sides, start, floats.ScaleTo(moves, doubtfulMargin, s.Peaks))
	for k, margin := range margins {
		if doubts[k] = math.Abs(doubts[k] - margin); !expr.Finite(doubts[k]) {
			doubts[k] = 0
		}
	}
	return margins, doubts
}

// firstSides returns the tests' signs at the start. One that proves wrong turns at once.
func (m *March) firstSides(y *system, start []float64) []float64 {
	sides := slices.Repeat([]float64{1}, len(m.tests))
	for k, margin := range m.marginsFor(y, m.span.Low, sides, start, make([]float64, m.fields())) {
		if margin < 0 {
			sides[k] = -1
		}
	}
	return sides
}

// touch turns a test that the windows have crept up to without crossing, as a tank's level does to zero, if there is one.
func (m *March) touch(s *State, start []float64) bool {
	margins, doubts := m.doubts(s, start)
	for k, margin := range margins {
		if math.Abs(margin) < doubts[k] && s.Sides[k] != 0 && s.turns(k) == 0 {
			m.turn(s, nil, k, 0)
			s.Length, s.Ceiling = firstShortening*firstLength*m.span.Width(), 0
			return true
		}
	}
	return false
}

// marginsAt returns each test's at some shares of a window.
func (m *March) marginsAt(y *system, w *window, shares ...float64) [][]float64 {
	times, polynomials, end := make([]float64, len(shares)), make([][width + 1]float64, len(shares)), legendre01(1)
	for i, share := range shares {
		times[i], polynomials[i] = w.At(share), legendre01(share)
	}
	return m.marginsOf(times, lanes.One(w.given, 0)[1:], func(index int) []float64 {
		rate, field := index/m.fields(), index%m.fields()
		column := y.runs[field].From
		trend := lanes.Times(lanes.At(w.z, column)[:], w.trendOf(m.evolves[field]))
		if rate > 0 {
			trend = lanes.Times(lanes.At(w.values[1], column)[:], w.trendOf(false))
		}
		values := slices.Repeat([]float64{lanes.At(w.values[rate], column)[last]}, len(shares))
		for k, c := range trend {
			for i := range values {
				values[i] += c * (polynomials[i][k+1] - end[k+1])
			}
		}
		return values
	})
}

// crossing returns the test that first leaves its side in a window, or -1, and the share of the window at which it does.
// A test that is skipped is taken to keep its side.
func (m *March) crossing(s *State, w *window, skipped func(test int) bool) (first int, share float64) {
	const samples = 64
	if m.tests == nil {
		return -1, 0
	}
	shares := make([]float64, samples+1)
	for i := range shares {
		shares[i] = float64(i) / samples
	}
	first, share = -1, math.Inf(1)
	y := m.solver.system
	_, doubts := m.doubts(s, w.start)
	for k, margins := range m.marginsAt(y, w, shares...) {
		// A test that has just crossed starts within its error of zero.
		slack := crossingSlack * max(slices.Max(margins), -slices.Min(margins))
		beyond := 1 + slices.IndexFunc(margins[1:], func(v float64) bool { return v < -slack-doubts[k] })
		if beyond == 0 || skipped(k) {
			continue
		}
		within, root := beyond-1, 0.0
		for within > 0 && !(margins[within] > slack) {
			within--
		}
		if margins[within] > slack {
			root = expr.RefineRoot(func(at float64) float64 { return m.marginsAt(y, w, at)[k][0] }, shares[within], shares[beyond], margins[within], margins[beyond])
		} else if brief := briefly(func(at float64) bool { return m.marginsAt(y, w, at)[k][0] > max(margins[0], 0)+slack }, shares[1]); brief > 0 {
			root = brief
		}
		if root < share {
			first, share = k, root
		}
	}
	return first, share
}

// briefly returns nearly the last share of a window, below a bound, at which something holds, or 0.
func briefly(holds func(share float64) bool, bound float64) float64 {
	const least = 1e-6
	for share := bound / 2; share > least; share /= 2 {
		if holds(share) {
			return 1.5 * share
		}
	}
	return 0
}

// lead returns how long before its end a window's test leaves its side, to first order.
func (m *March) lead(y *system, w *window, test int) float64 {
	const back = 1e-5
	margins := m.marginsAt(y, w, 1-back, 1)[test]
	if lead := margins[1] / (margins[1] - margins[0]) * back * w.Width(); math.Abs(lead) < w.Width() {
		return lead
	}
	return 0
}

// turn changes the side of a test that a window has left at some lane. One that has just been on both sides slides.
func (m *March) turn(s *State, w *window, test, lane int) {
	side, blend := -s.Sides[test], m.tests[test].blend
	switch {
	case side == 0:
		side = math.Copysign(1, lanes.At(w.values[0], m.solver.runs[blend].From)[lane])
	case s.turns(test) == 1 && blend >= 0:
		side = 0
	}
	s.Sides, s.Turned, s.Trend = slices.Clone(s.Sides), append(slices.Clip(s.Turned), test), nil
	s.Sides[test], s.Since, s.Count = side, s.Time, 0
}

// turns returns how often a test has changed its side at the present time.
func (s *State) turns(test int) (n int) {
	for _, k := range s.Turned {
		if k == test {
			n++
		}
	}
	return n
}
