package estimate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/pde/expr"
)

// addFit adds what was found of any measurements.
func (v *Verdict) addFit(m Measurements) {
	var names []string
	for _, u := range m.Unknowns {
		if names = append(names, u.Name); u.OnBound && v.Passed {
			v.Remarks = append(v.Remarks, fmt.Sprintf("%s rests on its bound, %g: the best fit lies beyond it, and the standard errors do not allow for that", u.Name, u.Value))
		}
	}
	if m.Findings == nil {
		return
	}
	v.Covariance = map[string]map[string]float64{}
	for _, a := range m.Unknowns {
		v.Covariance[a.Name] = map[string]float64{}
		for _, b := range m.Unknowns {
			switch {
			case a.Name == b.Name:
				v.Covariance[a.Name][b.Name] = a.StandardError * a.StandardError
			case expr.Finite(a.StandardError + b.StandardError):
				v.Covariance[a.Name][b.Name] = floats.Dot(a.Deviations, b.Deviations)
			default:
				v.Covariance[a.Name][b.Name] = math.NaN()
			}
		}
		if a.StandardError > math.Abs(a.Value) && expr.Finite(a.StandardError) && !a.OnBound {
			v.Remarks = append(v.Remarks, fmt.Sprintf("the data do not tell %s from zero", a.Name))
		}
	}
	v.Noise, v.Remarks = m.Findings.Noise, slices.Concat(v.Remarks, m.Findings.Remarks, fit.Correlated(names, v.Covariance))
	if misfit := m.Findings.Misfit; misfit.Share > leastMisfit && v.Passed {
		v.Remarks = append(v.Remarks, "the model does not quite fit the data, so the standard errors are too small: "+misfit.Text)
	}
}

// fewRows says that the measurements are fewer than the unknowns, if they are.
func (m Measurements) fewRows() string {
	if m.Findings == nil || m.Findings.Rows >= len(m.Unknowns) {
		return ""
	}
	return fmt.Sprintf(": %d unknowns need as many measurements, and there are only %d", len(m.Unknowns), m.Findings.Rows)
}

// refitted returns a network's measurements with a witness's account of the data. The network's equations have bent towards
// their noise, so its distance from the witness is its numerical error.
func (m Measurements) refitted(w Witness) Measurements {
	m.Findings, m.Error, m.Noise, m.Unknowns = w.Findings, math.Inf(1), 0, slices.Clone(m.Unknowns)
	for k, other := range w.Unknowns {
		u := &m.Unknowns[k]
		u.StandardError, u.Deviations = math.Hypot(other.StandardError, u.Value-other.Value), other.Deviations
	}
	m.Where = w.Where
	return m
}
