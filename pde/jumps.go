package pde

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A symbolic derivative drops the spike that a jump should give, and the equation that is left has wrong solutions. So
// all that is differentiated is searched for jumps: on each surface where a formula switches, its two sides are compared.

// flux is something differentiated along axes: a scalar, or a vector under div, whose normal component alone matters.
type flux struct {
	source    source
	column    int
	axes      []int
	scalar    *Expr
	gradients []gradient
}

func (r *reader) mustBeContinuous(s *syntax, e *Expr, axes []int) {
	r.fluxes = append(r.fluxes, flux{source: r.source, column: s.column, axes: axes, scalar: e})
}

func (r *reader) checkJumps(unknowns []Unknown) {
	for _, f := range r.fluxes {
		if r.err != nil {
			return
		}
		components := r.components(f)
		switches := r.switches(components)
		for i, s := range switches {
			if r.exhausted() {
				break
			}
			if where := r.findJump(f, components, s, switches[max(0, i-5):min(len(switches), i+6)], unknowns); where != "" {
				r.note(f.source.errorAt(f.column, "what is differentiated here jumps %s, and a derivative would drop the jump and give a wrong answer; "+
					"use the flux form: add a field q to fields, and write for example \"q = k*u_x\" and \"q_x = 0\" in place of \"diff(k*u_x, x) = 0\"", where))
				return
			}
		}
		if r.exhausted() {
			r.note(f.source.errorAt(f.column, "the problem's expressions take more than %d steps to expand and search for jumps; give part of this one a field of its own", MaxSize))
		}
	}
}

// components returns a flux along each of its axes, with the steps in its tables written as ifs.
func (r *reader) components(f flux) []*Expr {
	components := make([]*Expr, len(f.axes))
	for k, axis := range f.axes {
		if components[k] = f.scalar; f.scalar == nil {
			components[k] = r.zero
			for _, g := range f.gradients {
				components[k] = Add(components[k], Mul(g.factor, r.along(g.potential, axis)))
			}
		}
	}
	return Replace(func(e *Expr) *Expr {
		switch {
		case !e.Has(OpCurve, opIntegral):
			return e
		case e.Op == opIntegral:
			return Number(0.618) // It smooths whatever is in it.
		case e.Op != OpCurve || len(e.Curve.steps) == 0:
			return nil
		}
		steps, out := e.Curve.steps, e
		for i := 0; i < len(steps); i += 1 + len(steps)/64 {
			out = Add(out, choose(less(e.Args[0], Number(steps[i].at), false), r.zero, Number(steps[i].height)))
		}
		return out
	}, components...)
}

// switches returns expressions on whose zeros the others might jump: the tests of ifs, and the factors of divisors and of
// the arguments of sign.
func (r *reader) switches(es []*Expr) []*Expr {
	var found []*Expr
	seen := map[digest]bool{}
	var factors func(*Expr)
	factors = func(e *Expr) {
		if seen[e.id] || !e.Has(OpCoordinate, OpField) {
			return
		}
		switch seen[e.id] = true; {
		case e.Op == OpMul:
			factors(e.Args[0])
			factors(e.Args[1])
		case e.Op == OpNeg, e.Op == OpDiv, e.Op == OpPow, e.Name == "sqrt", e.Name == "abs":
			factors(e.Args[0])
		case e.Name != "exp" && e.Name != "cosh":
			found = append(found, e)
		}
	}
	nodes := 0
	walk(func(e *Expr) {
		switch nodes++; {
		case e.Op == OpLess || e.Op == OpLessEqual:
			factors(Sub(e.Args[0], e.Args[1]))
		case e.Op == OpDiv:
			factors(e.Args[1])
		case e.Name == "sign", e.Op == OpPow && (e.Args[1].Op != OpNumber || e.Args[1].Value < 0):
			factors(e.Args[0])
		case e.Name == "tan" && e.ofCoordinates():
			factors(Call("cos", e.Args[0]))
		}
	}, es...)
	r.work += nodes / 8
	return found
}

// findJump says where a flux jumps on the surface s = 0, or returns "" if it does not.
func (r *reader) findJump(f flux, components []*Expr, s *Expr, neighbours []*Expr, unknowns []Unknown) string {
	d := r.domain
	if s.ofCoordinates() && !enclose(s)(d.box()).holdsZero() {
		return ""
	}
	all := []*Expr{s}
	for _, axis := range f.axes {
		all = append(all, r.along(s, axis))
	}
	if !slices.ContainsFunc(all[1:], func(e *Expr) bool { return !e.IsZero() }) {
		return ""
	}
	all, points, sizes := d.trial(append(all, components...), unknowns)
	surface, crossing, components := newLevel(all[0]), all[1:1+len(f.axes)], all[1+len(f.axes):]
	r.work += 100 + len(surface.program.steps)
	// A surface that depends on a field is reached by changing the field, since that can have any value anywhere.
	scale := func(i, axis int) float64 {
		if sizes[axis] == nil || s.Has(OpField) == (axis < len(d.Axes)) {
			return 0
		}
		return sizes[axis][i]
	}
	d.gather(points, neighbours)
	surface.project(points, scale)

	// Each side is seen from three distances. A jump is as large from the nearest as from the next, unlike a slope or a
	// pole, and the farthest gives the size of what jumps, against which rounding is nothing.
	var sides [3][2]Points
	for k, distance := range []float64{1e-8, 1e-6, 1e-2} {
		sides[k] = [2]Points{surface.shifted(points, -distance, scale), surface.shifted(points, distance, scale)}
	}
	before, after := surface.values(sides[0][0]), surface.values(sides[0][1])
	in, alsoIn := d.Contains(sides[1][0]), d.Contains(sides[1][1])
	crossed := make([]bool, points.Len())
	for i := range crossed {
		// Without a change of sign, zeros in several variables are a point or a line, like the centre of norm(x).
		crossed[i] = in[i] && alsoIn[i] && (before[i]*after[i] < 0 || len(surface.axes) == 1)
	}
	if !slices.Contains(crossed, true) {
		return ""
	}
	flows, normal := compile(components...), Evaluate(Values{Points: points}, crossing...)
	r.work += len(flows.steps)
	var gaps, fronts, magnitudes [3][]float64
	for k, pair := range sides {
		gaps[k], fronts[k], magnitudes[k] = make([]float64, len(crossed)), make([]float64, len(crossed)), make([]float64, len(crossed))
		a, b := flows.run(Values{Points: pair[0]}), flows.run(Values{Points: pair[1]})
		for c := range components {
			for i, weight := range normal[c] {
				if f.scalar != nil {
					weight = math.Abs(weight)
				}
				gaps[k][i] += weight * (b[c][i] - a[c][i])
				fronts[k][i] += weight * b[c][i]
				if size := math.Abs(weight) * (math.Abs(a[c][i]) + math.Abs(b[c][i])); finite(size) {
					magnitudes[k][i] += size
				}
			}
		}
	}
	for i, ok := range crossed {
		gap, drift := math.Abs(gaps[0][i]), max(math.Abs(gaps[1][i]-gaps[0][i]), math.Abs(fronts[1][i]-fronts[0][i]))
		if ok && gap > 10*drift && gap > 1e-9*max(magnitudes[0][i], magnitudes[2][i]) {
			if s.Has(OpField) {
				return "where " + (&Problem{Domain: d, Fields: r.scope.fields, Unknowns: unknowns}).Format(s) + " = 0"
			}
			return "at " + d.locate(points.at(i), axesOf(s))
		}
	}
	return ""
}

// trial turns the expressions' fields and unknowns into further coordinates, and returns points that give them arbitrary
// values of many sizes. It also returns the size of each coordinate at each point, or nil for one that must not move.
func (d *Domain) trial(es []*Expr, unknowns []Unknown) (_ []*Expr, points Points, sizes [][]float64) {
	const n = 256
	points = d.Sample(n, 1)
	if s := es[0]; s.ofCoordinates() && len(axesOf(s)) <= 3 {
		// Some points start beside the surface, in case it is hard to find from afar.
		bound, axes := enclose(s), axesOf(s)
		cells := cover(d.box(), axes, n/8, func(b box) bool { return bound(b).holdsZero() })
		for i, cell := range cells {
			for _, axis := range axes {
				points.X[axis][i] = cell[axis].at(0.4)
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
	es = Replace(func(e *Expr) *Expr {
		if e.Op != OpField && e.Op != OpUnknown && e.Op != OpNormal {
			return nil
		}
		column, size := make([]float64, n), magnitudes
		for i := range column {
			column[i] = magnitudes[i] * random.NormFloat64()
			if e.Op == OpUnknown { // Two unknowns with one first guess do not stay equal.
				start := unknowns[e.Index].Start
				column[i] = start + column[i]*1e-4*(math.Abs(start)+truth(start == 0, 0, 0))
			}
		}
		if e.Op != OpField {
			size = nil
		}
		points.X, sizes = append(points.X, column), append(sizes, size)
		return Coordinate(len(points.X) - 1)
	}, es...)
	return es, points, sizes
}

// gather moves the second half of the points to just beside some of the surfaces, picked at random. A small rectangular
// inclusion jumps only on the stretch of each side that lies between the others.
func (d *Domain) gather(points Points, surfaces []*Expr) {
	random := rand.New(rand.NewPCG(3, 4))
	half := points.Slice(points.Len()/2, points.Len())
	for _, s := range surfaces {
		if len(surfaces) == 1 || !s.ofCoordinates() || len(axesOf(s)) > 3 {
			continue
		}
		surface, moved := newLevel(s), Join(half)
		surface.project(moved, d.size)
		sides := [2]Points{surface.shifted(moved, -1e-5, d.size), surface.shifted(moved, 1e-5, d.size)}
		for i := range half.Len() {
			if side := random.IntN(4); side < 2 {
				for _, axis := range surface.axes {
					half.X[axis][i] = sides[side].X[axis][i]
				}
			}
		}
	}
}

// locate describes some of a point's coordinates, rounded to the domain's size.
func (d *Domain) locate(x []float64, axes []int) string {
	var parts []string
	for _, i := range axes {
		if axis := d.Axes[i]; math.Abs(x[i]) < tolerance*(axis.High-axis.Low) {
			x[i] = 0
		}
		parts = append(parts, d.Axes[i].equals(x[i], 6))
	}
	return strings.Join(parts, ", ")
}
