package stages

import (
	"cmp"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

const (
	// usualSteps is how many LM takes when it is left to stop by itself.
	usualSteps = 100
	// gradientRate is the points times channels times parameters whose gradient two cores take in a second.
	gradientRate = 1.5e10
)

// Work estimates what training a stage's network costs, at the size with which it begins. Patches cost nothing
// here, unless they may hand over to a network.
func Work(st *Stage) (w xla.Work) {
	p := st.Problem
	parameters, trained, err := models.Count(p, st.spec(), st.train())
	if err != nil || st.BeginsWithPatches() && !st.AnyKind {
		return w
	}
	jacobian, gradient := lsq.Pattern{Columns: trained}, 0.0
	for i := range p.Terms {
		t := &p.Terms[i]
		count := max(st.count(p, t), t.Data.Len())
		jacobian.Rows += count * len(t.Residuals)
		gradient += float64(count) * float64(channels(p, t)*parameters) / gradientRate
	}
	optimizers := st.Optimizers
	if len(optimizers) == 0 {
		optimizers = []optim.Settings{{}}
	}
	for _, o := range optimizers {
		o = o.WithDefaults()
		steps, step, bytes := cmp.Or(o.Steps, usualSteps), gradient, 0
		if o.Method == optim.LM {
			_, algebra := lsq.Choose(jacobian).Cost(jacobian)
			step, bytes = step+algebra, lsq.CardMemory(jacobian)
		}
		w = w.Plus(xla.Work{Steps: steps, Seconds: float64(steps) * step, Bytes: bytes})
	}
	return w
}

// channels counts the derivatives that a term's jets carry, with the value.
func channels(p *pde.Problem, t *pde.Term) int {
	var needs []expr.Derivative
	for _, leaf := range expr.Leaves(expr.OpField, t.Residuals...) {
		needs = append(needs, leaf.Derivative)
	}
	return len(jet.Channels(needs, p.Domain.Space()))
}
