package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// twin solves each accepted window again from its own earlier values, so its difference from the solution includes all
// that the equations have made of earlier errors. It has no say in the march, and so follows on another core.
//
// A richer twin has more degrees in space. In time it has other nodes, at which it corrects the solution's polynomial by
// one of a lower degree. Its difference is then the solution's own error. That would cost too much in several coordinates
// of space, where it has fewer degrees instead, and the error is only a share of its difference.
type twin struct {
	solver
	richer bool
	of     *system // The solution's, whose boxes it has.
	wide   *system // Whichever of that and its own has more degrees. Their differences are on it.
	drift  []float64
	lead   float64
	tally  Tally
}

func (t *twin) resume(s *State) {
	t.resolvent, t.work, t.drift, t.lead, t.tally = nil, 0, s.Drift, s.Lead, s.Tally
}

func (t *twin) record(s *State) { s.Drift, s.Lead, s.Tally = t.drift, t.lead, t.tally }

// share returns the solution's error over the twin's difference, if two more degrees leave ρ of an error.
func (t *twin) share(rho float64) float64 {
	if t.richer { // What it mends is mostly orthogonal to what it leaves, until the solution is rough.
		return ratio(1, 1-rho*rho, mostTwinShare)
	}
	return max(ratio(rho, 1-rho, mostTwinShare), leastTwinShare)
}

// shadow gives the twin the boxes of one of the solution's systems.
func (m *March) shadow(y *system) error {
	t, list, by := &m.twin, y.list, -twinDegrees
	if t.of == y {
		return nil
	}
	if t.richer {
		by = twinDegrees
	}
	if !m.ordinary() {
		list = m.space.Regraded(list, list[0].Degrees[0]+by)
	}
	own, err := m.newSystem(list)
	if err != nil {
		return err
	}
	t.use(own)
	if t.of, t.wide = y, y; t.richer {
		t.wide = own
	}
	return nil
}

// carry takes the twin to the start of a window. Its drift gains what the solution has lost of the initial values, or
// on its way to new boxes.
func (m *March) carry(p *passage) error {
	t, from := &m.twin, p.before
	var values []float64
	if p.from != nil {
		if len(t.drift) > len(p.from) { // It is on a richer twin's patches.
			if err := m.shadow(p.before); err != nil {
				return err
			}
			from = t.wide
		}
		values = lanes.Repeat(t.drift)
	}
	if err := m.shadow(p.system); err != nil {
		return err
	}
	switch {
	case p.from == nil:
		values = m.initialOn(t.wide, 0)
	case p.before == p.system:
		t.drift = lanes.One(t.wide.transfer(from, values), 0)
		return nil
	default:
		floats.Add(values, from.transfer(p.before, lanes.Repeat(p.from)))
		values = t.wide.transfer(from, values)
	}
	floats.Sub(values, t.wide.transfer(p.system, p.start))
	t.drift = lanes.One(values, 0)
	return nil
}

// follow takes the twin through a window.
func (m *March) follow(p *passage) error {
	if err := m.carry(p); err != nil {
		return err
	}
	t := &m.twin
	means, variances := p.system.moments(p.values[0], p.roots)
	errors := make([][width]float64, len(means))
	if p.scheme == m.fine {
		errors = m.diverge(p)
	}
	for field, lost := range t.tally.Lost {
		floats.AddConst(math.Pow(lost*p.gauge.allowed(p.sizes)[field], 2), errors[field][:])
	}
	t.tally.add(p.Width(), p.weights, means, variances, errors)
	t.tally.profile(expr.Span{Low: (p.Low - m.span.Low) / m.span.Width(), High: (p.High - m.span.Low) / m.span.Width()}, errors, p.gauge.allowed(p.sizes))
	for field := range m.whole.Declared() {
		size := max(p.sizes[field], t.tally.spread(field, p.High-m.span.Low), p.gauge.rising[field])
		if t.tally.Doubted == m.span.Low && math.Sqrt(errors[field][last]) > max(doubtfulError, nearError*p.gauge.accuracy)*size {
			t.tally.Doubted = p.High
		}
	}
	return nil
}

// retrace solves a span of a passage from the twin's own start. Where the iteration fails, as it does on a mode that
// grows fast and is still too small for the solution to heed, it takes halves. It returns the last, or nil.
func (m *March) retrace(p *passage, span expr.Span, start []float64, halvings int) *window {
	t, y := &m.twin, p.system
	w := &window{scheme: m.coarse, Span: span, start: start, given: slices.Clone(p.given), idle: p.idle, gauge: p.gauge, slack: twinSlack * p.slack}
	w.setTimes(span.High == p.High && p.given[last] != p.At(1))
	if w.z = t.transfer(y, p.resampled(p.trend, w)); t.richer {
		w.borrow(t.transfer(y, p.trend), p.Width())
		w.slack, w.gauge.noise = richerSlack*p.slack, floats.ScaleTo(make([]float64, len(p.sizes)), richerSlack, p.gauge.noise)
	}
	// However large its difference has grown, only so many digits of that are needed. A jump may magnify the rest.
	w.gauge.induced = t.wide.norms(lanes.Repeat(t.drift), p.roots)
	for field, induced := range p.gauge.induced {
		w.gauge.induced[field] = max(driftShare*w.gauge.induced[field], induced)
	}
	switch result := t.solve(w); {
	case result == converged || result == slow && halvings == 0:
		return w
	case halvings == 0:
		return nil
	}
	if w = m.retrace(p, expr.Span{Low: span.Low, High: span.At(0.5)}, start, halvings-1); w == nil {
		return nil
	}
	return m.retrace(p, expr.Span{Low: w.High, High: span.High}, lanes.Repeat(lanes.One(w.values[0], last)), halvings-1)
}

// lose has the twin begin again from the solution. What it had found stays in the estimate, with this window's share.
func (t *twin) lose(p *passage) {
	lost, allowed := t.wide.norms(lanes.Repeat(t.drift), p.roots), p.gauge.allowed(p.sizes)
	for field := range lost {
		if lost[field] = math.Hypot(p.share*lost[field]/allowed[field], 1); t.tally.Lost != nil {
			lost[field] = math.Hypot(lost[field], t.tally.Lost[field])
		}
	}
	t.tally.Lost = lost
	clear(t.drift)
}

// diverge takes the twin through a window, and returns the square of each field's estimated error at its nodes.
func (m *March) diverge(p *passage) [][width]float64 {
	t, y := &m.twin, p.system
	t.shiftBy(p, t.lead, 0)
	t.lead = 0
	start := t.wide.transfer(y, p.start)
	w := m.retrace(p, p.Span, t.transfer(t.wide, floats.AddTo(make([]float64, len(start)), start, lanes.Repeat(t.drift))), twinHalvings)
	if w == nil {
		t.lose(p)
		return make([][width]float64, len(p.sizes))
	}
	less := func(own, solution []float64) []float64 {
		return floats.SubTo(make([]float64, len(start)), t.wide.transfer(t.system, own), t.wide.transfer(y, solution))
	}
	var apart []float64
	switch {
	case w.Span != p.Span:
		apart = lanes.Repeat(lanes.One(less(w.values[0], p.values[0]), last))
	case t.richer:
		correction := *w
		correction.z = floats.SubTo(make([]float64, len(w.z)), w.z, w.guess)
		apart = correction.resampled(t.trend(&correction), p.window)
		floats.Add(apart, lanes.Repeat(t.drift))
	default:
		apart = less(w.resampled(t.trend(w), p.window), p.z)
		floats.Add(apart, less(w.start, p.start))
	}
	if t.drift = lanes.One(apart, last); p.crossed >= 0 {
		t.lead = m.lead(t.system, w, p.crossed)
		t.shiftBy(p, -t.lead, 1)
	} else if !t.richer { // It would otherwise have no more of the iteration's error than the solution has.
		floats.AddScaled(t.drift, leftWeight, p.left)
	}
	return m.estimated(p, t.wide.squares(apart, p.roots))
}

// estimated turns the squares of the twin's difference into those of the solution's error.
func (m *March) estimated(p *passage, squares [][width]float64) [][width]float64 {
	if m.twin.richer {
		for field := range squares {
			floats.Scale(p.share*p.share, squares[field][:])
		}
		return squares
	}
	for field, allowed := range p.gauge.allowed(p.sizes) {
		size := max(p.sizes[field], m.twin.tally.spread(field, p.Low-m.span.Low), p.gauge.rising[field])
		carried := max(squares[field][last]-localTwin*allowed*(localTwin*allowed), 0)
		for j, square := range squares[field] {
			// A twin that is as far off as the field is large can get no further, while the error still grows.
			squares[field][j] = square*max(p.share*p.share, min(square/(size*size), 1)) + carriedShare*carriedShare*carried
		}
	}
	return squares
}

// shiftBy adds to the drift how far the fields would go in a short time, at their rates at a share of a window.
// A twin that crosses a test earlier than the solution has had the new rates for so much longer.
func (t *twin) shiftBy(p *passage, time, share float64) {
	if time == 0 {
		return
	}
	rates := t.wide.transfer(p.system, p.values[1])
	there := lanes.Times(lanes.Times(rates, p.withoutStart), fromTrend(width, 1, [width]float64{share}))
	for i := range t.drift {
		t.drift[i] += time * (rates[i*width+last] + there[i*width])
	}
}
