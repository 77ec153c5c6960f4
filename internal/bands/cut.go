package bands

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// surfaces are those that may cut a patch.
type surfaces struct {
	walls, interfaces []*expr.Expr
	ranges            []func(expr.Box) expr.Span // Of the walls.
}

func newSurfaces(patches *models.Patches) (s surfaces) {
	read := func(formulas []expr.Formula) (es []*expr.Expr) {
		for _, f := range formulas {
			e, err := f.Expr(len(patches.Coordinates))
			if err != nil { // The model was checked when it was read.
				panic(err)
			}
			es = append(es, e)
		}
		return es
	}
	s.walls, s.interfaces = read(patches.Walls), read(patches.Interfaces)
	for _, wall := range s.walls {
		s.ranges = append(s.ranges, expr.Enclose(wall))
	}
	return s
}

// cut says whether any may pass through a patch's frame.
func (s surfaces) cut(patch *models.Patch) bool {
	const margin = 1e-3 // A wall along a face cuts nothing.
	var inner expr.Box
	for _, side := range patch.Frame {
		inner = append(inner, expr.Span{Low: side.At(margin), High: side.At(1 - margin)})
	}
	return slices.ContainsFunc(patch.Sides, func(side int) bool { return side != 0 }) ||
		slices.ContainsFunc(s.ranges, func(wall func(expr.Box) expr.Span) bool { return wall(inner).High > 0 })
}

// sample returns about n points of a patch's part of its frame, and that part's share. They gather towards its edges,
// as Gauss points do, so that a polynomial which is small at them is small throughout.
func (s surfaces) sample(patch *models.Patch, n int) (_ expr.Points, share float64) {
	const mostDraws, halvings = 100, 12
	var levels []func([]float64) float64
	for _, wall := range s.walls {
		levels = append(levels, expr.Scalar(wall))
	}
	for k, side := range patch.Sides {
		levels = append(levels, expr.Scalar(expr.Mul(expr.Number(float64(-side)), s.interfaces[k])))
	}
	holds := func(x []float64) bool {
		return !slices.ContainsFunc(levels, func(level func([]float64) float64) bool { return !(level(x) <= 0) })
	}
	rng := rand.New(rand.NewPCG(0, 0))
	var inside, outside [][]float64
	for len(inside) < n && len(outside) < mostDraws*n {
		var x []float64
		for _, side := range patch.Frame {
			x = append(x, side.At(0.5+0.5*math.Cos(math.Pi*rng.Float64())))
		}
		if holds(x) {
			inside = append(inside, x)
		} else {
			outside = append(outside, x)
		}
	}
	share = float64(len(inside)) / float64(len(inside)+len(outside))
	// Points move towards a wall along one axis, and so still gather where it meets a face.
	for i := range len(inside) * min(len(outside), 1) {
		in, out, axis := inside[i], slices.Clone(inside[i]), i%len(patch.Frame)
		if out[axis] = outside[i%len(outside)][axis]; holds(out) {
			continue
		}
		for range 1 + rng.IntN(halvings) {
			middle := floats.AddTo(make([]float64, len(in)), in, out)
			if floats.Scale(0.5, middle); holds(middle) {
				in = middle
			} else {
				out = middle
			}
		}
		inside = append(inside, in)
	}
	return expr.PointsOf(len(patch.Frame), inside...), share
}

// orthonormal relates a cut patch's polynomials, whose coefficients are large and cancel, to ones that are orthonormal on
// its part. Each of those has the place of the term that it adds to the terms of lower degree.
type orthonormal struct {
	to, from [][]float64 // Matrices that take coefficients there and back.
	share    float64     // Of the frame.
}

// newOrthonormal is Gram and Schmidt's process. Each polynomial has a little of its own beside its values, so that one
// which vanishes on the part stays bounded. Its Laplacian counts too, since least squares leaves a smoother error than the
// values alone would allow.
func newOrthonormal(s surfaces, patch *models.Patch, b *basis) *orthonormal {
	const own = 1e-10
	m := len(b.terms)
	points, share := s.sample(patch, pointsPerTerm*m)
	count := points.Len()
	n, values := 2*count, expr.Zeros(m, 2*count)
	if count > 0 {
		table, root := legendre.NewTable(patch.Frame, patch.Degrees, points), 1/math.Sqrt(float64(count))
		table.Add(func(term int) []float64 { return values[term][:count] }, b.terms, legendre.Index{}, slices.Repeat([]float64{root}, count))
		for axis, side := range patch.Frame {
			var twice legendre.Index
			twice[axis] = 2
			gap := curvedGap * side.Width() / math.Pow(float64(patch.Degrees[axis]+1), 2)
			table.Add(func(term int) []float64 { return values[term][count:] }, b.terms, twice, slices.Repeat([]float64{root * gap * gap}, count))
		}
	}
	o := &orthonormal{to: expr.Zeros(m, m), from: expr.Zeros(m, m), share: share}
	var done [][]float64
	for k, term := range b.order {
		v := slices.Concat(values[term], make([]float64, m))
		v[n+term] = own
		for range 2 {
			for j, earlier := range done {
				along := dense.Dot(v, earlier)
				dense.AddScaled(v, -along, earlier)
				o.to[b.order[j]][term] += along
			}
		}
		o.to[term][term] = floats.Norm(v, 2)
		floats.Scale(1/o.to[term][term], v)
		done = append(done, v)
		for _, other := range b.order[:k+1] {
			o.from[other][term] = v[n+other] / own
		}
	}
	return o
}

// times returns the product of a matrix and some coefficients, which are by term and then by degree in time.
func times(matrix [][]float64, coefficients []float64) []float64 {
	product, width := make([]float64, len(coefficients)), len(coefficients)/len(matrix)
	for i, row := range matrix {
		for k, v := range row {
			for j := 0; j < width && v != 0; j++ {
				product[i*width+j] += v * coefficients[k*width+j]
			}
		}
	}
	return product
}
