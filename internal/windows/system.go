package windows

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// system is the problem's residuals on some patches, at each node of a window.
type system struct {
	residuals
	list    []models.Patch
	runs    []patches.Run
	section *patches.Section // Nil if time is the only coordinate.
	// linearise returns nil where a slope is not finite.
	linearise func(patches.Instant) *resolvent
	cost      patches.Cost // Of that.
}

// residuals is as a patches.Section has it.
type residuals interface {
	Give(given []float64)
	Residual(r []float64, values [][]float64) []float64
	Orthonormal(x []float64) []float64
}

// resolvent is a system's Jacobian, factored for changes that grow as exp(shift·t).
type resolvent struct {
	correct func(x, residual []float64)
	shift   float64
	roots   []float64 // By run: its weight in an error.
	work    float64   // Of a residual and its correction.
	factor  *patches.Resolvent
}

// newSystem returns that on some patches.
func (m *March) newSystem(list []models.Patch) (*system, error) {
	if m.ordinary() {
		return newOrdinary(m.problem), nil
	}
	section, err := m.space.Section(list)
	if err != nil {
		return nil, err
	}
	return &system{residuals: section, list: list, runs: section.Runs, section: section, cost: section.Cost(), linearise: func(at patches.Instant) *resolvent {
		r := section.Linearise(at)
		if r == nil {
			return nil
		}
		return &resolvent{r.Correct, at.Shift, r.Roots, entryWork * float64(r.Entries), r}
	}}, nil
}

func (y *system) columns() int { return y.runs[len(y.runs)-1].To }

// has says that the system is that of these patches.
func (y *system) has(list []models.Patch) bool {
	return y != nil && len(y.list) == len(list) && (&y.list[0] == &list[0] || slices.EqualFunc(y.list, list, func(a, b models.Patch) bool {
		return a.Degrees == b.Degrees && slices.Equal(a.Box, b.Box)
	}))
}

// transfer returns the best fit of some fields of another system. It may return x.
func (y *system) transfer(from *system, x []float64) []float64 {
	if y.section == nil || x == nil {
		return x
	}
	return y.section.Transfer(from.section, x)
}

// times multiplies each field's lanes by a matrix of its own, if it has one.
func (y *system) times(x []float64, matrix func(field int) []float64) []float64 {
	product := make([]float64, len(x))
	for i := range y.runs {
		run := &y.runs[i]
		if m := matrix(run.Field); m != nil {
			lanes.AddProduct(run.Of(product), 1, lanes.Matrix(run.Of(x)), m)
		} else {
			copy(run.Of(product), run.Of(x))
		}
	}
	return product
}

// norms returns each field's root mean square over the domain and the lanes.
func (y *system) norms(x, roots []float64) []float64 {
	norms, a := make([]float64, y.runs[len(y.runs)-1].Field+1), y.Orthonormal(x)
	for i := range y.runs {
		run := &y.runs[i]
		norms[run.Field] += roots[i] * roots[i] * dense.Dot(run.Of(a), run.Of(a))
	}
	for field, square := range norms {
		norms[field] = math.Sqrt(square / width)
	}
	return norms
}

// squares returns each field's mean square over the domain, by lane.
func (y *system) squares(x, roots []float64) [][width]float64 {
	squares, a := make([][width]float64, y.runs[len(y.runs)-1].Field+1), y.Orthonormal(x)
	for i := range y.runs {
		run := &y.runs[i]
		for k, v := range run.Of(a) {
			squares[run.Field][k%width] += roots[i] * roots[i] * v * v
		}
	}
	return squares
}

// moments returns each field's mean over the domain and its variance, by lane.
func (y *system) moments(x, roots []float64) (means, variances [][width]float64) {
	means, a := make([][width]float64, y.runs[len(y.runs)-1].Field+1), y.Orthonormal(x)
	for _, run := range y.runs {
		for j, v := range lanes.At(a, run.From) {
			means[run.Field][j] += run.Root * run.Root * run.Fill * v
		}
	}
	about := slices.Clone(x)
	for _, run := range y.runs {
		for j, mean := range means[run.Field] {
			lanes.At(about, run.From)[j] -= mean
		}
	}
	return means, y.squares(about, roots)
}

// plain returns the weights of the runs in a mean square.
func (y *system) plain() (roots []float64) {
	for _, run := range y.runs {
		roots = append(roots, run.Root)
	}
	return roots
}

// points returns those at which the equations hold.
func (y *system) points() expr.Points {
	if y.section == nil {
		return expr.Points{X: [][]float64{{0}}}
	}
	return y.section.Points()
}

// valuesAt returns each field there.
func (y *system) valuesAt(x []float64) [][]float64 {
	if y.section == nil {
		return slices.Collect(slices.Chunk(x, width))
	}
	return y.section.Values(x)
}
