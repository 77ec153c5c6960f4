package patches

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// Step describes a Gauss-Newton step. Its lengths are relative to the fields' sizes.
type Step struct {
	Length  float64 // Of the whole step.
	Damping float64 // The share of it that was taken; 0 if none would do.
	Left    float64 // How far the model is still from the least-squares solution on its patches.
	Exact   bool    // The problem is linear, so a new factor would find no more.
	Terms   map[string]float64
	Work    float64
}

// Loss returns the sum of the squares of the weighted residuals after the step.
func (s Step) Loss() (sum float64) {
	for _, name := range slices.Sorted(maps.Keys(s.Terms)) {
		sum += s.Terms[name]
	}
	return sum
}

// Attempt is what a step is to do.
type Attempt struct {
	Load    float64 // It solves r(u) = (1 - Load)·r(first guess).
	Damping float64 // The share of the step to try first.
	Wanted  float64 // It goes on correcting, with the same factor, until a correction is shorter than this.
}

// Step takes one damped Gauss-Newton step.
func (s *Solver) Step(m *models.Model, a Attempt) (*models.Model, Step, error) {
	s.use(m)
	y, err := s.systemOf(m.Patches)
	if err != nil {
		return nil, Step{}, err
	}
	l := y.linearise(columnsOf(m), a.Load)
	report := Step{Length: math.Inf(1), Left: math.Inf(1), Exact: (s.linear || s.obstacles != nil) && s.fitting == nil, Work: y.cost().Work}
	x, r := l.x, l.r
	if s.linear {
		l.relative = cancellation
	}
	if l.wanted = a.Wanted; l.finite() && s.fitting != nil {
		x, r = l.fitStep(a.Damping, &report)
	} else if l.finite() {
		x, r = l.descend(l.gaussNewton(), a.Damping, &report)
	}
	report.Terms = l.terms(r)
	return with(m, x), report, nil
}

// descend shortens a step until the correction after it is shorter than the step itself. That test does not depend
// on the weights (Deuflhard, Newton Methods for Nonlinear Problems, 2004).
func (l *linear) descend(step []float64, damping float64, report *Step) (x, r []float64) {
	if l.obstacles != nil {
		return l.settle(step, report)
	}
	report.Length = l.norm.of(step)
	if l.linear && report.Length*cancellation < l.wanted {
		report.Damping, report.Left = 1, 0
		return floats.AddTo(make([]float64, len(step)), l.x, step), floats.AddTo(make([]float64, len(l.r)), l.r, l.factor.Push(step))
	}
	var correction []float64
	try := func(from []float64, share float64, step []float64) (x, r, correction []float64, left float64) {
		x = l.bounded(floats.AddScaledTo(make([]float64, len(from)), from, share, step))
		if r = l.residual(x); !expr.Finite(floats.Sum(r)) {
			return x, r, nil, math.Inf(1)
		}
		correction = l.correction(r)
		return x, r, correction, l.norm.of(correction)
	}
	for report.Damping = damping; ; report.Damping /= 2 {
		if report.Damping < minDamping {
			report.Damping, report.Left = 0, report.Length
			return l.x, l.r
		}
		x, r, correction, report.Left = try(l.x, report.Damping, step)
		if report.Left <= max((1-report.Damping/4)*report.Length, l.wanted) || l.linear && correction != nil {
			break
		}
	}
	last := report.Length
	for range maxChordSteps {
		if report.Damping < 1 || report.Left <= l.wanted || report.Left > chordContraction*last {
			break
		}
		nextX, nextR, next, left := try(x, 1, correction)
		if !(left < report.Left) {
			break
		}
		x, r, correction, last, report.Left = nextX, nextR, next, report.Left, left
	}
	return x, r
}

// bounded brings the unknowns within their bounds.
func (y *system) bounded(x []float64) []float64 {
	for k, u := range y.problem.Unknowns {
		x[y.firstUnknown()+k] = min(max(x[y.firstUnknown()+k], u.Min), u.Max)
	}
	return x
}

// terms returns each term's part of the sum of squares. The jumps count with the first equation.
func (l *linear) terms(r []float64) map[string]float64 {
	terms, seen := map[string]float64{}, make([]bool, len(l.blocks))
	for _, t := range l.problem.Terms {
		terms[t.Name] = 0
	}
	for _, c := range l.cells {
		for _, s := range c.sites {
			for _, p := range s.parts {
				if rows := l.rowsOf(r, p); !seen[p.block] {
					terms[l.nameOf(p.form)] += floats.Dot(rows, rows)
					seen[p.block] = true
				}
			}
		}
	}
	return terms
}

func (s *Solver) nameOf(f *form) string {
	if f.term == nil || f.term.Name == "" {
		return s.problem.Terms[0].Name
	}
	return f.term.Name
}
