package patches

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/models"
)

// The search for modes.
const (
	// It carries spareShare times as many vectors as are wanted and spareVectors more, of which freshVectors begin at random.
	spareShare, spareVectors, freshVectors = 1.4, 7, 2
	// It adds more, up to mostGrowth times as many, unless its furthest value is roomy times as far as the wanted ones.
	roomy, mostGrowth = 1.2, 4
	// But first it looks for a gap between them of wideGap of their distance, and leaves those beyond to another shift.
	wideGap = 0.1
	// Values within neighbourly times that distance are found as accurately as the wanted ones, and the next to roughResidual.
	neighbourly, roughResidual = 1.05, 1e-2
	// A cycle adds up to mostDepth blocks, and fewer if that would pass mostBasis vectors.
	leastDepth, mostDepth, mostBasis = 3, 7, 200
	// The search gives up after mostShifts factors or mostCycles cycles.
	mostShifts, mostCycles = 30, 60
	// A residual that stops falling below stalledResidual has met rounding.
	stalledResidual = 1e-7
)

// search finds the wanted modes on one system, by shift and invert.
type search struct {
	*ModeSolver
	sought
	rest sought // What it leaves to the next search.

	y       *system
	typical []float64 // Fields of the modes' sizes.
	rng     *rand.Rand
	t       *inverse

	subspace *eigen.Subspace
	values   []float64 // The real part of each μ, by distance from the shift.
	order    []int     // As sought ranks them.
	needed   int       // How many of the nearest values must be accurate.
	left     float64   // The largest error that the iteration leaves in those.
	work     float64
}

// blockSize returns how many vectors a search begins with.
func blockSize(wanted int) int { return wholeLanes(int(spareShare*float64(wanted)) + spareVectors) }

func wholeLanes(n int) int { return (n + lanes.Width - 1) / lanes.Width * lanes.Width }

// find searches from the modes of a model, until their errors are below what a function makes of the first. A thorough
// search begins beyond the end of the spectrum. Where a wide gap parts the wanted values, as it does the bound states of
// a deep well from the rest, each slice has a search of its own. There is none if no mode can be found.
func (s *ModeSolver) find(m *models.Model, thorough bool, wanted func(first float64) float64) (all []*search, err error) {
	y, err := s.systemOf(m.Patches)
	if err != nil {
		return nil, err
	}
	known, rng := s.blockOf(m), rand.New(rand.NewPCG(uint64(y.pattern.Columns), 0))
	var values []float64
	for _, mode := range m.Spectrum.Modes {
		values = append(values, s.pencil.Mu(mode.Value))
	}
	typical := s.typical(y, known, rng)
	for rest := newSought(s.pencil, s.endsOf(y)); rest.count > 0; {
		f, start := &search{ModeSolver: s, sought: rest, y: y, typical: typical, rng: rng}, eigen.NewBlock(0, known.Cols)
		for _, i := range rest.nearestFirst(values) {
			f.values, start = append(f.values, values[i]), start.Join(known.Part(i, i+1))
		}
		shift := f.firstShift(f.values)
		for i := 0; !thorough && i < mostShifts; i++ {
			shift = f.nextShift(f.values, shift)
		}
		if !f.run(start, shift, wanted) {
			return nil, nil
		}
		all, rest = append(all, f), f.rest
	}
	return all, nil
}

// run finds the values from some vectors and a first shift. It fails if a coefficient is not finite, or B is zero.
func (f *search) run(start eigen.Block, shift float64, wanted func(first float64) float64) bool {
	size, accuracy, cycles := blockSize(f.count), wanted(0), 0
	for range mostShifts {
		if f.t == nil || f.t.shift != shift {
			f.work += f.t.work()
			if f.t = f.invert(f.y, f.typical, shift); f.t == nil {
				return false
			}
		}
		kept := min(start.Rows, size-freshVectors)
		var thetas []float64
		for _, mu := range f.values[:kept] {
			thetas = append(thetas, 1/(mu-shift))
		}
		f.subspace = eigen.New(f.t, start.Part(0, kept).Clone().Join(f.t.random(size-kept, f.rng)), thetas, size, accuracy/3)
		if len(f.subspace.Values) == 0 {
			return false
		}
		if f.survey(); cycles == 0 {
			first := 0.0
			for _, i := range f.judged() {
				first = max(first, f.subspace.Residuals[i])
			}
			accuracy = wanted(first)
		}
		grown := size
		for settled := false; !settled && shift == f.t.shift && grown == size; cycles++ {
			before := f.left
			f.improve(accuracy)
			if shift = f.nextShift(f.values, shift); shift == f.t.shift && f.crowded(size) && !f.slice() && size < mostGrowth*blockSize(f.count) {
				grown = wholeLanes(size + size/2)
			}
			settled = f.left <= accuracy || before < stalledResidual && f.left > before/2 || before < roughResidual && f.left > before || cycles > mostCycles
		}
		if shift == f.t.shift && grown == size {
			f.work += f.t.work()
			return true
		}
		start, _ = f.subspace.Vectors(accuracy)
		size = grown
	}
	f.left, f.work = 1, f.work+f.t.work()
	return true
}

// slice leaves the wanted values beyond their last wide gap to another search, if there is such a gap.
func (f *search) slice() bool {
	direction := f.direction(f.values)
	for n := min(f.count, len(f.order)) - 1; n > 0 && direction != 0 && f.rest.count == 0; n-- {
		last, next := f.values[f.order[n-1]], f.values[f.order[n]]
		if math.Abs(next-last) > wideGap*math.Abs(next-f.t.shift) {
			f.rest = f.beyond(n, (last+next)/2, direction)
			f.count = n
			f.survey()
			return true
		}
	}
	return false
}

// typical returns a mixture of some modes that is about as large as the first, or random fields if there are none.
func (s *ModeSolver) typical(y *system, modes eigen.Block, rng *rand.Rand) []float64 {
	x := make([]float64, y.pattern.Columns)
	if modes.Rows == 0 {
		y.randomise(x, slices.Repeat([]float64{1}, len(s.prior)), rng)
		return x
	}
	for i := range modes.Rows {
		floats.AddScaled(x, (1+rng.Float64())/length(y.sampled(modes.Row(i))), modes.Row(i))
	}
	floats.Scale(length(y.sampled(modes.Row(0)))/length(y.sampled(x)), x)
	return x
}

// survey reads the subspace.
func (f *search) survey() {
	f.values = nil
	for _, theta := range f.subspace.Values {
		f.values = append(f.values, f.t.shift+real(1/theta))
	}
	f.order = f.ranked(f.values, f.possible())
	thetas, reach := f.subspace.Values, neighbourly*f.reach(f.values, f.order, f.t.shift)
	if f.needed = slices.IndexFunc(thetas, func(theta complex128) bool { return 1/cmplx.Abs(theta) > reach }); f.needed < 0 {
		f.needed = len(thetas) * 3 / 4 // The furthest never converge.
	}
	f.needed, f.left = max(f.needed, slices.Max(f.judged())+1), 0
	for i := range f.needed {
		f.left = max(f.left, f.unconverged(i))
	}
	if f.needed < len(thetas) && f.subspace.Residuals[f.needed] > roughResidual { // The next may yet come nearer.
		f.left = max(f.left, f.subspace.Residuals[f.needed])
	}
}

// unconverged returns the error that the iteration leaves in a mode: its residual over the gap to those that it lacks.
func (f *search) unconverged(i int) float64 {
	const leastGap = 1e-6
	thetas := f.subspace.Values
	if len(thetas) < blockSize(1) { // It lacks none.
		return f.subspace.Residuals[i]
	}
	return f.subspace.Residuals[i] / max(1-cmplx.Abs(thetas[len(thetas)-1]/thetas[i]), leastGap)
}

// possible says which modes can be brought to the size that a single eigenvalue's condition asks for. It is nil for a list.
func (f *search) possible() []bool {
	if f.Eigenvalue.Modes > 0 {
		return nil
	}
	vectors, _ := f.subspace.Vectors(stalledResidual)
	return attainable(f.factors(f.y, vectors))
}

// improve takes a cycle, as deep as Chebyshev's polynomials would need for the accuracy.
func (f *search) improve(accuracy float64) {
	const roughest, finest = 1e-2, 1e-6
	values, gain := f.subspace.Values, max(f.left/accuracy, 1)
	rate := math.Acosh(2*cmplx.Abs(values[f.needed-1]/values[len(values)-1]) - 1 + 1e-9)
	depth := min(math.Ceil(math.Log(2*gain)/rate), max(float64(mostBasis/len(values)-1), leastDepth), mostDepth)
	f.subspace.Improve(max(int(depth), 2), min(max(1/gain, math.Exp(-depth*rate), finest), roughest), accuracy/3)
	f.survey()
}

// crowded says that a subspace of this size may not hold all the wanted values, or would find them slowly.
func (f *search) crowded(size int) bool {
	values := f.subspace.Values
	return len(values) >= size && 1/cmplx.Abs(values[len(values)-1]) < roomy*f.reach(f.values, f.order, f.t.shift)
}
