package stages

import (
	"cmp"
	"slices"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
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
		points := p.Sample(t, min(st.count(p, t), 4096), seedOf(seedOf(st.Seed, "training"), i))
		for k, residual := range t.Residuals {
			if at := undefinedAt(p, residual, points); at >= 0 {
				return pde.Invalid("%s: %q is not defined at %s: look for a logarithm or root of a negative number, or a division by zero",
					t.Name, t.Text[min(k, len(t.Text)-1)], p.Domain.Describe(points, at))
			}
		}
	}
	m, err := models.New(p, st.spec(), 0)
	if err != nil {
		return err
	}
	if st.Kind == Finetune && st.Train == models.Sigma && len(st.Model.Hidden) == 1 {
		return st.trainsSomething(m.Restrict(models.Sigma))
	}
	return st.fitsInMemory(m)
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

// fitsInMemory compares what training and the verdict will hold with what the machine, or the container, has.
func (st *Stage) fitsInMemory(m *models.Model) error {
	p, rows, tables := st.Problem, 0, 0
	for i := range p.Terms {
		t := &p.Terms[i]
		count := max(st.count(p, t), t.Data.Len())
		rows += count * len(t.Residuals)
		// A point's coordinates and input jets, in the state, in a checkpoint and on the device.
		tables += count * 8 * (10*len(p.Domain.Axes) + 8*len(t.Residuals))
	}
	need := tables + 64*m.Parameters()
	if len(st.Optimizers) == 0 || slices.ContainsFunc(st.Optimizers, func(o optim.Settings) bool { return o.WithDefaults().Method == optim.LM }) {
		if st.Kind == Finetune {
			m = m.Restrict(cmp.Or(st.Train, models.SVD))
		}
		need += losses.Memory(rows, len(m.Theta()))
	}
	if assessed := min(m.Parameters(), mostAssessed); st.Final {
		need = max(need, losses.Memory(3*assessed, assessed))
	}
	have, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil || uint64(need) <= have { // With no figure to go by, the run may as well try.
		return nil
	}
	return pde.Invalid("stage %s needs about %.1f GB for %d residuals and %d parameters, and this machine has %.1f GB: use fewer points or a smaller network",
		st.Name, float64(need)/1e9, rows, m.Parameters(), float64(have)/1e9)
}
