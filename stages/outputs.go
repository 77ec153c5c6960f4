package stages

import (
	"github.com/gopinn/gopinn/internal/bands"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// withOutputs adds the outputs to the measurements of a model whose solver has no dual solution to judge them by.
func withOutputs(m estimate.Measurements, host *xla.Backend, model *models.Model, p *pde.Problem) (estimate.Measurements, error) {
	if len(p.Outputs) == 0 {
		return m, nil
	}
	errors, err := bands.New(host, model, p, m.Score())
	if err != nil {
		return m, err
	}
	_ = errors.Refine() // Where it fails, the verdict does too, and the rough errors will do.
	m.Outputs, err = errors.Outputs()
	return m, err
}
