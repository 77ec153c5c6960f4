package shapes

import (
	"cmp"
	"math"
	"slices"
)

// tree is a hierarchy of the bounds of facets.
type tree struct {
	Bounds
	facets   []int32 // Of a leaf.
	children [2]*tree
}

func (s *Surface) newTree() *tree {
	const leafSize = 2
	bounds, facets := make([]Bounds, len(s.Facets)), make([]int32, len(s.Facets))
	for i := range facets {
		bounds[i], facets[i] = s.Polygon(i).Bounds(), int32(i)
	}
	centre := func(facet int32) Vector { return bounds[facet].Low.Plus(1, bounds[facet].High) }
	var branch func(facets []int32, depth int) *tree
	branch = func(facets []int32, depth int) *tree {
		t, spread := &tree{Bounds: bounds[facets[0]]}, Bounds{centre(facets[0]), centre(facets[0])}
		for _, f := range facets {
			t.Bounds, spread = t.With(bounds[f]), spread.With(Bounds{centre(f), centre(f)})
		}
		if len(facets) <= leafSize {
			t.facets = facets
			return t
		}
		widths := spread.High.Minus(spread.Low)
		axis, half := slices.Index(widths[:], slices.Max(widths[:])), 0
		for i, f := range facets {
			if centre(f)[axis] < spread.Low[axis]+widths[axis]/2 {
				facets[i], facets[half], half = facets[half], f, half+1
			}
		}
		if half == 0 || depth > 40 { // The median keeps the tree shallow, and the middle is quicker to find.
			slices.SortFunc(facets, func(a, b int32) int { return cmp.Compare(centre(a)[axis], centre(b)[axis]) })
			half = len(facets) / 2
		}
		t.children = [2]*tree{branch(facets[:half], depth+1), branch(facets[half:], depth+1)}
		return t
	}
	return branch(facets, 0)
}

// search visits the facets within bounds that pass a test, until it is told to stop, and says whether it was.
func (t *tree) search(passes func(*Bounds) bool, stop func(facet int) bool) bool {
	switch {
	case !passes(&t.Bounds):
		return false
	case t.facets != nil:
		return slices.ContainsFunc(t.facets, func(f int32) bool { return stop(int(f)) })
	}
	return t.children[0].search(passes, stop) || t.children[1].search(passes, stop)
}

// Near visits the facets that meet a box, and some others.
func (s *Surface) Near(b Bounds, visit func(facet int)) {
	s.tree().search(b.Meets, func(facet int) bool {
		visit(facet)
		return false
	})
}

// Meets says that some facet has a point in a box.
func (s *Surface) Meets(b Bounds) bool {
	return s.tree().search(b.Meets, func(facet int) bool { return len(s.Polygon(facet).Within(b)) > 0 })
}

// foot is the nearest point that a search has found.
type foot struct {
	facet  int
	point  Vector
	square float64 // Of the distance.
	below  bool    // It lies along the facet's normal.
	exact  float64 // Beyond this square of a distance, a point that is nearly the nearest will do.
	rough  bool    // There may be a nearer one.
}

// worth says that something at this square of a distance is worth a look. From the middle of a ball every facet is about
// as near, and an exact search would visit them all.
func (f *foot) worth(square float64) bool {
	const leastGain = 4
	if square < f.square && square > f.exact && leastGain*square > f.square {
		f.rough = true
		return false
	}
	return square < f.square
}

func (b *Bounds) squaredDistance(x Vector) (sum float64) {
	for k, v := range x {
		if gap := b.Low[k] - v; gap > 0 {
			sum += gap * gap
		} else if gap := v - b.High[k]; gap > 0 {
			sum += gap * gap
		}
	}
	return sum
}

func (s *Surface) approach(t *tree, x Vector, best *foot) {
	for _, f := range t.facets {
		if height := x.Minus(s.Vertices[s.Facets[f][0]]).Dot(s.normals[f]); !best.worth(height * height) {
			continue
		}
		corners := s.corners(int(f))
		point, below := Polygon(corners[:s.Dimension]).nearest(x)
		if gap := x.Minus(point); gap.Dot(gap) < best.square {
			best.facet, best.point, best.square, best.below = int(f), point, gap.Dot(gap), below
		}
	}
	if t.facets != nil {
		return
	}
	first, second := t.children[0], t.children[1]
	near, far := first.squaredDistance(x), second.squaredDistance(x)
	if far < near {
		first, second, near, far = second, first, far, near
	}
	if best.worth(near) {
		s.approach(first, x, best)
	}
	if best.worth(far) {
		s.approach(second, x, best)
	}
}

// Touches says that the surface passes within a distance of a point.
func (s *Surface) Touches(x Vector, distance float64) bool {
	best := foot{facet: -1, square: distance * distance, exact: math.Inf(1)}
	s.approach(s.tree(), x, &best)
	return best.facet >= 0
}

// Distance returns that of a point from the surface, negative inside a closed one, and its gradient. On the surface
// that is the normal. Away from it, they are those from a point of it that is at most twice as far as the nearest.
func (s *Surface) Distance(x Vector) (distance float64, gradient Vector) {
	const exactWithin = 1e-4
	best := foot{facet: -1, square: math.Inf(1), exact: exactWithin * exactWithin * s.Size() * s.Size()}
	if s.approach(s.tree(), x, &best); best.facet < 0 {
		return math.NaN(), Vector{math.NaN(), math.NaN(), math.NaN()}
	}
	distance, gradient = math.Sqrt(best.square), s.Normal(best.facet)
	if best.below && !(best.rough && best.square > best.exact) {
		if distance = x.Minus(s.Vertices[s.Facets[best.facet][0]]).Dot(gradient); distance < 0 && !s.Closed {
			return -distance, gradient.Times(-1)
		}
		return distance, gradient
	}
	if s.Closed && s.encloses(x) {
		distance = -distance
	}
	if math.Abs(distance) > 1e-11*s.Size() || gradient == (Vector{}) {
		gradient = x.Minus(best.point).Unit().Times(math.Copysign(1, distance))
	}
	return distance, gradient
}

// encloses counts the facets that a ray crosses. Its direction is one that no drawing favours.
func (s *Surface) encloses(x Vector) bool {
	ray, crossings := Vector{0.7548776662466927, 0.5698402909980532, 0.3247179572447460}, 0
	if s.Dimension == 2 {
		ray[2] = 0
	}
	pace := Vector{1 / ray[0], 1 / ray[1], 1 / ray[2]}
	s.tree().search(func(b *Bounds) bool {
		enters, leaves := 0.0, math.Inf(1)
		for k := range s.Dimension {
			if t := (b.Low[k] - x[k]) * pace[k]; t > enters {
				enters = t
			}
			if t := (b.High[k] - x[k]) * pace[k]; t < leaves {
				leaves = t
			}
		}
		return enters <= leaves*(1+1e-14)
	}, func(facet int) bool {
		// Each side's test is the same, but for its sign, in the facet beyond it, so that no ray slips between them.
		corners := s.corners(facet)
		a, b, c := corners[0].Minus(x), corners[1].Minus(x), corners[2].Minus(x)
		var sides [3]float64
		var ahead float64
		if s.Dimension == 2 {
			sides, ahead = [3]float64{a.Cross(ray)[2], ray.Cross(b)[2], ray.Cross(b)[2]}, a.Cross(b.Minus(a))[2]
		} else {
			sides, ahead = [3]float64{a.Cross(b).Dot(ray), b.Cross(c).Dot(ray), c.Cross(a).Dot(ray)}, b.Minus(a).Cross(c.Minus(a)).Dot(a)
		}
		if min(sides[0], sides[1], sides[2], ahead) > 0 || max(sides[0], sides[1], sides[2], ahead) < 0 {
			crossings++
		}
		return false
	})
	return crossings%2 == 1
}
