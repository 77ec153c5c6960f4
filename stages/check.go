package stages

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Check refuses, with no backend, a stage that could not train: one with a term that is undefined somewhere, or that
// would not fit in memory.
func Check(st *Stage) (err error) {
	defer xla.Recover(&err)
	p := st.Problem
	for i := range p.Terms {
		t := &p.Terms[i]
		points := p.Sample(t, min(st.count(p, t), 4096), discretise.Seed(discretise.Seed(st.Seed, "training"), i))
		for k, residual := range t.Residuals {
			if at := undefinedAt(p, residual, points); at >= 0 {
				return pde.Invalid("%s: %q is not defined at %s: look for a logarithm or root of a negative number, or a division by zero",
					t.Name, t.Text[min(k, len(t.Text)-1)], p.Domain.Describe(points, at))
			}
		}
	}
	train := models.All
	if st.Kind == Finetune {
		train = cmp.Or(st.Train, models.SVD)
	}
	parameters, trained, err := models.Count(p, st.spec(), train)
	if err != nil {
		return err
	}
	if err := st.trainsSomething(trained); err != nil {
		return err
	}
	return st.fitsInMemory(parameters, trained)
}

// undefinedAt returns the first point at which a residual is not finite for any of a few values of the fields, or -1.
func undefinedAt(p *pde.Problem, residual *pde.Expr, points pde.Points) int {
	values := pde.Values{Points: points}
	for _, u := range p.Unknowns {
		values.Unknowns = append(values.Unknowns, u.Start)
	}
	defined := make([]bool, points.Len())
	for _, guess := range []float64{0.37, -0.37, 1e-9, 37, 1e9} {
		values.Field = func(field int, d pde.Derivative) []float64 {
			return slices.Repeat([]float64{guess * (1 + 0.1*float64(field+d.Order()))}, points.Len())
		}
		for i, v := range pde.Evaluate(values, residual)[0] {
			defined[i] = defined[i] || finite(v)
		}
		if !slices.Contains(defined, false) {
			break
		}
	}
	return slices.Index(defined, false)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
