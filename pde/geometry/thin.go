package geometry

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// MaxThin is the most boxes that are worth sampling for one term.
const MaxThin = 64

// Thin returns boxes around the narrow features that expressions have on the piece: those that fill less than a
// share of its box. Those that shapes bound may be left out.
func (p *Piece) Thin(es []*expr.Expr, thinShare float64, shapes bool) []expr.Box {
	var boxes []expr.Box
	seen := map[expr.ID]bool{}
	for _, core := range p.cores(es) {
		axes := p.constrained(core)
		if id := expr.Sum(core).ID(); !seen[id] && len(axes) > 0 && len(axes) <= 3 && len(seen) < 256 && (shapes || len(expr.Shapes(core...)) == 0) {
			seen[id] = true
			fresh := p.around(core, axes, thinShare)
			boxes = slices.Concat(p.crossings(boxes, fresh, thinShare), boxes, fresh)
		}
	}
	return boxes
}

// crossings returns where boxes meet in something far smaller than either, as the factors of exp(-x^2/w)*exp(-y^2/w) do.
func (p *Piece) crossings(these, those []expr.Box, thinShare float64) []expr.Box {
	var found []expr.Box
	for _, a := range these {
		for _, b := range those {
			both, meet := slices.Clone(a), true
			for axis := range both {
				both[axis] = expr.Span{Low: max(a[axis].Low, b[axis].Low), High: min(a[axis].High, b[axis].High)}
				meet = meet && (both[axis].Width() > 0 || p.box[axis].Width() == 0)
			}
			if meet && both.Share(p.box) < thinShare*min(a.Share(p.box), b.Share(p.box)) && len(these)+len(found) < MaxThin {
				found = append(found, both)
			}
		}
	}
	return found
}

// cores returns the sets in which parts of the expressions do something other than what they do elsewhere. Each is a list
// of expressions that are at most zero on it.
func (p *Piece) cores(es []*expr.Expr) [][]*expr.Expr {
	var cores [][]*expr.Expr
	within := func(a *expr.Expr, reach float64) {
		cores = append(cores, []*expr.Expr{expr.Sub(expr.Call("abs", a), expr.Number(reach))})
	}
	var steps []*expr.Expr
	expr.Walk(func(e *expr.Expr) {
		if e.Op == expr.OpIf {
			cores = append(cores, cases(e, nil)...)
		}
		if len(e.Args) == 0 {
			return
		}
		a := e.Args[0]
		if e.Op == expr.OpDiv {
			a = e.Args[1]
		}
		if !a.OfCoordinates() || len(expr.AxesOf(a)) == 0 || len(expr.AxesOf(a)) > 3 {
			return
		}
		switch {
		case e.Name == "exp":
			// A peak that is nowhere near its full height is not there.
			if top := -p.least(expr.Neg(a)); top > -30 {
				cores = append(cores, []*expr.Expr{expr.Sub(expr.Number(top-9), a)})
			}
		case slices.Contains([]string{"sech", "cosh", "tanh", "erf", "atan"}, e.Name):
			within(a, 5)
		case e.Op == expr.OpDiv, e.Op == expr.OpPow && e.Args[1].Op == expr.OpNumber && e.Args[1].Value < 0:
			// A true pole has no width, and more points would not resolve it.
			if bottom := p.least(expr.Call("abs", a)); bottom > 0 {
				within(a, 100*bottom)
			}
		}
	}, es...)
	for _, k := range expr.Kinks(es...) {
		cores = append(cores, []*expr.Expr{k}, []*expr.Expr{expr.Neg(k)})
		// Two steps close together make a pulse.
		for _, other := range steps[max(0, len(steps)-8):] {
			if axes := expr.AxesOf(k); len(axes) == 1 && slices.Equal(axes, expr.AxesOf(other)) {
				cores = append(cores, []*expr.Expr{k, other}, []*expr.Expr{k, expr.Neg(other)}, []*expr.Expr{expr.Neg(k), other}, []*expr.Expr{expr.Neg(k), expr.Neg(other)})
			}
		}
		steps = append(steps, k)
	}
	return cores
}

// cases returns the set on which each branch of nested ifs is taken.
func cases(e *expr.Expr, given []*expr.Expr) [][]*expr.Expr {
	if e.Op != expr.OpIf || !e.Args[0].OfCoordinates() || len(given) == 6 {
		return [][]*expr.Expr{given}
	}
	test := expr.Sub(e.Args[0].Args[0], e.Args[0].Args[1])
	return append(cases(e.Args[1], append(slices.Clone(given), test)), cases(e.Args[2], append(slices.Clone(given), expr.Neg(test)))...)
}

// least returns a lower bound on an expression over the piece's box, by halving the most promising cell again and again.
func (p *Piece) least(e *expr.Expr) float64 {
	bound, axes := expr.Enclose(e), expr.AxesOf(e)
	type cell struct {
		expr.Box
		low   float64
		depth int
	}
	cells := []cell{{p.box, bound(p.box).Low, 0}} // With the lowest last.
	for step := 0; step < 400 && cells[len(cells)-1].depth < 36*len(axes); step++ {
		best := cells[len(cells)-1]
		cells = cells[:len(cells)-1]
		axis := axes[best.depth%len(axes)]
		s := best.Box[axis]
		for _, half := range []expr.Span{{Low: s.Low, High: s.At(0.5)}, {Low: s.At(0.5), High: s.High}} {
			c := cell{Box: slices.Clone(best.Box), depth: best.depth + 1}
			c.Box[axis] = half
			if c.low = bound(c.Box).Low; math.IsNaN(c.low) {
				c.low = math.Inf(1)
			}
			at := len(cells)
			for at > 0 && cells[at-1].low < c.low {
				at--
			}
			cells = slices.Insert(cells, at, c)
		}
	}
	return cells[len(cells)-1].low
}

// around returns boxes that hold a core with some room to spare, if it is thin.
func (p *Piece) around(core []*expr.Expr, axes []int, thinShare float64) []expr.Box {
	possible := expr.Feasible(p.box, slices.Concat(core, p.constraints(p.domain.near(p.box)))...)
	tight := expr.Shrink(p.box, axes, possible)
	if !possible(p.box) || slices.ContainsFunc(axes, func(axis int) bool { return tight[axis].Width() < 10*Tolerance*p.box[axis].Width() }) {
		return nil // It is only an edge, such as x <= 0 of [0, 1].
	}
	cells := expr.Cover(tight, axes, 64<<(2*len(axes)), possible)
	if len(cells) == 0 || float64(len(cells))*cells[0].Share(p.box) > thinShare || p.crowded(core, thinShare) || !solid(core, cells) {
		return nil
	}
	cells = MergeBoxes(expr.Cover(tight, axes, 4<<len(axes), possible), p.box)
	for _, b := range cells {
		for _, axis := range axes {
			s := b[axis]
			b[axis] = expr.Span{Low: max(s.At(-0.25), p.box[axis].Low), High: min(s.At(1.25), p.box[axis].High)}
		}
	}
	return cells
}

// crowded reports whether ordinary points of the piece fall in a core often enough. On a curved surface they may, however
// little of the box the core fills.
func (p *Piece) crowded(core []*expr.Expr, thinShare float64) bool {
	return float64(count(core, p.Probes)) > 2*thinShare*float64(p.Probes.Len())
}

// solid reports whether a core has an interior, unlike the line on which two cases of an if meet.
func solid(core []*expr.Expr, cells []expr.Box) bool {
	centres := expr.Points{X: expr.Zeros(len(cells[0]), len(cells))}
	for i, cell := range cells {
		for axis, s := range cell {
			centres.X[axis][i] = s.At(math.Mod(0.3+0.618*float64(i*(axis+1)), 1))
		}
	}
	return count(core, centres) > 0
}

// count returns the number of points at which all the expressions are negative.
func count(es []*expr.Expr, p expr.Points) (n int) {
	values := expr.Evaluate(expr.Values{Points: p}, es...)
	for i := range p.Len() {
		if !slices.ContainsFunc(values, func(v []float64) bool { return v[i] >= 0 || math.IsNaN(v[i]) }) {
			n++
		}
	}
	return n
}

// MergeBoxes joins boxes wherever the box around two is little larger than they are.
func MergeBoxes(boxes []expr.Box, whole expr.Box) []expr.Box {
	var merged []expr.Box
	for _, b := range boxes {
		for i := 0; i < len(merged); i++ {
			hull := slices.Clone(b)
			for axis := range hull {
				hull[axis] = b[axis].Hull(merged[i][axis])
			}
			small, large := min(b.Share(whole), merged[i].Share(whole)), max(b.Share(whole), merged[i].Share(whole))
			// A narrow feature within a much wider one keeps a box of its own.
			if hull.Share(whole) <= 1.3*(small+large) && large < 40*small {
				b, merged, i = hull, slices.Delete(merged, i, i+1), -1
			}
		}
		merged = append(merged, b)
	}
	return merged
}
