package outputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Error is what a solver makes of the error of one value.
type Error struct {
	Numerical float64
	Share     float64 // A further numerical error, as a share of the value's natural size.
	Noise     float64 // What that of the data causes.
	Where     string  // Where it arises, if that is known.
	// Stuck says that no refinement would lower it.
	Stuck bool
}

// Errors estimates the error of one of an output's values.
type Errors func(output int, f Functional) (Error, error)

// Side returns how many values of each of its axes a curve has.
func Side(p *pde.Problem) int { return []int{1, 101, 21, 6, 3, 2}[min(len(p.CurveAxes()), 5)] }

// Grid returns the points with so many values of each of some axes, from end to end. The last varies fastest, and the
// other coordinates are zero.
func Grid(p *pde.Problem, axes []int, side int) expr.Points {
	count := int(math.Pow(float64(side), float64(len(axes))))
	points, stride := expr.Points{X: expr.Zeros(len(p.Domain.Axes), count)}, count
	for _, axis := range axes {
		a := p.Domain.Core().Axes[axis]
		stride /= side
		for i := range count {
			k := float64(i / stride % side)
			points.X[axis][i] = min(max((a.Low*(float64(side-1)-k)+a.High*k)/float64(side-1), a.Low), a.High)
		}
	}
	return points
}

// Outputs returns the problem's outputs with their errors, with curves on a Grid of this side. The fields vary by so much.
func (s *Solution) Outputs(side int, variations []float64, errors Errors) (all []estimate.Output, err error) {
	defer xla.Recover(&err)
	for i, o := range s.problem.Outputs {
		r := &s.problem.Reductions[o.Reduction]
		out, moments := estimate.Output{Name: o.Name, Curve: len(r.Axes) > 0}, Grid(s.problem, r.Axes, side)
		var values, numerical, natural []float64
		stuck := false
		for j := range moments.Len() {
			v := &Value{Value: s.value(o.Reduction, moments.At(j))}
			s.linearise(v, o.Reduction, moments.At(j), 1)
			e := Error{Numerical: math.NaN()}
			if expr.Finite(v.Value) {
				e, err = errors(i, v.Functional)
				check(err)
				size := s.naturalSize(v, variations)
				if e.Numerical += e.Share*size + v.Error + rounding*v.terms; s.switches {
					e.Numerical += 10 * nudge * size
				}
				if len(numerical) == 0 || e.Numerical > slices.Max(numerical) {
					out.Where, stuck = e.Where, e.Stuck
				}
				values, numerical, natural = append(values, v.Value), append(numerical, e.Numerical), append(natural, size)
			}
			out.Values, out.Errors = append(out.Values, v.Value), append(out.Errors, math.Hypot(e.Numerical, e.Noise))
		}
		switch {
		case values != nil:
			out.Judge(sizeAgainst(values, numerical, natural), typical(numerical), stuck, math.Abs(values[0]) > natural[0])
		case !s.outsideStage(r):
			out.Relative = math.NaN()
		}
		all = append(all, out)
	}
	return all, nil
}

// outsideStage says that a reduction needs a place that the stage's domain lacks.
func (s *Solution) outsideStage(r *pde.Reduction) bool {
	return len(r.Pieces(s.problem.Domain)) == 0 ||
		slices.ContainsFunc(expr.Leaves(expr.OpMeasured, r.Of), func(e *expr.Expr) bool { return s.outsideStage(&s.problem.Reductions[e.Index]) })
}

// typical returns the largest of some errors, but for the few that a curve may ignore.
func typical(errors []float64) float64 {
	ignored := int(math.Ceil(ignoredShare * float64(len(errors)-1)))
	return slices.Sorted(slices.Values(errors))[len(errors)-1-ignored]
}

// sizeAgainst returns what the error of an output with these values counts against.
func sizeAgainst(values, errors, natural []float64) float64 {
	magnitudes := make([]float64, len(values))
	for i, v := range values {
		magnitudes[i] = math.Abs(v)
	}
	size, share := typical(magnitudes), leastShare
	if size <= zeroErrors*typical(errors) {
		share = zeroShare
	}
	return max(size, share*floats.Sum(natural)/float64(len(natural)))
}
