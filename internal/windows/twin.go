package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// twin solves each accepted window again with fewer degrees, from its own earlier values. So it differs from the
// solution by its own larger errors, with all that the equations have made of them since. It has no say in the march,
// and so follows on another core.
type twin struct {
	solver
	of    *system // The solution's, whose boxes it has.
	drift []float64
	lead  float64
	tally Tally
}

func (t *twin) resume(s *State) {
	t.resolvent, t.work, t.drift, t.lead, t.tally = nil, 0, s.Drift, s.Lead, s.Tally
}

func (t *twin) record(s *State) { s.Drift, s.Lead, s.Tally = t.drift, t.lead, t.tally }

// follow takes the twin through a window.
func (m *March) follow(p *passage) error {
	t, y := &m.twin, p.system
	if t.of != y {
		list := y.list
		if !m.ordinary() {
			list = m.space.Regraded(list, list[0].Degrees[0]-twinDegrees)
		}
		coarse, err := m.newSystem(list)
		if err != nil {
			return err
		}
		t.use(coarse)
		t.of = y
	}
	drift := make([]float64, y.columns())
	if t.drift != nil {
		drift = lanes.One(y.transfer(p.before, lanes.Repeat(t.drift)), 0)
	}
	means, variances := y.moments(p.values[0], p.roots)
	errors := make([][width]float64, len(means))
	if t.drift = drift; p.scheme == m.fine {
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
	w.z = t.transfer(y, p.resampled(p.trend, w))
	// However large its difference has grown, only so many digits of that are needed. A jump may magnify the rest.
	w.gauge.induced = y.norms(lanes.Repeat(t.drift), p.roots)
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
	lost, allowed := p.system.norms(lanes.Repeat(t.drift), p.roots), p.gauge.allowed(p.sizes)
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
	p.shiftBy(t.drift, t.lead, 0)
	t.lead = 0
	w := m.retrace(p, p.Span, t.transfer(y, floats.AddTo(make([]float64, len(p.start)), p.start, lanes.Repeat(t.drift))), twinHalvings)
	if w == nil {
		t.lose(p)
		return make([][width]float64, len(p.sizes))
	}
	var apart []float64
	if w.Span == p.Span {
		apart = floats.SubTo(make([]float64, len(p.z)), y.transfer(t.system, w.resampled(t.trend(w), p.window)), p.z)
		floats.Add(apart, floats.SubTo(make([]float64, len(p.z)), y.transfer(t.system, w.start), p.start))
	} else {
		apart = lanes.Repeat(lanes.One(floats.SubTo(make([]float64, len(p.z)), y.transfer(t.system, w.values[0]), p.values[0]), last))
	}
	if t.drift = lanes.One(apart, last); p.crossed >= 0 {
		t.lead = m.lead(t.system, w, p.crossed)
		p.shiftBy(t.drift, -t.lead, 1)
	} else { // The twin would otherwise have no more of the iteration's error than the solution has.
		floats.AddScaled(t.drift, leftWeight, p.left)
	}
	return m.estimated(p, y.squares(apart, p.roots))
}

// estimated turns the squares of the twin's difference into those of the solution's error.
func (m *March) estimated(p *passage, squares [][width]float64) [][width]float64 {
	for field, allowed := range p.gauge.allowed(p.sizes) {
		size := max(p.sizes[field], m.twin.tally.spread(field, p.Low-m.span.Low), p.gauge.rising[field])
		carried := squares[field][last]
		if !m.ordinary() {
			carried = max(carried-localTwin*allowed*(localTwin*allowed), 0)
		}
		for j, square := range squares[field] {
			// A twin that is as far off as the field is large can get no further, while the error still grows.
			squares[field][j] = square*max(p.share*p.share, min(square/(size*size), 1)) + carriedShare*carriedShare*carried
		}
	}
	return squares
}

// shiftBy adds to some values how far the fields would go in a short time, at their rates at a share of the window.
// A twin that crosses a test earlier than the solution has had the new rates for so much longer.
func (w *window) shiftBy(values []float64, time, share float64) {
	if time == 0 {
		return
	}
	rates := w.values[1]
	there := lanes.Times(lanes.Times(rates, w.withoutStart), fromTrend(width, 1, [width]float64{share}))
	for i := range values {
		values[i] += time * (rates[i*width+last] + there[i*width])
	}
}
