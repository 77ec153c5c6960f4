package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// Start returns the state before the first window.
func (m *March) Start(accuracy float64) State {
	s := State{Accuracy: accuracy, Time: m.span.Low, Since: m.span.Low, Length: firstLength * m.span.Width(), Next: make([]models.Patch, 1)}
	s.Stop, s.Peaks = m.stops.after(s.Time, s.Length), make([]float64, len(m.prior))
	s.Examined, s.Doubted, s.Natural, s.Rising = s.Time, s.Time, s.Time, s.Peaks
	s.Worst.Mode = estimate.Mode{Free: m.lacking != "", Wall: m.lacking}
	if !m.ordinary() {
		s.Next = m.space.Patches(m.space.Tiles(), m.degree(&s))
	}
	return s
}

// initialOn returns the initial values on a system's patches, or their rates of change. A field that has none is at rest.
func (m *March) initialOn(y *system, rate int) []float64 {
	fields, formulas := m.initialValues()
	program := expr.Compile(formulas...)
	values := func(_ int, points expr.Points) (byField [][]float64) {
		for _, rest := range m.rests {
			byField = append(byField, slices.Repeat([]float64{rest * float64(1-rate)}, points.Len()*width))
		}
		for k, value := range program.Run(expr.Values{Points: points}) {
			if fields[k]/m.fields() == rate {
				byField[fields[k]%m.fields()] = lanes.Repeat(value)
			}
		}
		return byField
	}
	if y.section == nil {
		return slices.Concat(values(0, expr.Points{X: [][]float64{{0}}})...)
	}
	return y.section.Fit(func(int) bool { return true }, values)
}

// resolveStart finds the fields' first sizes, and halves the boxes that cannot hold the initial values. It reports
// whether none needs that.
func (m *March) resolveStart(s *State, y *system, start []float64) bool {
	roots := y.plain()
	means, variances := y.moments(start, roots)
	if s.Rising = nil; s.Turned == nil {
		s.Sides = m.firstSides(y, start)
	}
	spreads := make([]float64, len(means))
	for field, prior := range m.prior {
		size := prior.Scale
		if spreads[field] = math.Sqrt(variances[field][0]); spreads[field] > 0 || means[field][0] != 0 {
			size = min(size, math.Hypot(means[field][0], spreads[field]))
		}
		if !m.evolves[field] {
			size = prior.Scale
		}
		if m.isIntegral(field) { // The fields in it give it a size.
			size *= leastSize
		}
		s.Rising = append(s.Rising, risingShare*size)
	}
	g := m.gauge(s, s.Time+s.Length)
	for field, mean := range means {
		g.noise[field] = 0x1p-52 * math.Hypot(mean[0], spreads[field])
	}
	tails, _ := y.tails(start, m.fine.weights, roots, g.allowed(g.sizes(spreads, make([]float64, len(means)))))
	if m.worst(tails) > 1 {
		s.Next = m.remeshed(y.list, tails, false, m.degree(s))
		return false
	}
	return true
}

// lifted returns increments that move each field by its share of its natural size, for equations that divide by a field
// that starts from zero.
func (m *March) lifted(y *system, length float64) []float64 {
	z := make([]float64, y.columns())
	for _, run := range y.runs {
		z[run.From] = m.prior[run.Field].Scale * length / m.span.Width()
	}
	return lanes.Repeat(z)
}
