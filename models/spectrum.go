package models

import (
	"errors"
	"slices"
)

// Spectrum is the modes of an eigenvalue problem, all on the model's patches. The first is the model's own solution.
type Spectrum struct {
	// Found is how many of the first modes answer the problem. They ascend. The rest are their neighbours, which may be rough.
	Found int    `json:"found"`
	Modes []Mode `json:"-"`
}

// Mode is an eigenvalue and its shape.
type Mode struct {
	Value        float64
	Error        float64 // Of the value: absolute, and +Inf until it is estimated.
	Coefficients []float64
}

// Modes returns those that answer an eigenvalue problem, or nil.
func (m *Model) Modes() []Mode {
	if m.Spectrum == nil {
		return nil
	}
	return m.Spectrum.Modes[:m.Spectrum.Found]
}

// WithMode returns the model whose solution is one of the spectrum's modes, counted from 0.
func (m *Model) WithMode(i int) *Model {
	next, mode := m.Clone(), m.Spectrum.Modes[i]
	next.Patches, next.Constants[0].Value = m.Patches.With(mode.Coefficients), mode.Value
	return next
}

func (s *Spectrum) tensors(size int) []Tensor {
	n := len(s.Modes)
	var values, errors, coefficients []float64
	for _, mode := range s.Modes {
		values, errors, coefficients = append(values, mode.Value), append(errors, mode.Error), append(coefficients, mode.Coefficients...)
	}
	return []Tensor{{"modes.values", []int{n}, values, true}, {"modes.errors", []int{n}, errors, true}, {"modes.coefficients", []int{n, size}, coefficients, true}}
}

// assembleSpectrum is the inverse of tensors. It trusts nothing that it reads.
func (m *Model) assembleSpectrum(named map[string]Tensor) error {
	s, size := m.Spectrum, m.Patches.Size()
	if s == nil {
		return nil
	}
	values, estimates, coefficients := named["modes.values"].Data, named["modes.errors"].Data, slices.Clone(named["modes.coefficients"].Data)
	if len(m.Constants) != 1 || m.Evolution() != nil || s.Found < 0 || s.Found > len(values) || len(estimates) != len(values) || len(coefficients) != size*len(values) {
		return errors.New("the modes lack a tensor, or do not fit the patches")
	}
	for i, value := range values {
		s.Modes = append(s.Modes, Mode{value, estimates[i], coefficients[i*size:][:size:size]})
	}
	return nil
}
