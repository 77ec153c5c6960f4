package models

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Fit is how a model is fitted to measurements, and what their noise leaves open. It does not change once made.
type Fit struct {
	// Slack is how much the measurements count against the equations, both in natural units.
	Slack float64 `json:"slack"`
	// Held says that the unknowns keep their first guesses for now.
	Held bool `json:"held,omitempty"`
	// Left is the time at the end of the domain for which the equations are not solved yet.
	Left float64 `json:"left,omitempty"`
	// Noise is, by measured column, the standard deviation that its weight assumes, or the factor of its sigma.
	Noise []float64 `json:"noise"`
	// Roughness is, by field, the size that is expected of its high derivatives, or 0 if it is not smoothed.
	Roughness []float64 `json:"roughness"`

	// Deviations are independent changes of one standard error, each of the patches' coefficients and then of the
	// unknowns. The sum of their outer products is the covariance. Only a finished model has them.
	Deviations [][]float64 `json:"-"`
	// Witness is the patches that those belong to, if the model is a network.
	Witness *Patches `json:"witness,omitempty"`
}

const deviationsName = "fit.deviations"

// Deviated returns a model of patches, and then that model with a share of each of the Deviations added to it. It
// returns none if there are none.
func (m *Model) Deviated(share float64) (models []*Model) {
	if m.Fit == nil || m.Fit.Deviations == nil {
		return nil
	}
	p := m.Fit.patches(m)
	own := append(p.Coefficients(), m.UnknownValues()...)
	for _, deviation := range append([][]float64{make([]float64, len(own))}, m.Fit.Deviations...) {
		x := floats.AddScaledTo(make([]float64, len(own)), own, share, deviation)
		d := &Model{Patches: p.With(x), Constants: slices.Clone(m.Constants), Domain: m.Domain}
		for k := range d.Constants {
			d.Constants[k].Value = x[len(x)-len(d.Constants)+k]
		}
		models = append(models, d)
	}
	return models
}

func (f *Fit) patches(m *Model) *Patches {
	if m.Patches != nil {
		return m.Patches
	}
	return f.Witness
}

func (f *Fit) tensors() (tensors []Tensor) {
	if f == nil {
		return nil
	}
	if f.Witness != nil {
		tensors = f.Witness.tensors()
	}
	if d := f.Deviations; d != nil {
		tensors = append(tensors, Tensor{deviationsName, []int{len(d), len(d[0])}, slices.Concat(d...), true})
	}
	return tensors
}

// assemble is the inverse of tensors, for a model that has all else.
func (f *Fit) assemble(m *Model, tensors []Tensor) (err error) {
	if f == nil {
		return nil
	}
	if f.Witness != nil {
		if f.Witness, err = f.Witness.assemble(tensors); err != nil {
			return err
		}
	}
	data := byName(tensors)[deviationsName].Data
	if len(data) == 0 {
		return nil
	}
	p := f.patches(m)
	if p == nil || p.Evolution != nil || len(data)%(p.Size()+len(m.Constants)) != 0 {
		return errors.New("the fit's deviations do not fit its patches")
	}
	f.Deviations = slices.Collect(slices.Chunk(slices.Clone(data), p.Size()+len(m.Constants)))
	return nil
}
