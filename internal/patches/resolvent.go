package patches

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/pde/expr"
)

// Resolvent is the factor of a Section's Jacobian G = K + σM + …, where K, M, … are its derivatives by the fields and
// by each rate of change.
type Resolvent struct {
	// Roots weigh each run in an error. They are Run.Root, but less where a field is singular.
	Roots []float64
	// Entries is how many numbers a residual and its correction read.
	Entries int

	linear  *linear
	weights []float64 // By row.
	lanes   *frontal.Lanes
}

// about returns the section's system linearised at an instant.
func (s *Section) about(at Instant) *linear {
	y := *s.system
	y.instant = &at
	l := &linear{system: &y, x: at.Values[0], load: 1}
	l.norm = &norm{system: &y, means: at.Means, sizes: at.Sizes, factors: make([][]float64, len(y.cells))}
	l.slopes = byPart(&y, l.x, y.slopesOf)
	l.norm.sizes = l.withIntegrals(l.norm.sizes)
	l.weigh()
	l.norm.discount(l.x, l.local)
	return l
}

// Linearise returns the resolvent at an instant, or nil if some slope is not finite there.
func (s *Section) Linearise(at Instant) *Resolvent {
	l := s.about(at)
	if !l.finite() {
		return nil
	}
	l.factorise(nil)
	r := &Resolvent{linear: l, lanes: l.factor.Lanes(), Entries: s.entries + l.factor.Entries()}
	for b, block := range l.blocks {
		r.weights = append(r.weights, slices.Repeat([]float64{-l.weights[b]}, block.count)...)
	}
	for _, run := range s.Runs {
		r.Roots = append(r.Roots, l.norm.factors[run.Patch][run.Field]*l.norm.sizes[run.Field])
	}
	l.slopes = nil
	return r
}

// Correct sets x to the changes that best cancel some residuals, which it overwrites.
func (r *Resolvent) Correct(x, residual []float64) {
	lanes.Scale(residual, r.weights)
	r.lanes.Fit(x, residual)
}

// Free returns a field that can change with no residual moving, or -1.
func (r *Resolvent) Free() int {
	const passes, kept, least = 3, 0.9, 1e-6
	l, rng := r.linear, rand.New(rand.NewPCG(1, 1))
	x := make([]float64, len(l.x))
	for i, c := range l.cells {
		for field, size := range l.local[i] {
			for k := range c.of(x, field) {
				c.of(x, field)[k] = size * rng.NormFloat64()
			}
		}
	}
	lengths := []float64{l.norm.of(x)}
	for range passes {
		floats.Sub(x, l.factor.Solve(l.factor.Pull(l.factor.Push(x))))
		lengths = append(lengths, l.norm.of(x))
	}
	if lengths[passes] > max(kept*lengths[passes-1], least*lengths[0]) {
		return floats.MaxIdx(l.norm.byField(x))
	}
	return -1
}

// Examination is how well the fields of an instant meet the equations and conditions, and what is amiss with those.
type Examination struct {
	estimate.Measurements
	Surplus  string // A wall with too many conditions, if they are not met.
	Partly   bool   // The wall that lacks a condition has some.
	IllPosed bool
}

// Examine returns that of an instant.
func (s *Section) Examine(at Instant) (e Examination) {
	l := s.about(at)
	l.r = l.residual(l.x)
	misses := l.misses(l.x)
	if e.WorstTerm, e.WorstPoint = l.worst(misses, l.r); !l.finite() || !expr.Finite(length(l.r)) {
		e.Residual = math.Inf(1)
		return e
	}
	if e.Unmet = l.unmet(l.x, misses); e.Unmet > metSurplus {
		e.Surplus = l.surplusWall()
	}
	l.addTruncation(&e.Measurements, l.x)
	e.Mode.Wall, e.Partly = l.lackingWall()
	e.IllPosed = l.illPosed()
	return e
}
