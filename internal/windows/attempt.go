package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/lanes"
)

// attempt solves the next window. It returns nil, and changes what to try next, if that is not good enough.
func (m *March) attempt(s *State) (_ *passage, err error) {
	y, err := m.systemOf(s.Next)
	if err != nil {
		return nil, err
	}
	m.solver.use(y)
	var start, trend []float64
	if s.Values == nil {
		if start = m.initialOn(y, 0); !m.resolveStart(s, y, start) {
			m.solver.work += y.cost.Work / 2
			return nil, nil
		}
	} else {
		if m.held, err = m.systemOf(s.Patches); err != nil {
			return nil, err
		}
		start, trend = y.transfer(m.held, lanes.Repeat(s.Values)), y.transfer(m.held, s.Trend)
	}
	if s.Length < shortest(m.span, s.Time) {
		return m.leap(s, start), nil
	}
	w := m.newWindow(s, m.fine, m.fitted(s), start)
	if trend != nil {
		w.z = m.predict(y, trend, w.Width()/s.Last)
	}
	if result := m.solver.solve(w); result != converged {
		s.Length, s.Ceiling, s.Refused = w.Width()/3, ceilingShare*w.Width(), 0
		if s.Time == s.Since && result == undefined {
			s.Length *= firstShortening
		}
		return nil, nil
	}
	return m.judge(s, w), nil
}

// predict carries the last window's trend on for a multiple of its length, up to the degree whose term is least.
func (m *March) predict(y *system, trend []float64, ratio float64) []float64 {
	times, matrices := m.fine.nodes, make([][]float64, width+1)
	for j := range times {
		times[j] = 1 + ratio*times[j]
	}
	growth, squares := legendre01(1+ratio), y.squares(trend, y.plain())
	return y.times(trend, func(field int) []float64 {
		degree, least := 0, math.Inf(1)
		for k := 1; k < width; k++ {
			if next := squares[field][k-1]*growth[k]*growth[k] + squares[field][k]*growth[k+1]*growth[k+1]; next < least {
				degree, least = k+1, next
			}
		}
		if degree < width {
			degree = max(degree-2, 0)
		}
		if matrices[degree] == nil {
			matrices[degree] = fromTrend(degree, 1, times)
		}
		return matrices[degree]
	})
}

// judge accepts a window that is solved, unless it is too long, on too few boxes, or crosses a test.
func (m *March) judge(s *State, w *window) *passage {
	y, roots, length := m.solver.system, m.solver.resolvent.roots, w.Width()
	trend, allowed := m.solver.trend(w), w.gauge.allowed(w.sizes)
	tails, inSpace := y.tails(w.values[0], w.weights, roots, allowed)
	excess, coarseness, worst, all := 0.0, 1.0, m.worst(tails), Truncation{}
	for field, squares := range y.squares(trend, roots) {
		if m.isIntegral(field) {
			continue
		}
		inTime := timeTruncation(squares[:w.degree(m.evolves[field])], allowed[field])
		excess, coarseness = max(excess, math.Sqrt(inTime.Own)), max(coarseness, jumpShare*math.Sqrt(inSpace[field].Twin))
		if field < len(m.whole.Fields) {
			all = all.plus(1, inTime).plus(1, inSpace[field])
		}
	}
	// New boxes, or a new resolvent, move the solution by its error in space, however short the window is.
	excess /= max(coarseness, s.Coarseness)
	switch {
	case excess <= tooLong || w.High == s.Stop && length < 4*shortest(m.span, s.Stop):
	case s.Count > 0 && excess < mostJump && s.order(length, excess) < 1: // It is a jump at the start after all.
		excess = 1
	default:
		s.shorten(length, excess)
		return nil
	}
	if s.Refused = 0; worst > rejected {
		s.Next = m.remeshed(y.list, tails, false, m.degree(s))
		return nil
	}
	w, crossed := m.cross(s, w, func(k int) bool { return s.turns(k) >= 2 && m.tests[k].blend < 0 }) // Either side of a kink will do.
	if w == nil {
		return nil
	}
	if share := m.hidden(w); share < 1 {
		s.Length = share * w.Width()
		return nil
	}
	m.lengthen(s, w, length, excess)
	s.Truncation, s.Coarseness = s.Truncation.plus(length, all), coarseness
	m.noteSteep(s, w, tails)
	m.checkFallen(s, w)
	p := m.accept(s, w, crossed)
	s.Next = m.remeshed(y.list, tails, true, m.degree(s))
	return p
}

// leap takes the shortest window by one implicit Euler step, where the solution is singular at a switch. Anywhere else,
// windows that shrink to nothing end the march.
func (m *March) leap(s *State, start []float64) *passage {
	w, result := m.newWindow(s, m.euler, min(s.Time+4*shortest(m.span, s.Time), s.Stop), start), diverged
	if s.Time == s.Since {
		if result = m.solver.newton(w); result == undefined {
			w.z = m.lifted(m.solver.system, w.Width())
			result = m.solver.newton(w)
		}
	}
	if result != converged {
		if !m.touch(s, start) {
			s.Ended = collapsed
		}
		return nil
	}
	s.Length, s.Refused = w.Width(), 0
	p := m.accept(s, w, -1)
	s.Trend = nil
	return p
}

// accept moves the state to the end of a window.
func (m *March) accept(s *State, w *window, crossed int) *passage {
	y := m.solver.system
	p := &passage{window: w, system: y, before: y, trend: m.solver.trend(w), roots: m.solver.resolvent.roots, crossed: crossed}
	p.share = m.twin.share(s.Truncation.Ratio())
	if s.Values != nil {
		p.before, p.from = m.held, s.Values
	} else {
		m.checkFirst(s, w)
	}
	m.held, m.latest = y, p
	s.Time, s.Patches, s.Values, s.Trend, s.Last, s.Turned = w.High, y.list, lanes.One(w.values[0], last), p.trend, w.Width(), nil
	s.Peaks, s.Count, s.Windows = slices.Clone(s.Peaks), s.Count+1, s.Windows+1
	s.Pace = s.Pace.with(s.Count, w.Width(), s.Time-s.Since)
	for field, size := range w.sizes {
		if m.ordinary() { // Short windows each see little of a field's change, and it would count as rising for ever.
			size = max(size, math.Abs(w.means[field]-m.rests[field]))
		}
		s.Peaks[field] = max(s.Peaks[field], size)
	}
	if crossed >= 0 {
		m.turn(s, w, crossed, last)
	}
	if s.Time == s.Stop && s.Time < m.span.High {
		s.Since, s.Count, s.Stop, s.Trend = s.Time, 0, m.stops.after(s.Time, s.Length), nil
	}
	return p
}
