package windows

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/models"
)

// passage is a window that has been accepted. It does not change.
type passage struct {
	*window
	system, before *system   // Those of the window and of the one before it.
	from           []float64 // The fields at the end of that one, or nil.
	trend, roots   []float64
	share          float64 // The solution's error is taken for this share of the twin's difference.
	crossed        int     // The test that it ends at, or -1.
}

// stored returns the window as a model has it, with only so many of the fields.
func (p *passage) stored(fields int) models.Window {
	var coefficients []float64
	end := legendre01(1)
	for _, run := range p.system.runs {
		for i := run.From; i < run.To && run.Field < fields; i++ {
			trend := lanes.At(p.trend, i)[:]
			coefficients = append(append(coefficients, p.start[i*width]+(p.z[i*width+last]-floats.Dot(trend, end[1:]))), trend...)
		}
	}
	return models.Window{Span: p.Span, List: p.system.list, Coefficients: slices.Clone(coefficients)}
}
