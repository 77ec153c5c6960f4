package testbed

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Projected returns a model in windows between these times, with each field the projection of a formula. The windows
// share their patches in pairs, each pair with one more slice across the first of the other coordinates, up to four.
func Projected(tb testing.TB, p *pde.Problem, time string, borders []float64, degree int, formulas ...string) *models.Model {
	e := &models.Evolution{Time: time, Axis: slices.IndexFunc(p.Domain.Axes, func(a geometry.Axis) bool { return a.Name == time })}
	patches, whole := &models.Patches{Evolution: e}, slices.Delete(p.Domain.Box(), e.Axis, e.Axis+1)
	for _, a := range slices.Delete(slices.Clone(p.Domain.Axes), e.Axis, e.Axis+1) {
		patches.Coordinates = append(patches.Coordinates, a.Name)
	}
	var exact []func([]float64) float64
	for i, f := range p.Fields {
		field := models.PatchField{Name: f.Name}
		for _, axis := range f.Axes {
			if axis != e.Axis {
				field.Axes = append(field.Axes, slices.Index(patches.Coordinates, p.Domain.Axes[axis].Name))
			}
		}
		if len(field.Axes) == len(f.Axes) {
			e.Steady = append(e.Steady, i)
		}
		formula, err := p.Parse(formulas[i])
		require.NoError(tb, err)
		patches.Fields, exact = append(patches.Fields, field), append(exact, expr.Scalar(formula))
	}
	var list []models.Patch
	for i := range len(borders) - 1 {
		if i == 0 || i%2 == 0 && len(whole) > 0 {
			list = sliced(whole, 1+i/2%4, degree)
		}
		w := models.Window{Span: expr.Span{Low: borders[i], High: borders[i+1]}, List: list}
		for _, patch := range list {
			for field, f := range exact {
				for _, term := range patches.Terms(&patch, field) {
					for k := range models.TimeTerms {
						box, degrees := slices.Insert(slices.Clone(patch.Box), e.Axis, w.Span), slices.Insert(slices.Clone(term[:len(whole)]), e.Axis, k)
						nodes := slices.Insert(slices.Repeat([]int{degree + 1}, len(whole)), e.Axis, models.TimeTerms)
						w.Coefficients = append(w.Coefficients, moment(f, box, degrees, nodes, make([]float64, 0, len(box))))
					}
				}
			}
		}
		e.Windows = append(e.Windows, w)
	}
	return &models.Model{Patches: patches, Train: models.All, Domain: models.Bounds(p.Domain)}
}

func sliced(whole expr.Box, n, degree int) (list []models.Patch) {
	for i := range n {
		patch := models.Patch{}
		for axis, s := range whole {
			if axis == 0 {
				s = expr.Span{Low: s.At(float64(i) / float64(n)), High: s.At(float64(i+1) / float64(n))}
			}
			patch.Box, patch.Frame, patch.Degrees[axis] = append(patch.Box, s), append(patch.Frame, s), degree
		}
		list = append(list, patch)
	}
	return list
}

// moment returns the mean of f times an orthonormal polynomial, over the axes of a box that x has not fixed.
func moment(f func([]float64) float64, box expr.Box, degrees, nodes []int, x []float64) float64 {
	axis := len(x)
	if axis == len(box) {
		return f(x)
	}
	return quad.Fixed(func(xi float64) float64 {
		before, p := 0.0, 1.0
		for k := range degrees[axis] {
			before, p = p, (float64(2*k+1)*xi*p-float64(k)*before)/float64(k+1)
		}
		return math.Sqrt(float64(2*degrees[axis]+1)) * p * moment(f, box, degrees, nodes, append(x, box[axis].At((xi+1)/2))) / 2
	}, -1, 1, nodes[axis], quad.Legendre{}, 0)
}
