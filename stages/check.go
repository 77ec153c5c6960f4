package stages

import (
	"fmt"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/internal/scales"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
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
					t.Name, t.Typed(k), p.Domain.Describe(points, at))
			}
		}
	}
	if err := st.checkModes(); err != nil || st.Marches() {
		return err
	}
	if st.BeginsWithPatches() { // They refine only as far as memory allows.
		return patches.Check(p)
	}
	if p.Fluxes != nil {
		return pde.Invalid("it would need a field for each flux that jumps")
	}
	parameters, trained, err := models.Count(p, st.spec(), st.train())
	if err != nil {
		return err
	}
	if err := st.trainsSomething(trained); err != nil {
		return err
	}
	return st.fitsInMemory(parameters, trained)
}

// CheckSource refuses a model that a stage cannot start from. It looks at no weights, so the model need not be trained.
func CheckSource(st *Stage, source *models.Model) (err error) {
	defer xla.Recover(&err)
	if err := source.Fits(st.Problem, st.Model); err != nil {
		return fmt.Errorf("stage %s: %w", st.Name, err)
	}
	if source.Factor != "" && source.Factor != discretise.Factor(st.Problem) {
		return pde.Invalid("stage %s: its source is zero on its sphere by construction, which does not suit this problem: "+
			"train the source with hidden under [model], or use a pretrain stage", st.Name)
	}
	if st.Kind == Adapt {
		_, err := st.sharedPoints(st.Problem, source.TrainedOn(), source)
		return err
	}
	if source.Patches != nil {
		return pde.Invalid(`stage %s: its source is patches, which have no weights to finetune: put a stage of kind = "adapt" between, `+
			`whose network they teach, or make the source a network with kind = "mlp" under its [model]`, st.Name)
	}
	trained := len(st.Problem.Unknowns)
	for _, n := range source.Perceptrons() {
		if st.train() != models.Sigma || len(n.Hidden()) > 1 {
			trained++
		}
	}
	return st.trainsSomething(trained)
}

// Outline returns a model with the shape and the domain that a stage's will have, for CheckSource.
func Outline(st *Stage, source *models.Model) (m *models.Model, err error) {
	defer xla.Recover(&err)
	if st.BeginsWithPatches() {
		whole := models.NewPatches(st.Problem, nil)
		whole.List = []models.Patch{{Box: st.Problem.Domain.Box()}}
		return &models.Model{Patches: whole, Domain: models.Bounds(st.Problem.Domain)}, nil
	}
	if st.Kind == Pretrain || source.Patches != nil {
		return models.New(st.Problem, st.spec(), 0)
	}
	m = new(*source)
	m.Domain = models.Bounds(st.Problem.Domain)
	return m, nil
}

func (st *Stage) trainsSomething(trained int) error {
	if trained > 0 {
		return nil
	}
	return pde.Invalid(`stage %s: train = "sigma" needs at least two hidden layers: it trains the matrices between them`, st.Name)
}

// undefinedAt returns the first point at which a residual is not finite for any of a few values of the fields, or -1.
func undefinedAt(p *pde.Problem, residual *expr.Expr, points expr.Points) int {
	values := expr.Values{Points: points}
	for _, u := range p.Unknowns {
		values.Unknowns = append(values.Unknowns, u.Start)
	}
	defined := make([]bool, points.Len())
	for _, guess := range []float64{0.37, -0.37, 1e-9, 37, 1e9, 0} {
		levels := make([]float64, len(p.Fields))
		if guess == 0 { // An exponential may overflow but near the fields' own levels, which take longer to find.
			levels = scales.Rests(p, scales.FirstGuesses(p))
		}
		values.Field = func(field int, d expr.Derivative) []float64 {
			if guess == 0 && d == "" {
				return slices.Repeat(levels[field:field+1], points.Len())
			}
			return slices.Repeat([]float64{guess * (1 + 0.1*float64(field+d.Order()))}, points.Len())
		}
		for i, v := range expr.Evaluate(values, residual)[0] {
			defined[i] = defined[i] || expr.Finite(v)
		}
		if !slices.Contains(defined, false) {
			break
		}
	}
	return slices.Index(defined, false)
}
