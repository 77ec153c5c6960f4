package windows

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// gauge says how far off each field may be in a window.
type gauge struct {
	accuracy float64   // Relative to the field's size there.
	floors   []float64 // By field: the least size.
	// rising is the size that a field counts as having until it first gets there. One that starts from nothing could
	// not otherwise be followed at all.
	rising []float64
	// cap is the share of its own size that is allowed even then, or a seed that grows might be stepped over.
	cap float64

	// By field: how far rounding moves it, and the errors that the other fields are allowed.
	noise, induced []float64
	// parts are those of each complex field. They have one size, since either may be nothing but the other's rounding.
	parts [][2]int
}

// gauge returns that of a window that ends at a time.
func (m *March) gauge(s *State, end float64) gauge {
	g, settling := gauge{cap: mostCap}, settlingShare*(s.Stop-s.Since)
	if m.ordinary() {
		g.cap, settling = min(risingCap*s.Accuracy, mostCap), ordinarySettling*(s.Stop-s.Since)
	}
	// Just after a switch the solution may be singular. There an error counts as it does in the mean square over time.
	discount := math.Sqrt(max(settling/(end-s.Since), 1))
	g.accuracy, g.cap = min(s.Accuracy*discount, mostError), min(g.cap*discount, 1)
	for field, peak := range s.Peaks {
		g.floors, g.rising = append(g.floors, leastSize*max(peak, s.Rising[field])), append(g.rising, s.Rising[field])
		if peak > s.Rising[field] {
			g.rising[field] = 0
		}
		if m.ordinary() && peak > 0 && (peak > s.Rising[field] || s.Count > fewWindows) {
			g.floors[field] = leastOrdinary * peak
		}
	}
	for k, side := range s.Sides { // What a test that has just turned or slides is off by is left over from its crossing.
		if side != 0 && s.turns(k) == 0 {
			continue
		}
		for _, leaf := range expr.Leaves(expr.OpField, m.tests[k].value) {
			g.floors[leaf.Index%m.fields()] = max(g.floors[leaf.Index%m.fields()], turnedShare*s.Peaks[leaf.Index%m.fields()])
		}
	}
	for field, f := range m.whole.Fields {
		for k := 0; f.Imaginary && k < min(len(m.chains[field-1]), len(m.chains[field])); k++ {
			g.parts = append(g.parts, [2]int{m.chains[field-1][k], m.chains[field][k]})
		}
	}
	g.noise, g.induced = make([]float64, len(s.Peaks)), make([]float64, len(s.Peaks))
	return g
}

// sizes returns how much each field varies over a window, from its spread at the start and its change since.
func (g gauge) sizes(spreads, changes []float64) []float64 {
	sizes := slices.Clone(g.floors)
	for field := range sizes {
		sizes[field] = max(sizes[field], math.Hypot(spreads[field], changes[field]/2))
	}
	for _, pair := range g.parts {
		size := max(sizes[pair[0]], sizes[pair[1]])
		sizes[pair[0]], sizes[pair[1]] = size, size
	}
	return sizes
}

// allowed returns the errors of fields of these sizes.
func (g gauge) allowed(sizes []float64) []float64 {
	allowed := make([]float64, len(sizes))
	for field, size := range sizes {
		own := max(g.accuracy*size, min(g.accuracy*g.rising[field], g.cap*size))
		allowed[field] = max(own, aboveNoise*g.noise[field], inducedShare*g.induced[field])
	}
	return allowed
}

// measureNoise finds how the fields respond to rounding, in the first half of the lanes, and to the errors that they
// are allowed, in the second.
func (s *solver) measureNoise(w *window) {
	const half = width / 2
	rng, allowed := rand.New(rand.NewPCG(1, 1)), w.gauge.allowed(w.sizes)
	moved := append([][]float64{slices.Clone(w.values[0])}, w.values[1:]...)
	for _, run := range s.runs {
		by := allowed[run.Field] / math.Sqrt(float64(run.To-run.From))
		for i := run.From; i < run.To; i++ {
			v, signs := lanes.At(moved[0], i), rng.Uint64()
			for j := range half {
				v[j] *= 1 + (float64(signs>>j&1)-0.5)*0x1p-51
				v[half+j] += (float64(signs>>(half+j)&1) - 0.5) * 2 * by
			}
		}
	}
	r, f := s.Residual(nil, moved), make([]float64, len(w.z))
	s.r = s.Residual(s.r, w.values)
	floats.Sub(r, s.r)
	s.resolvent.correct(f, r)
	s.work += 1.5 * s.resolvent.work
	rounding := s.norms(w.z, s.resolvent.roots)
	// Where the time stands in a formula, its own rounding moves a field as far as that would go in so long.
	late := 0.0
	if s.driven {
		late = ulp(w.High) / w.Width()
	}
	for field, squares := range s.squares(f, s.resolvent.roots) {
		noise, induced := math.Sqrt(floats.Sum(squares[:half])/half), math.Sqrt(floats.Sum(squares[half:])/half)
		if w.gauge.noise[field] = (0x1p-51 + late) * rounding[field]; expr.Finite(noise) {
			w.gauge.noise[field] += noise
		}
		if s.whole.Integrals() > 0 { // A level and its integral may cancel, so that moving either shows none of their rounding.
			w.gauge.noise[field] += 0x1p-55 * math.Abs(w.means[field])
		}
		if expr.Finite(induced) {
			w.gauge.induced[field] = induced
		}
	}
	w.probe = false
}
