package pde

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// All that is differentiated is searched for jumps: on each surface where a formula switches, its two sides are compared.

// flux is something differentiated along axes: a scalar, or a vector under div, whose normal component alone matters.
type flux struct {
	source    source
	column    int
	axes      []int
	scalar    *expr.Expr
	gradients []gradient
}

// checkJumps refuses a derivative of a jump, unless that is a jump of a flux at a known place.
func (r *reader) checkJumps(unknowns []Unknown) {
	for _, f := range r.fluxes {
		if r.err != nil {
			return
		}
		refuse := func(format string, args ...any) { r.note(f.source.errorAt(f.column, format, args...)) }
		components := withSteps(r.components(f))
		tests := r.switches(expr.Kinks(components...), true) // Boxes have their faces on these.
		followed := func(s *expr.Expr) bool {
			return slices.ContainsFunc(tests, func(test *expr.Expr) bool { return test.ID() == s.ID() })
		}
		if where := r.jump(f, unknowns, movesWithUnknown); where != "" {
			refuse("what is differentiated here jumps %s, and %s", where, noFittedJump)
		} else if where := r.jump(f, unknowns, func(s *expr.Expr) bool { return !s.OfCoordinates() }); where != "" {
			refuse("what is differentiated here jumps %s, and that place is itself to be found. Smooth the jump over a small width w: "+
				"write a + (b - a)*(1 + tanh((u - c)/w))/2 for if(u < c, a, b)", where)
		} else if where := r.jump(f, unknowns, func(s *expr.Expr) bool { return s.OfCoordinates() && !followed(s) }); where != "" {
			refuse("what is differentiated here jumps %s; write the jump with if(...)", where)
		} else if where := r.jump(f, unknowns, followed); where != "" && !expr.Sum(components).Has(expr.OpField) {
			refuse("what is differentiated here jumps %s, so its derivative is a spike; put it in the flux, "+
				`as in "diff(k*u_x, x)" for a coefficient, or "diff(u_x + if(x < 0, 0, 1), x)" for a source at one place`, where)
		} else if where != "" {
			r.jumped = true
		}
		if r.Exhausted() {
			refuse("the problem's expressions take more than %d steps to expand and search for jumps; give part of this one a field of its own", MaxSize)
		}
	}
}

// jump says where a flux jumps on one of the surfaces that are wanted, or returns "" if it does not.
func (r *reader) jump(f flux, unknowns []Unknown, wanted func(surface *expr.Expr) bool) string {
	components := withSteps(r.components(f))
	switches := r.switches(components, false)
	for i, s := range switches {
		if r.Exhausted() || !wanted(s) {
			continue
		}
		if where := r.findJump(f, components, s, switches[max(0, i-5):min(len(switches), i+6)], unknowns); where != "" {
			return where
		}
	}
	return ""
}

// components returns a flux along each of its axes.
func (r *reader) components(f flux) []*expr.Expr {
	components := make([]*expr.Expr, len(f.axes))
	for k, axis := range f.axes {
		if components[k] = f.scalar; f.scalar == nil {
			components[k] = r.zero
			for _, g := range f.gradients {
				components[k] = expr.Add(components[k], expr.Mul(g.factor, r.Along(g.potential, axis)))
			}
		}
	}
	return components
}

// withSteps returns expressions with the steps in their tables written as ifs.
func withSteps(es []*expr.Expr) []*expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case !e.Has(expr.OpCurve, expr.OpIntegral):
			return e
		case e.Op == expr.OpIntegral:
			return expr.Number(0.618) // It smooths whatever is in it.
		case e.Op != expr.OpCurve || len(e.Curve.Steps) == 0:
			return nil
		}
		steps, out := e.Curve.Steps, e
		for i := 0; i < len(steps); i += 1 + len(steps)/64 {
			out = expr.Add(out, expr.If(expr.Less(e.Args[0], expr.Number(steps[i].At), false), expr.Number(0), expr.Number(steps[i].Height)))
		}
		return out
	}, es...)
}

// switches returns expressions on whose zeros the others might jump: the tests of ifs, and the factors of divisors and of
// the arguments of sign. Of tests it returns just their own factors.
func (r *reader) switches(es []*expr.Expr, tests bool) []*expr.Expr {
	var found []*expr.Expr
	seen := map[expr.ID]bool{}
	var factors func(*expr.Expr)
	factors = func(e *expr.Expr) {
		if seen[e.ID()] || !e.Has(expr.OpCoordinate, expr.OpField) {
			return
		}
		switch seen[e.ID()] = true; {
		case e.Op == expr.OpMul:
			factors(e.Args[0])
			factors(e.Args[1])
		case e.Op == expr.OpNeg, e.Op == expr.OpDiv, e.Op == expr.OpPow, e.Name == "sqrt", e.Name == "abs":
			factors(e.Args[0])
		case e.Name != "exp" && e.Name != "cosh":
			found = append(found, e)
		}
	}
	if tests {
		for _, e := range es {
			factors(e)
		}
		return found
	}
	nodes := 0
	expr.Walk(func(e *expr.Expr) {
		switch nodes++; {
		case e.Op == expr.OpLess || e.Op == expr.OpLessEqual:
			factors(expr.Sub(e.Args[0], e.Args[1]))
		case e.Op == expr.OpDiv:
			factors(e.Args[1])
		case e.Name == "sign", e.Name == "atan2", e.Op == expr.OpPow && (e.Args[1].Op != expr.OpNumber || e.Args[1].Value < 0):
			factors(e.Args[0])
		case e.Name == "tan" && e.OfCoordinates():
			factors(expr.Call("cos", e.Args[0]))
		}
	}, es...)
	r.Work += nodes / 8
	return found
}

// findJump says where a flux jumps on the surface s = 0, or returns "" if it does not.
func (r *reader) findJump(f flux, components []*expr.Expr, s *expr.Expr, neighbours []*expr.Expr, unknowns []Unknown) string {
	d := r.domain
	if s.OfCoordinates() && !expr.Enclose(s)(d.Box()).HoldsZero() {
		return ""
	}
	all := []*expr.Expr{s}
	for _, axis := range f.axes {
		all = append(all, r.Along(s, axis))
	}
	if !slices.ContainsFunc(all[1:], func(e *expr.Expr) bool { return !e.IsZero() }) {
		return ""
	}
	all, points, sizes := trial(d, append(all, components...), unknowns)
	surface, crossing, components := geometry.NewLevel(all[0]), all[1:1+len(f.axes)], all[1+len(f.axes):]
	r.Work += 100 + surface.Len()
	// A surface that depends on a field is reached by changing the field, since that can have any value anywhere.
	scale := func(i, axis int) float64 {
		if sizes[axis] == nil || s.Has(expr.OpField) == (axis < len(d.Axes)) {
			return 0
		}
		return sizes[axis][i]
	}
	d.Gather(points, neighbours)
	surface.Project(points, scale)

	// Each side is seen from three distances. A jump is as large from the nearest as from the next, unlike a slope or a
	// pole, and the farthest gives the size of what jumps, against which rounding is nothing.
	var sides [3][2]expr.Points
	for k, distance := range []float64{1e-8, 1e-6, 1e-2} {
		sides[k] = [2]expr.Points{surface.Shifted(points, -distance, scale), surface.Shifted(points, distance, scale)}
	}
	before, after := surface.Values(sides[0][0]), surface.Values(sides[0][1])
	in, alsoIn := d.Contains(sides[1][0]), d.Contains(sides[1][1])
	crossed := make([]bool, points.Len())
	for i := range crossed {
		// Without a change of sign, zeros in several variables are a point or a line, like the centre of norm(x).
		crossed[i] = in[i] && alsoIn[i] && (before[i]*after[i] < 0 || len(surface.Axes) == 1)
	}
	if !slices.Contains(crossed, true) {
		return ""
	}
	flows, normal := expr.Compile(components...), expr.Evaluate(expr.Values{Points: points}, crossing...)
	r.Work += flows.Len()
	var gaps, fronts, magnitudes [3][]float64
	for k, pair := range sides {
		gaps[k], fronts[k], magnitudes[k] = make([]float64, len(crossed)), make([]float64, len(crossed)), make([]float64, len(crossed))
		a, b := flows.Run(expr.Values{Points: pair[0]}), flows.Run(expr.Values{Points: pair[1]})
		for c := range components {
			for i, weight := range normal[c] {
				if f.scalar != nil {
					weight = math.Abs(weight)
				}
				gaps[k][i] += weight * (b[c][i] - a[c][i])
				fronts[k][i] += weight * b[c][i]
				if size := math.Abs(weight) * (math.Abs(a[c][i]) + math.Abs(b[c][i])); expr.Finite(size) {
					magnitudes[k][i] += size
				}
			}
		}
	}
	for i, ok := range crossed {
		gap, drift := math.Abs(gaps[0][i]), max(math.Abs(gaps[1][i]-gaps[0][i]), math.Abs(fronts[1][i]-fronts[0][i]))
		if ok && gap > 10*drift && gap > 1e-9*max(magnitudes[0][i], magnitudes[2][i]) {
			if s.Has(expr.OpField) {
				return "where " + (&Problem{Domain: d, Fields: r.scope.fields, Unknowns: unknowns}).Format(s) + " = 0"
			}
			return "at " + d.Locate(points.At(i), expr.AxesOf(s))
		}
	}
	return ""
}

// trial turns the expressions' fields and unknowns into further coordinates, and returns points that give them arbitrary
// values of many sizes. It also returns the size of each coordinate at each point, or nil for one that must not move.
func trial(d *geometry.Domain, es []*expr.Expr, unknowns []Unknown) (_ []*expr.Expr, points expr.Points, sizes [][]float64) {
	const n = 256
	points = d.Sample(n, 1)
	if s := es[0]; s.OfCoordinates() && len(expr.AxesOf(s)) <= 3 {
		// Some points start beside the surface, in case it is hard to find from afar.
		bound, axes := expr.Enclose(s), expr.AxesOf(s)
		cells := expr.Cover(d.Box(), axes, n/8, func(b expr.Box) bool { return bound(b).HoldsZero() })
		for i, cell := range cells {
			for _, axis := range axes {
				points.X[axis][i] = cell[axis].At(0.4)
			}
		}
	}
	for _, axis := range d.Axes {
		sizes = append(sizes, slices.Repeat([]float64{axis.High - axis.Low}, n))
	}
	random := rand.New(rand.NewPCG(1, 2))
	magnitudes := make([]float64, n)
	for i := range magnitudes {
		magnitudes[i] = math.Pow(10, 10*random.Float64()-6)
	}
	es = expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField && e.Op != expr.OpUnknown && e.Op != expr.OpNormal {
			return nil
		}
		column, size := make([]float64, n), magnitudes
		for i := range column {
			column[i] = magnitudes[i] * random.NormFloat64()
			if e.Op == expr.OpUnknown { // Two unknowns with one first guess do not stay equal.
				start := unknowns[e.Index].Start
				column[i] = start + column[i]*1e-4*cmp.Or(math.Abs(start), 1)
			}
		}
		if e.Op != expr.OpField {
			size = nil
		}
		points.X, sizes = append(points.X, column), append(sizes, size)
		return expr.Coordinate(len(points.X) - 1)
	}, es...)
	return es, points, sizes
}
