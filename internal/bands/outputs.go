package bands

import (
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
)

// Outputs returns the problem's outputs. The error of each is as if those of all its points added up.
func (e *Errors) Outputs() ([]estimate.Output, error) {
	return outputs.New(e.host, e.problem).On(e.model).Outputs(outputs.Side(e.problem), e.variations, func(_ int, f outputs.Functional) (outputs.Error, error) {
		bound, err := f.Bound(e.Of)
		return outputs.Error{Numerical: bound}, err
	})
}
