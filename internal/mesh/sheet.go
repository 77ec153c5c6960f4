package mesh

import (
	"math"
	"slices"
	"sync"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/shapes"
)

// sheet is fragments that are a graph along an axis, lie between the same two cells, and have the same conditions. Their
// normals point up the axis.
type sheet struct {
	fragments []fragment
	axis      int
	states    [2]state // Below and above.
}

// state is what sides says of a point.
type state struct {
	sides  []int
	inside bool
}

func (s state) equals(t state) bool { return s.inside == t.inside && slices.Equal(s.sides, t.sides) }

// boxKey names what is remembered of a box, which holds until the tiling finds another seam.
type boxKey struct {
	shapes.Bounds
	seams int
}

func remembered[T any](r *region, memory *sync.Map, work func() T) T {
	key := boxKey{boundsOf(r.box), len(r.seams)}
	v, known := memory.Load(key)
	if !known {
		v, _ = memory.LoadOrStore(key, work())
	}
	return v.(T)
}

// sheets returns the facets in the box that bound a cell.
func (r *region) sheets() []sheet {
	if r.solids == nil {
		return nil
	}
	return remembered(r, &r.knownSheets, func() (sheets []sheet) {
		for _, group := range r.grouped(r.clip()) {
			sheets = append(sheets, r.graphs(group)...)
		}
		return sheets
	})
}

// passing returns those of some levels that may pass through the inside of the box.
func (r *region) passing(ls []*level) []*level {
	inner := r.grown(r.box, -1)
	return slices.DeleteFunc(slices.Clone(ls), func(l *level) bool { return !l.bound(inner).HoldsZero() })
}

// grouped splits fragments where other surfaces cross them, leaves out those that bound nothing, and gathers the rest by
// what lies on their two sides.
func (r *region) grouped(fragments []fragment) (groups []sheet) {
	// Each surface has its own mean and first moments, and those of many small ones would outweigh all else.
	const mostSheets = 8
	type key struct {
		sheet int
		label string
	}
	cuts, marks := r.passing(r.cuts), r.passing(r.marks)
	crossing, alone := slices.Concat(cuts, marks), len(cuts) == 0 && len(r.solids) == 1
	for _, s := range r.solids {
		crossing = append(crossing, &level{solid: s})
	}
	largest := map[int]fragment{}
	for _, f := range fragments {
		if f.Measure() > largest[f.sheet].Measure() {
			largest[f.sheet] = f
		}
	}
	shared, indices := map[int][2]state{}, map[key][]int{}
	for _, whole := range fragments {
		for _, f := range r.splitBy(whole, crossing) {
			states, known := shared[f.sheet]
			if alone && !known {
				states = r.astride(largest[f.sheet])
				shared[f.sheet] = states
			} else if !alone && !r.repeated(f, cuts) {
				states = r.astride(f)
			}
			if states[0].equals(states[1]) {
				continue
			}
			k := key{f.sheet, r.label(marks, f.Centre())}
			if len(largest) > mostSheets {
				k.sheet = 0
			}
			i := slices.IndexFunc(indices[k], func(i int) bool {
				return groups[i].states[0].equals(states[0]) && groups[i].states[1].equals(states[1])
			})
			if i < 0 {
				i, indices[k], groups = len(indices[k]), append(indices[k], len(groups)), append(groups, sheet{states: states})
			}
			groups[indices[k][i]].fragments = append(groups[indices[k][i]].fragments, f)
		}
	}
	return groups
}

func (r *region) splitBy(whole fragment, ls []*level) []fragment {
	parts := []fragment{whole}
	for _, l := range ls {
		for i, f := range parts {
			for k, p := range r.split(f, l) {
				if f.Polygon = p; k == 0 {
					parts[i] = f
				} else {
					parts = append(parts, f)
				}
			}
		}
	}
	return parts
}

// repeated says that a fragment lies on a smooth cut or an earlier solid, which stands for it.
func (r *region) repeated(f fragment, cuts []*level) bool {
	centre := f.Centre()
	return slices.ContainsFunc(cuts, func(l *level) bool { return r.on(l, centre) && r.on(l, f.Polygon[0]) }) ||
		slices.ContainsFunc(r.solids[:slices.Index(r.solids, f.solid)], func(s *solid) bool { return r.on(&level{solid: s}, centre) })
}

// astride returns the states behind a fragment and in front of it.
func (r *region) astride(f fragment) (states [2]state) {
	centre, slopes := f.Centre(), r.slopes(f.normal)
	axis := slices.Index(slopes[:], slices.Max(slopes[:]))
	for k, direction := range []float64{-1, 1} {
		states[k].sides, states[k].inside = r.beside(centre[:len(r.box)], axis, math.Copysign(1, direction*f.normal[axis]))
	}
	return states
}

// slopes returns the sizes of a normal's components, as if the box were a cube.
func (r *region) slopes(normal shapes.Vector) (slopes shapes.Vector) {
	for axis, s := range r.box {
		slopes[axis] = math.Abs(normal[axis]) * s.Width()
	}
	return slopes
}

// label says for each of some levels whether a point is on it, and if not on which side.
func (r *region) label(marks []*level, x shapes.Vector) string {
	label := make([]byte, len(marks))
	for k, l := range marks {
		if r.on(l, x) {
			label[k] = 1
		} else if (l.solid == nil || l.solid.Closed) && l.value(x[:len(r.box)]) < 0 {
			label[k] = 2
		}
	}
	return string(label)
}

// graphs parts a group into few sheets, by taking again and again the direction that most of what is left faces.
func (r *region) graphs(group sheet) (sheets []sheet) {
	const leastRise = 0.1
	faces := func(f fragment, direction int) bool {
		slopes, axis := r.slopes(f.normal), direction/2
		return (f.normal[axis] > 0) == (direction%2 == 0) && slopes[axis] >= leastRise*slices.Max(slopes[:])
	}
	for left := group.fragments; len(left) > 0; {
		scores := make([]float64, 2*len(r.box))
		for _, f := range left {
			measure, slopes := f.Measure(), r.slopes(f.normal).Unit()
			for direction := range scores {
				if faces(f, direction) {
					scores[direction] += measure * (1 + 1e-3*slopes[direction/2])
				}
			}
		}
		if slices.Max(scores) == 0 {
			break
		}
		best := slices.Index(scores, slices.Max(scores))
		s, rest := sheet{axis: best / 2, states: [2]state{group.states[best%2], group.states[1-best%2]}}, []fragment(nil)
		for _, f := range left {
			if !faces(f, best) {
				rest = append(rest, f)
				continue
			}
			f.normal = f.normal.Times(math.Copysign(1, f.normal[s.axis]))
			s.fragments = append(s.fragments, f)
		}
		sheets, left = append(sheets, s), rest
	}
	return sheets
}

// moments returns a sheet's centroid, its mean normal and its bounds.
func (s sheet) moments() (centre, normal shapes.Vector, bounds shapes.Bounds) {
	total := 0.0
	bounds = s.fragments[0].Bounds()
	for _, f := range s.fragments {
		measure := f.Measure()
		centre, normal, bounds, total = centre.Plus(measure, f.Centre()), normal.Plus(measure, f.normal), bounds.With(f.Bounds()), total+measure
	}
	return centre.Times(1 / total), normal.Unit(), bounds
}

// points returns Gauss points on each fragment, weighted by area. They integrate polynomials of a degree, exactly or on
// a tiny fragment nearly so, and a long fragment has its share of so many a side.
func (r *region) points(s sheet, degree, most int) (points expr.Points) {
	_, _, bounds := s.moments()
	axes := len(r.box)
	gauss := func(edges ...shapes.Vector) (nodes, weights []float64) {
		share := 0.0
		for axis := range axes {
			for _, edge := range edges {
				if width := bounds.High[axis] - bounds.Low[axis]; width > r.slack(r.box, axis) {
					share = max(share, math.Abs(edge[axis])/width)
				}
			}
		}
		least := min((degree+axes)/2, 2+int(math.Ceil(3*float64(degree)*share)))
		return r.gauss(max(least, int(math.Ceil(float64(most)*math.Sqrt(min(share, 1))))))
	}
	for _, f := range s.fragments {
		p := f.Polygon
		if len(p) == 2 {
			nodes, weights := gauss(p[1].Minus(p[0]))
			for k, t := range nodes {
				x := p[0].Plus(t, p[1].Minus(p[0]))
				add(&points, x[:axes], f.normal[:axes], weights[k]*p.Measure())
			}
		}
		// A polygon is a fan of quadrilaterals, of which the last may be a triangle.
		for i := 1; i+1 < len(p); i += 2 {
			a, b, c, d := p[0], p[i], p[i+1], p[min(i+2, len(p)-1)]
			us, uWeights := gauss(b.Minus(a), c.Minus(d))
			vs, vWeights := gauss(d.Minus(a), c.Minus(b))
			for j, u := range us {
				from, to := a.Plus(u, b.Minus(a)), d.Plus(u, c.Minus(d))
				for k, v := range vs {
					x := from.Plus(v, to.Minus(from))
					if area := b.Minus(a).Times(1-v).Plus(v, c.Minus(d)).Cross(to.Minus(from)).Length(); area > 0 {
						add(&points, x[:axes], f.normal[:axes], uWeights[j]*vWeights[k]*area)
					}
				}
			}
		}
	}
	return points
}
