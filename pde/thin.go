package pde

import (
	"math"
	"slices"
)

// Thin is a box around a feature of a term's own coefficients, forcing or data that ordinary sampling would miss.
type Thin struct {
	Term      string
	Low, High []float64 // By axis.
}

const (
	thinShare = 0.02 // A feature is thin if it fills less than this share of the box.
	thinBoxes = 64   // The most that Thin returns for a term.
)

// Thin finds the features that are too narrow for ordinary sampling: peaks, layers and inclusions that vary along up to
// three axes. A smooth problem has none.
func (p *Problem) Thin() []Thin {
	var found []Thin
	for i := range p.Terms {
		t := &p.Terms[i]
		if t.Kind == Data || t.Integral {
			continue
		}
		var boxes []box
		for _, piece := range p.piecesOf(t) {
			if piece.dimension > 0 {
				boxes = append(boxes, piece.thin(p.atStart(piece.substitute(t.Residuals)))...)
			}
		}
		boxes = merge(boxes, p.Domain.box())
		for _, b := range boxes[:min(len(boxes), thinBoxes)] {
			thin := Thin{Term: t.Name}
			for _, s := range b {
				thin.Low, thin.High = append(thin.Low, s.low), append(thin.High, s.high)
			}
			if p.SampleThin(thin, 1, 0).Len() > 0 {
				found = append(found, thin)
			}
		}
	}
	return found
}

// SampleThin returns n points of a feature's term that lie in its box, or none if the term has none there.
func (p *Problem) SampleThin(thin Thin, n int, seed uint64) Points {
	d := p.Domain
	var limits []limit
	for axis, a := range d.Axes {
		if low, high := thin.Low[axis], thin.High[axis]; low < high && (low > a.Low || high < a.High) {
			limits = append(limits, limit{level: newLevel(Sub(Number(low), Coordinate(axis)))}, limit{level: newLevel(Sub(Coordinate(axis), Number(high)))})
		}
	}
	var parts []*piece
	if i := slices.IndexFunc(p.Terms, func(t Term) bool { return t.Name == thin.Term }); i >= 0 {
		for _, whole := range p.piecesOf(&p.Terms[i]) {
			part := &piece{domain: d, fixed: whole.fixed, sphere: whole.sphere, surfaces: whole.surfaces, equations: whole.equations, limits: slices.Concat(whole.limits, limits)}
			meets := true
			for axis, s := range whole.box {
				meets = meets && s.low <= thin.High[axis] && s.high >= thin.Low[axis]
			}
			if meets && part.prepare(patience) && part.dimension > 0 {
				parts = append(parts, part)
			}
		}
	}
	return d.sample(parts, n, seed, nil)
}

// atStart gives the unknowns their first guesses. One of 0 is left, since it would wipe out what it multiplies.
func (p *Problem) atStart(es []*Expr) []*Expr {
	return Replace(func(e *Expr) *Expr {
		if e.Op == OpUnknown && p.Unknowns[e.Index].Start != 0 {
			return Number(p.Unknowns[e.Index].Start)
		}
		return nil
	}, es...)
}

// thin returns boxes around the narrow features that expressions have on the piece.
func (p *piece) thin(es []*Expr) []box {
	var boxes []box
	seen := map[digest]bool{}
	for _, core := range p.cores(es) {
		axes := p.constrained(core)
		if id := sum(core).id; !seen[id] && len(axes) > 0 && len(axes) <= 3 && len(seen) < 256 {
			seen[id] = true
			fresh := p.around(core, axes)
			boxes = slices.Concat(p.crossings(boxes, fresh), boxes, fresh)
		}
	}
	return boxes
}

// crossings returns where boxes meet in something far smaller than either, as the factors of exp(-x^2/w)*exp(-y^2/w) do.
func (p *piece) crossings(these, those []box) []box {
	var found []box
	for _, a := range these {
		for _, b := range those {
			both, meet := slices.Clone(a), true
			for axis := range both {
				both[axis] = span{max(a[axis].low, b[axis].low), min(a[axis].high, b[axis].high)}
				meet = meet && (both[axis].width() > 0 || p.box[axis].width() == 0)
			}
			if meet && both.share(p.box) < thinShare*min(a.share(p.box), b.share(p.box)) && len(these)+len(found) < thinBoxes {
				found = append(found, both)
			}
		}
	}
	return found
}

// cores returns the sets in which parts of the expressions do something other than what they do elsewhere. Each is a list
// of expressions that are at most zero on it.
func (p *piece) cores(es []*Expr) [][]*Expr {
	var cores [][]*Expr
	within := func(a *Expr, reach float64) {
		cores = append(cores, []*Expr{Sub(Call("abs", a), Number(reach))})
	}
	var steps []*Expr
	walk(func(e *Expr) {
		if e.Op == OpIf {
			cores = append(cores, cases(e, nil)...)
		}
		if len(e.Args) == 0 {
			return
		}
		a := e.Args[0]
		if e.Op == OpDiv {
			a = e.Args[1]
		}
		if !a.ofCoordinates() || len(axesOf(a)) == 0 || len(axesOf(a)) > 3 {
			return
		}
		switch {
		case e.Name == "exp":
			// A peak that is nowhere near its full height is not there.
			if top := -p.least(Neg(a)); top > -30 {
				cores = append(cores, []*Expr{Sub(Number(top-9), a)})
			}
		case slices.Contains([]string{"sech", "cosh", "tanh", "erf", "atan"}, e.Name):
			within(a, 5)
		case e.Op == OpDiv, e.Op == OpPow && e.Args[1].Op == OpNumber && e.Args[1].Value < 0:
			// A true pole has no width, and more points would not resolve it.
			if bottom := p.least(Call("abs", a)); bottom > 0 {
				within(a, 100*bottom)
			}
		}
	}, es...)
	for _, k := range kinks(es...) {
		cores = append(cores, []*Expr{k}, []*Expr{Neg(k)})
		// Two steps close together make a pulse.
		for _, other := range steps[max(0, len(steps)-8):] {
			if axes := axesOf(k); len(axes) == 1 && slices.Equal(axes, axesOf(other)) {
				cores = append(cores, []*Expr{k, other}, []*Expr{k, Neg(other)}, []*Expr{Neg(k), other}, []*Expr{Neg(k), Neg(other)})
			}
		}
		steps = append(steps, k)
	}
	return cores
}

// cases returns the set on which each branch of nested ifs is taken.
func cases(e *Expr, given []*Expr) [][]*Expr {
	if e.Op != OpIf || !e.Args[0].ofCoordinates() || len(given) == 6 {
		return [][]*Expr{given}
	}
	test := Sub(e.Args[0].Args[0], e.Args[0].Args[1])
	return append(cases(e.Args[1], append(slices.Clone(given), test)), cases(e.Args[2], append(slices.Clone(given), Neg(test)))...)
}

// least returns a lower bound on an expression over the piece's box, by halving the most promising cell again and again.
func (p *piece) least(e *Expr) float64 {
	bound, axes := enclose(e), axesOf(e)
	type cell struct {
		box
		low   float64
		depth int
	}
	cells := []cell{{p.box, bound(p.box).low, 0}} // With the lowest last.
	for step := 0; step < 400 && cells[len(cells)-1].depth < 36*len(axes); step++ {
		best := cells[len(cells)-1]
		cells = cells[:len(cells)-1]
		axis := axes[best.depth%len(axes)]
		s := best.box[axis]
		for _, half := range []span{{s.low, s.at(0.5)}, {s.at(0.5), s.high}} {
			c := cell{box: slices.Clone(best.box), depth: best.depth + 1}
			c.box[axis] = half
			if c.low = bound(c.box).low; math.IsNaN(c.low) {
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
func (p *piece) around(core []*Expr, axes []int) []box {
	possible := feasible(p.box, slices.Concat(core, p.constraints(p.domain.near(p.box)))...)
	tight := shrink(p.box, axes, possible)
	if !possible(p.box) || slices.ContainsFunc(axes, func(axis int) bool { return tight[axis].width() < 10*tolerance*p.box[axis].width() }) {
		return nil // It is only an edge, such as x <= 0 of [0, 1].
	}
	cells := cover(tight, axes, 64<<(2*len(axes)), possible)
	if len(cells) == 0 || float64(len(cells))*cells[0].share(p.box) > thinShare || p.crowded(core) || !solid(core, cells) {
		return nil
	}
	cells = merge(cover(tight, axes, 4<<len(axes), possible), p.box)
	for _, b := range cells {
		for _, axis := range axes {
			s := b[axis]
			b[axis] = span{max(s.at(-0.25), p.box[axis].low), min(s.at(1.25), p.box[axis].high)}
		}
	}
	return cells
}

// crowded reports whether ordinary points of the piece fall in a core often enough. On a curved surface they may, however
// little of the box the core fills.
func (p *piece) crowded(core []*Expr) bool {
	return float64(count(core, p.probes)) > 2*thinShare*float64(p.probes.Len())
}

// solid reports whether a core has an interior, unlike the line on which two cases of an if meet.
func solid(core []*Expr, cells []box) bool {
	centres := Points{X: zeros(len(cells[0]), len(cells))}
	for i, cell := range cells {
		for axis, s := range cell {
			centres.X[axis][i] = s.at(math.Mod(0.3+0.618*float64(i*(axis+1)), 1))
		}
	}
	return count(core, centres) > 0
}

// count returns the number of points at which all the expressions are negative.
func count(es []*Expr, p Points) (n int) {
	values := Evaluate(Values{Points: p}, es...)
	for i := range p.Len() {
		if !slices.ContainsFunc(values, func(v []float64) bool { return v[i] >= 0 || math.IsNaN(v[i]) }) {
			n++
		}
	}
	return n
}

// share returns the part of a whole that a box fills, along the axes on which it has any width.
func (b box) share(whole box) float64 {
	share := 1.0
	for axis, s := range b {
		if s.width() > 0 {
			share *= s.width() / whole[axis].width()
		}
	}
	return share
}

// merge joins boxes wherever the box around two is little larger than they are.
func merge(boxes []box, whole box) []box {
	var merged []box
	for _, b := range boxes {
		for i := 0; i < len(merged); i++ {
			hull := slices.Clone(b)
			for axis := range hull {
				hull[axis] = b[axis].hull(merged[i][axis])
			}
			small, large := min(b.share(whole), merged[i].share(whole)), max(b.share(whole), merged[i].share(whole))
			// A narrow feature within a much wider one keeps a box of its own.
			if hull.share(whole) <= 1.3*(small+large) && large < 40*small {
				b, merged, i = hull, slices.Delete(merged, i, i+1), -1
			}
		}
		merged = append(merged, b)
	}
	return merged
}
