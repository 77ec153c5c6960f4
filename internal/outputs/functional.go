package outputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Functional is the derivative of a value by the solution. A small change of that moves the value by the sum, over the
// terms, their leaves and their points, of the slope times the leaf's change.
type Functional []Term

// Term is the part of a Functional that one sum gives.
type Term struct {
	Points expr.Points
	Leaves []*expr.Expr // Partial derivatives of fields, and unknowns.
	Slopes [][]float64  // By leaf and point.
}

// Value is a reduction at one moment.
type Value struct {
	Value      float64
	Functional Functional
	// Error is what the quadrature, the search and rounding leave, if the model is exact.
	Error float64
	// terms is the sum of the magnitudes of all that has been added up.
	terms float64
}

// linearise adds a multiple of the derivative of reduction k at a point's moment.
func (s *Solution) linearise(v *Value, k int, x []float64, factor float64) {
	found := s.sum(k, x)
	if len(found.values) == 0 {
		return
	}
	v.Error, v.terms = v.Error+math.Abs(factor)*found.error, v.terms+math.Abs(factor)*found.absolute()
	of := s.problem.Partials(s.problem.Reductions[k].Of)[0]
	of = s.smoothed(of, found.points)
	leaves, inner := slices.Concat(expr.Leaves(expr.OpField, of), expr.Leaves(expr.OpUnknown, of)), expr.Leaves(expr.OpMeasured, of)
	var partials []*expr.Expr
	for _, leaf := range slices.Concat(leaves, inner) {
		partials = append(partials, expr.PartialBy(of, leaf))
	}
	slopes := s.predict(found.points, partials...)
	for _, slope := range slopes {
		for i, w := range found.points.Weight {
			if slope[i] *= factor * w; !expr.Finite(slope[i]) { // As that of a root is at zero.
				slope[i] = 0
			}
		}
	}
	if leaves != nil {
		v.Functional = append(v.Functional, Term{expr.Points{X: found.points.X}, leaves, slopes[:len(leaves)]})
	}
	for j, leaf := range inner { // All of a sum's points have one moment.
		if total := floats.Sum(slopes[len(leaves)+j]); total != 0 {
			s.linearise(v, leaf.Index, found.points.At(0), total)
		}
	}
}

// smoothed spreads each step that the solution decides over a little of its test's range at some points. The slopes then
// show how far the step would move.
func (s *Solution) smoothed(of *expr.Expr, points expr.Points) *expr.Expr {
	const share = 0.03
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		test, choices := e.Switch()
		if test == nil || test.OfCoordinates() || e.Op != expr.OpIf && e.Name != "sign" {
			return nil
		}
		values := s.predict(points, test)[0]
		width := share * (slices.Max(values) - slices.Min(values))
		if !(width > 0) {
			return nil
		}
		below, above := s.smoothed(choices[0], points), s.smoothed(choices[1], points)
		step := expr.Div(expr.Add(expr.Number(1), expr.Call("tanh", expr.Div(test, expr.Number(width)))), expr.Number(2))
		return expr.Add(below, expr.Mul(step, expr.Sub(above, below)))
	}, of)[0]
}

// naturalSize returns how far a value would move if each leaf changed by its own size, in the worst way. The fields vary
// by so much.
func (s *Solution) naturalSize(v *Value, variations []float64) (size float64) {
	for _, t := range v.Functional {
		for k, leaf := range t.Leaves {
			size += floats.Norm(t.Slopes[k], 1) * s.SizeOf(leaf, variations)
		}
	}
	if size == 0 {
		return v.terms
	}
	return size
}

// SizeOf returns a leaf's natural size, if the fields vary by so much.
func (s *Solution) SizeOf(leaf *expr.Expr, variations []float64) float64 {
	const points = 256
	d := s.problem.Domain
	switch size, known := s.sizes[leaf.ID()]; {
	case known:
		return size
	case leaf.Op == expr.OpUnknown:
		return math.Abs(s.model.UnknownValues()[leaf.Index])
	case leaf.Derivative == "":
		return variations[leaf.Index]
	}
	size := variations[leaf.Index]
	for _, axis := range leaf.Derivative.Axes() {
		size /= sizeOf(d)(0, axis)
	}
	values := slices.DeleteFunc(s.predict(d.Sample(points, 0), leaf)[0], math.IsNaN)
	s.sizes[leaf.ID()] = max(size, floats.Norm(values, 2)/math.Sqrt(float64(max(len(values), 1))))
	return s.sizes[leaf.ID()]
}

// LeafErrors gives the error of each leaf at each point.
type LeafErrors func(expr.Points, ...*expr.Expr) ([][]float64, error)

// Bound returns the most that the value moves, if each leaf is off by its error. Of a
// long sum it takes a sample, by the size of the slopes.
func (f Functional) Bound(errors LeafErrors) (bound float64, _ error) {
	const most = 128
	for _, t := range f {
		shares := make([]float64, t.Points.Len())
		for _, slopes := range t.Slopes {
			for i, total := 0, floats.Norm(slopes, 1); i < len(slopes) && total > 0; i++ {
				shares[i] += math.Abs(slopes[i]) / total
			}
		}
		var taken []int
		var weights []float64
		stride := floats.Sum(shares) / most
		for i, passed := 0, stride/2; i < len(shares) && stride > 0; i++ {
			if passed += shares[i]; passed >= stride {
				count := math.Floor(passed / stride)
				taken, weights, passed = append(taken, i), append(weights, count*stride/shares[i]), passed-count*stride
			}
		}
		if taken == nil {
			continue
		}
		found, err := errors(t.Points.Take(taken), t.Leaves...)
		if err != nil {
			return 0, err
		}
		for k, slopes := range t.Slopes {
			for j, i := range taken {
				bound += weights[j] * math.Abs(slopes[i]) * found[k][j]
			}
		}
	}
	return bound, nil
}

// AddErrors adds to the errors of expressions, at points that Measure has returned, those of the reductions that they hold.
func (s *Solution) AddErrors(errors [][]float64, points expr.Points, es []*expr.Expr, ofLeaves LeafErrors) (err error) {
	defer xla.Recover(&err)
	for j, e := range es {
		for _, leaf := range expr.Leaves(expr.OpMeasured, e) {
			known := map[string]float64{}
			for i, slope := range s.predict(points, expr.PartialBy(e, leaf))[0] {
				_, key := s.momentOf(leaf.Index, points.At(i))
				if _, found := known[key]; !found {
					v := &Value{}
					s.linearise(v, leaf.Index, points.At(i), 1)
					known[key], err = v.Functional.Bound(ofLeaves)
					check(err)
					known[key] += v.Error
				}
				errors[j][i] = math.Hypot(errors[j][i], slope*known[key])
			}
		}
	}
	return nil
}
