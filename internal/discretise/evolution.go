package discretise

import (
	"slices"

	"github.com/gopinn/gopinn/pde"
)

// EvolutionAxis returns the coordinate along which a problem might be solved a piece at a time, or -1.
func EvolutionAxis(p *pde.Problem) int {
	if len(p.Domain.Axes) == 1 {
		return 0
	}
	return p.Domain.Time()
}

// Evolves says that a problem's conditions all hold from its start, so that its early part can be solved alone.
func Evolves(p *pde.Problem) bool {
	axis := EvolutionAxis(p)
	// Along an infinite interval of space, staying bounded is a condition at the far end.
	if axis < 0 || p.Domain.Axes[axis].Periodic || p.Domain.Infinite() && p.Domain.Time() < 0 {
		return false
	}
	start := p.Domain.Axes[axis]
	return !slices.ContainsFunc(p.Terms, func(t pde.Term) bool {
		if t.Kind == pde.Equation {
			return false
		}
		along := p.Sample(&t, 64, 0).X[axis]
		early := func(v float64) bool { return v < start.Low+(start.High-start.Low)/16 }
		// Along a lone coordinate, a condition anywhere but at the start makes a boundary-value problem.
		return !slices.ContainsFunc(along, early) || len(p.Domain.Axes) == 1 && t.Kind == pde.Condition && !early(slices.Max(along))
	})
}
