package mesh

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

const (
	// maxAspect limits how slender a cut may leave a box, where the feature that calls for it fills only part of its length.
	maxAspect = 4
	// maxCrossing is how many curved surfaces a box may have, since corners are sought between each pair.
	maxCrossing = 6
	// A surface that is no graph on boxes of leastGraph of the domain has a cusp or a tip there, which no halving mends,
	// unless it is a speck.
	leastGraph = 1e-5
	// A switch that is no graph on more than maxTips such boxes only touches zero along a line, as the argument of
	// sqrt(abs(…)) may, and switches nothing.
	maxTips = 100
	// A feature that fills less than ThinShare of the domain could lie unseen between the points of one box.
	ThinShare = 0.12
	// MaxBoxes limits the first tiling.
	MaxBoxes = 50_000
)

// tiler makes the first boxes.
type tiler struct {
	*Geometry
	all   levels
	thin  []expr.Box
	boxes []expr.Box
	tips  map[*level]int
	again bool // A switch has just reached maxTips, so the boxes so far are of no use.

	detail float64 // The share of the domain below which no box is cut for a shape's sake.
	most   int     // Boxes.
}

// plane is where a box should have a face, and the test of whether the reason for that lies in a part of the box.
type plane struct {
	axis int
	at   float64
	in   func(part expr.Box) bool
}

// Tile returns the fewest boxes that have their faces on all flat walls, corners and switches, and in each of which
// the curved ones are simple. Some may prove to hold nothing of the domain.
func (g *Geometry) Tile() ([]expr.Box, error) {
	boxes, err := g.tiles()
	return slices.Clone(boxes), err
}

func (g *Geometry) tile() ([]expr.Box, error) {
	t := &tiler{Geometry: g, all: levels{}, tips: map[*level]int{}, again: true}
	for _, thin := range g.problem.Thinner(ThinShare) {
		b := make(expr.Box, len(g.whole))
		for axis := range b {
			b[axis] = expr.Span{Low: thin.Low[axis], High: thin.High[axis]}
		}
		t.thin = append(t.thin, b)
	}
	features := slices.Concat(g.switches, conditionFeatures(g.problem), tailFeatures(g.problem.Domain))
	for _, wall := range g.walls {
		features = append(features, feature{zero: wall})
	}
	for axis, s := range g.whole {
		x := expr.Coordinate(axis)
		features = append(features, feature{zero: expr.Sub(x, expr.Number(s.Low))}, feature{zero: expr.Sub(x, expr.Number(s.High))})
	}
	seams := g.seams
	for t.detail = []float64{1, leastGraph, 1.0 / 500}[len(g.whole)-1]; t.again; {
		t.boxes, t.again, t.most, g.seams = nil, false, MaxBoxes, slices.Clip(seams)
		if g.shaped && t.detail < 1 {
			t.most = []int{0, 4000, 1200}[len(g.whole)-1]
		}
		g.knownSheets.Clear()
		g.knownSeams.Clear()
		if t.tile(g.whole, features); len(t.boxes) > t.most && t.most < MaxBoxes {
			t.detail, t.again = max(3*t.detail, 1.0/500), true
		}
	}
	if len(t.boxes) > MaxBoxes {
		return nil, pde.Invalid("the walls, switches and narrow features of this problem need more than %d boxes: "+
			`simplify them, or use kind = "mlp" under [model]`, MaxBoxes)
	}
	return t.boxes, nil
}

func (t *tiler) tile(b expr.Box, features []feature) {
	if t.again || len(t.boxes) > t.most || t.outside(t.all, t.grown(b, -1)) {
		return
	}
	near := t.grown(b, 2)
	features = slices.DeleteFunc(slices.Clone(features), func(f feature) bool { return !t.matters(t.all, f, near) })
	axis, at, found := t.choose(b, features)
	if !found {
		t.boxes = append(t.boxes, b)
		return
	}
	below, above := Cut(b, axis, at)
	t.tile(below, features)
	t.tile(above, features)
}

// surface is a smooth part of a feature.
type surface struct {
	*level
	feature feature
}

// passes says that a surface is really part of its feature somewhere in a box.
func (t *tiler) passes(s surface, b expr.Box) bool {
	b = t.grown(b, 100)
	return t.matters(t.all, s.feature, b) && slices.Contains(t.all.branches(t.all.of(s.feature.zero), b, nil), s.level) && !t.outside(t.all, b)
}

// choose returns where to cut a box, if anywhere.
func (t *tiler) choose(b expr.Box, features []feature) (axis int, at float64, found bool) {
	var flat, curved, faceted []surface
	for _, f := range features {
		for _, l := range t.all.branches(t.all.of(f.zero), t.grown(b, 2), nil) {
			if l.solid != nil {
				faceted = append(faceted, surface{l, f})
			} else if l.flat() {
				flat = append(flat, surface{l, f})
			} else if t.tips[l] < maxTips {
				curved = append(curved, surface{l, f})
			}
		}
	}
	planes := append(t.flatPlanes(b, flat), t.creasePlanes(b, faceted, slices.Concat(flat, curved))...)
	if len(curved) <= maxCrossing {
		planes = append(planes, t.cornerPlanes(b, curved, flat)...)
	}
	if planes != nil {
		axis, at = t.bestPlane(b, planes)
		return axis, at, true
	}
	var axes []int
	crowded := len(curved) > maxCrossing || t.tangled(b, curved)
	for _, s := range curved {
		if !crowded && isGraph(s.heights(b)) {
			continue
		}
		for _, axis := range s.axes {
			if width := b[axis].Width(); width >= leastGraph*t.whole[axis].Width() || width >= 2*t.LeastWidth(axis) && t.speck(s, b) {
				axes = append(axes, axis)
			}
		}
		if len(axes) == 0 && !crowded && !slices.Contains(t.walls, s.feature.zero) {
			t.tips[s.level]++
			t.again = t.again || t.tips[s.level] == maxTips
		}
	}
	if len(axes) == 0 && faceted != nil {
		axes = t.facetedAxes(b)
	}
	if axes = append(axes, t.thinAxes(b)...); len(axes) == 0 {
		return 0, 0, false
	}
	axis = t.longest(b, axes)
	return axis, b[axis].At(0.5), true
}

// speck says that a surface closes on itself near a box, as a pinhole does and a cusp does not.
func (t *tiler) speck(s surface, b expr.Box) bool {
	for _, axis := range s.axes {
		reach := 4 * leastGraph * t.whole[axis].Width()
		b = with(b, axis, b[axis].Low-reach, b[axis].High+reach)
	}
	return !slices.ContainsFunc(s.axes, func(axis int) bool {
		return s.bound(with(b, axis, b[axis].Low, b[axis].Low)).HoldsZero() || s.bound(with(b, axis, b[axis].High, b[axis].High)).HoldsZero()
	})
}

// tangled says that no one axis serves a box's rule for all of its surfaces. The rule could then miss a part of the box.
func (t *tiler) tangled(b expr.Box, curved []surface) bool {
	var ls []*level
	for _, s := range curved {
		ls = append(ls, s.level)
	}
	return len(ls) > 1 && slices.Max(commonHeights(ls, t.grown(b, -100))) == 0
}

// thinAxes returns those along which a box is too wide to see a narrow feature in it or beside it.
func (t *tiler) thinAxes(b expr.Box) (axes []int) {
	reach := slices.Clone(b)
	for axis, s := range b {
		reach[axis] = expr.Span{Low: s.At(-0.05), High: s.At(1.05)}
	}
	for _, thin := range t.thin {
		for axis, s := range thin {
			if reach.Meets(thin) && s.Width() > 0 && b[axis].Width() > max(2*s.Width(), t.LeastWidth(axis)) {
				axes = append(axes, axis)
			}
		}
	}
	return axes
}

// LeastWidth returns that of the smallest box along an axis. In a smaller one, places could not be told apart.
func (g *Geometry) LeastWidth(axis int) float64 {
	return max(1e-8*g.whole[axis].Width(), 1e3*g.slack(make(expr.Box, len(g.whole)), axis))
}

// length returns a distance along an axis in a unit that all of space shares.
func (t *tiler) length(axis int, distance float64) float64 {
	unit, axes := 0.0, t.problem.Domain.Axes
	for other, a := range axes {
		if other == axis || a.Role == geometry.Space && axes[axis].Role == geometry.Space {
			unit = max(unit, a.High-a.Low)
		}
	}
	return distance / unit
}

func (t *tiler) longest(b expr.Box, axes []int) int {
	longest := axes[0]
	for _, axis := range axes {
		if t.length(axis, b[axis].Width()) > t.length(longest, b[longest].Width()) {
			longest = axis
		}
	}
	return longest
}

// bestPlane takes the plane that leaves the least slender boxes. If even that leaves a sliver, and for the sake of one
// end of it alone, it shortens the box first.
func (t *tiler) bestPlane(b expr.Box, planes []plane) (axis int, at float64) {
	thinner := func(p plane) float64 { return t.length(p.axis, min(p.at-b[p.axis].Low, b[p.axis].High-p.at)) }
	best := planes[0]
	for _, p := range planes {
		if thinner(p) > thinner(best) {
			best = p
		}
	}
	for other, s := range b {
		if other == best.axis || t.length(other, s.Width()) <= maxAspect*thinner(best) {
			continue
		}
		if below, above := Cut(b, other, s.At(0.5)); !best.in(below) || !best.in(above) {
			return other, s.At(0.5)
		}
	}
	return best.axis, best.at
}

func (t *tiler) within(b expr.Box, axis int, at float64) bool {
	return min(at-b[axis].Low, b[axis].High-at) > t.LeastWidth(axis)
}

func (t *tiler) flatPlanes(b expr.Box, flat []surface) (planes []plane) {
	for _, s := range flat {
		axis := s.axes[0]
		for _, at := range s.along(axis).roots(b.Centre(), b[axis]) {
			p := plane{axis, at, func(part expr.Box) bool { return t.passes(s, with(part, axis, at, at)) }}
			if t.within(b, axis, at) && p.in(b) {
				planes = append(planes, p)
			}
		}
	}
	return planes
}

// cornerPlanes returns the planes through the points, or in three dimensions the straight edges, where a curved surface
// crosses another.
func (t *tiler) cornerPlanes(b expr.Box, curved, flat []surface) (planes []plane) {
	for i, s := range curved {
		for _, other := range slices.Concat(curved[:i], flat) {
			if len(s.axes) > 2 || other.level == s.level || slices.ContainsFunc(other.axes, func(axis int) bool { return !slices.Contains(s.axes, axis) }) {
				continue
			}
			for _, x := range crossings(s.level, other.level, t.grown(b, 2)) {
				corner := b
				for _, axis := range s.axes {
					corner = with(corner, axis, x[axis], x[axis])
				}
				for _, axis := range s.axes {
					if t.within(b, axis, x[axis]) && t.passes(s, corner) && t.passes(other, corner) {
						planes = append(planes, plane{axis, x[axis], func(part expr.Box) bool { return t.grown(part, 2).Meets(corner) }})
					}
				}
			}
		}
	}
	return planes
}

// crossings returns the points of a box at which two levels of the first's two axes cross, by Newton's method from each
// part of the box that both may pass through. Where they only touch there is no corner.
func crossings(f, g *level, b expr.Box) (points [][]float64) {
	const parts, leastSine = 4, 1e-6
	i, j := f.axes[0], f.axes[1]
	for k := range parts * parts {
		u, v := float64(k/parts), float64(k%parts)
		part := with(with(b, i, b[i].At(u/parts), b[i].At((u+1)/parts)), j, b[j].At(v/parts), b[j].At((v+1)/parts))
		if !f.bound(part).HoldsZero() || !g.bound(part).HoldsZero() {
			continue
		}
		x, step, sine := part.Centre(), 1.0, 0.0
		for range 12 {
			df, dg, wi, wj := f.gradient(x), g.gradient(x), b[i].Width(), b[j].Width()
			determinant := df[i]*dg[j] - df[j]*dg[i]
			di, dj := (f.value(x)*dg[j]-g.value(x)*df[j])/determinant, (g.value(x)*df[i]-f.value(x)*dg[i])/determinant
			x[i], x[j], step = x[i]-di, x[j]-dj, math.Hypot(di/wi, dj/wj)
			sine = math.Abs(determinant) * wi * wj / (math.Hypot(df[i]*wi, df[j]*wj) * math.Hypot(dg[i]*wi, dg[j]*wj))
		}
		if step < 1e-9 && sine > leastSine && b.Meets(with(with(b, i, x[i], x[i]), j, x[j], x[j])) {
			points = append(points, x)
		}
	}
	return points
}
