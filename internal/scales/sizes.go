package scales

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// probe is one residual at a few of its points.
type probe struct {
	problem  *pde.Problem
	kind     pde.TermKind
	residual *expr.Expr
	values   expr.Values
	// fineness is how many times shorter than the domain the fields' features are taken to be.
	fineness float64
}

// probes returns a probe for each term and residual.
func probes(p *pde.Problem, unknowns []models.Unknown) (all [][]probe) {
	var constants []float64
	for _, u := range unknowns {
		value := u.Value
		if value == 0 { // A first guess of zero would hide its term.
			value = u.Scale
		}
		constants = append(constants, value)
	}
	for i := range p.Terms {
		t := &p.Terms[i]
		values := expr.Values{Points: spread(inCore(p.Domain, p.Sample(t, 256, 0)), 256), Unknowns: constants}
		if values.Points.Len() < 4 && t.Kind == pde.Condition && slices.ContainsFunc(t.Residuals, ties) {
			values.Points = expr.Join(slices.Repeat([]expr.Points{values.Points}, 64)...) // In one draw the fields might cancel.
		}
		// The columns are computed once, and stand in as measured values.
		formulas, columns := expr.Split(t.Residuals...)
		values.Points.Measured = expr.Evaluate(values, columns...)
		var byResidual []probe
		for _, e := range expr.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn {
				return expr.Measured(e.Index)
			}
			return nil
		}, formulas...) {
			byResidual = append(byResidual, probe{p, t.Kind, e, values, 1})
		}
		all = append(all, byResidual)
	}
	return all
}

// ties says that a residual holds several fields.
func ties(residual *expr.Expr) bool {
	leaves := expr.Leaves(expr.OpField, residual)
	return slices.ContainsFunc(leaves, func(e *expr.Expr) bool { return e.Index != leaves[0].Index })
}

// at returns the residual where each field has its shift, and varies about it by its scale.
func (b probe) at(sizes []models.Output) []float64 { return b.bind()(sizes) }

// bind returns at for many calls, each of which overwrites the result of the last.
func (b probe) bind() func(sizes []models.Output) []float64 {
	var fills []func(sizes []models.Output)
	v := b.values
	v.Field = func(field int, d expr.Derivative) []float64 {
		rng := rand.New(rand.NewPCG(uint64(field), hash(d)))
		values, noise := make([]float64, v.Points.Len()), make([]float64, v.Points.Len())
		for i := range noise {
			noise[i] = 2*rng.Float64() - 1
		}
		unit, finer := Derivative(b.problem.Domain, d), math.Pow(b.fineness, float64(d.Order()))
		fills = append(fills, func(sizes []models.Output) {
			if floats.ScaleTo(values, sizes[field].Scale*unit*finer*math.Sqrt(3), noise); d == "" {
				floats.AddConst(sizes[field].Shift, values)
			}
		})
		return values
	}
	residual := expr.Compile(b.residual).Bind(v)
	return func(sizes []models.Output) []float64 {
		for _, fill := range fills {
			fill(sizes)
		}
		return residual.Run()[0]
	}
}

func hash(d expr.Derivative) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, 0, []string{string(d)}) // A hash never fails to write.
	return h.Sum64()
}

// Derivative returns the size of a derivative of a field that varies by one over half of the domain.
func Derivative(d *geometry.Domain, derivative expr.Derivative) float64 {
	if derivative == expr.Laplacian {
		sum := 0.0
		for _, axis := range d.Space() {
			sum += Derivative(d, expr.Partial(axis, axis))
		}
		return sum
	}
	unit := 1.0
	for _, axis := range derivative.Axes() {
		unit *= 2 / (d.Axes[axis].High - d.Axes[axis].Low)
	}
	return unit
}

// implies returns how much a field must vary to move the residual by as much as it misses while that field is flat,
// or 0.
func (b probe) implies(field int, sizes []models.Output) float64 {
	if !slices.ContainsFunc(expr.Leaves(expr.OpField, b.residual), func(e *expr.Expr) bool { return e.Index == field }) {
		return 0
	}
	sizes = slices.Clone(sizes)
	sizes[field].Scale = 0
	at := b.bind()
	flat := slices.Clone(at(sizes))
	size := leastToMove(flat, distance(flat, nil), func(size float64) []float64 {
		sizes[field].Scale = size
		return at(sizes)
	})
	if b.kind == pde.Equation { // A forcing moves the solution by less than this suggests.
		return size / 4
	}
	return size
}

// leastToMove returns the least size that moves a residual that far from a base, or 0 if all or none do. It is found to
// many digits, so that it changes with a unit as the field does.
func leastToMove(base []float64, far float64, residual func(size float64) []float64) float64 {
	const lowest, highest = -200, 200
	low, high := float64(lowest), float64(highest) // Exponents of two.
	for range 40 {
		middle := (low + high) / 2
		moved := residual(math.Exp2(middle))
		if distance(moved, base) >= far || slices.ContainsFunc(moved, func(v float64) bool { return math.IsInf(v, 0) }) {
			high = middle
		} else {
			low = middle
		}
	}
	if low == lowest || high == highest {
		return 0
	}
	return math.Exp2(high)
}

// FirstGuesses returns a problem's unknowns. One whose guess is zero, and so says nothing of its size, takes the least
// size at which it matters to some residual as much as the fields do.
func FirstGuesses(p *pde.Problem) []models.Unknown {
	unknowns := models.FirstGuesses(p)
	for i, u := range unknowns {
		if u.Value != 0 {
			continue
		}
		unknowns[i].Scale = 0
		fields, least := Fields(p, unknowns), math.Inf(1)
		for _, b := range slices.Concat(probes(p, unknowns)...) {
			base := b.at(fields)
			b.values.Unknowns = slices.Clone(b.values.Unknowns)
			if size := leastToMove(base, distance(base, nil), func(size float64) []float64 {
				b.values.Unknowns[i] = size
				return b.at(fields)
			}); size > 0 {
				least = min(least, size)
			}
		}
		if unknowns[i].Scale = u.Scale; expr.Finite(least) {
			unknowns[i].Scale = math.Exp2(math.Ceil(math.Log2(least))) // A power of two loses no digit.
		}
	}
	return unknowns
}

// Fields returns each field's level and size, from the problem alone.
func Fields(p *pde.Problem, unknowns []models.Unknown) []models.Output {
	all := slices.Concat(probes(p, unknowns)...)
	flat := levels(p, all, func(found []float64) float64 { return stat.Mean(found, nil) })
	largest := func(field int, sizes []models.Output) float64 {
		implied := make([]float64, len(all)+1)
		xla.Parallel(len(all), func(i int) { implied[i] = all[i].implies(field, sizes) })
		return slices.Max(implied)
	}
	out := slices.Clone(flat)
	for i := range out {
		out[i].Scale = largest(i, flat)
	}
	// A field with no data of its own, or none but rounding, takes its size from those that it must balance.
	const negligible, weaker = 1e-9, 1e-3
	// Their sizes may be too large, and an exponential would make that absurd. So they count as a square would at most.
	outweighed := func(field int) bool {
		weak := slices.Clone(out)
		for i := range weak {
			weak[i].Scale *= weaker
		}
		// It is no rounding if it counts in some equation, as it does in a thin layer.
		counts := slices.ContainsFunc(all, func(b probe) bool {
			size := b.implies(field, out)
			return b.isEquation() && size > 0 && negligible*size < out[field].Scale
		})
		return out[field].Scale == 0 || !counts && negligible*largest(field, weak) > weaker*weaker*out[field].Scale
	}
	for range len(out) - 1 {
		before := slices.Clone(out)
		for i := range out {
			if size := largest(i, out); negligible*size > out[i].Scale && outweighed(i) {
				out[i].Scale = size
			}
		}
		if slices.Equal(before, out) {
			break
		}
	}
	for i, o := range out {
		if o.Scale <= 1e-13*math.Abs(o.Shift) {
			out[i].Scale = math.Abs(o.Shift)
		}
		if out[i].Scale == 0 {
			out[i].Scale = 1
		}
	}
	return out
}

// distance returns the root mean square of a - b over the entries where it is finite. A nil b is zero.
func distance(a, b []float64) float64 {
	finite := make([]float64, 0, len(a))
	for i, v := range a {
		if b != nil {
			v -= b[i]
		}
		if expr.Finite(v) {
			finite = append(finite, v)
		}
	}
	return floats.Norm(finite, 2) / math.Sqrt(float64(max(len(finite), 1)))
}

// inCore leaves out the points far along infinite intervals, where a coefficient may be of any size, unless all are.
func inCore(d *geometry.Domain, points expr.Points) expr.Points {
	if !d.Infinite() || points.Len() == 0 {
		return points
	}
	if in := d.Core().Contains(points); slices.Contains(in, true) {
		return points.Keep(in)
	}
	return points
}

// spread returns at most n of the points, evenly by index.
func spread(points expr.Points, n int) expr.Points {
	if points.Len() <= n {
		return points
	}
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i * points.Len() / n
	}
	return points.Take(indices)
}
