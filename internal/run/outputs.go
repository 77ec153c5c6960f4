package run

import (
	"fmt"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/estimate"
)

// outputTexts identifies each of a stage's outputs, by name.
func outputTexts(s *experiments.Stage) map[string]string {
	texts := map[string]string{}
	for _, o := range s.Problem.Outputs {
		texts[o.Name] = fmt.Sprintf("%q %q", o.Value, o.At)
	}
	return texts
}

// numbersOf returns the values and the errors of the outputs that are no curves.
func numbersOf(all []estimate.Output) (values, errors map[string]float64) {
	values, errors = map[string]float64{}, map[string]float64{}
	for _, o := range all {
		if !o.Curve {
			values[o.Name], errors[o.Name] = o.Values[0], o.Errors[0]
		}
	}
	return values, errors
}
