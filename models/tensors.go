package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Tensor is a named array of a model's numbers.
type Tensor struct {
	Name    string
	Shape   []int
	Data    []float64
	Trained bool
}

func layerName(network, layer int) string { return fmt.Sprintf("net%d.layer%d", network, layer) }

func (b Block) name() string { return layerName(b.Network, b.Layer) + "." + string(b.Part) }

const unknownsName = "unknowns"

// Header returns, as JSON, all of the model but its Tensors.
func (m *Model) Header() string {
	text, err := json.Marshal(m)
	if err != nil { // Only a scale that is not finite could do this.
		panic(err)
	}
	return string(text)
}

// Tensors returns the model's numbers, as they are stored.
func (m *Model) Tensors() (tensors []Tensor) {
	for _, b := range m.Blocks() {
		tensors = append(tensors, Tensor{b.name(), b.Shape, b.Data(), b.Trained})
	}
	if m.Patches != nil {
		tensors = m.Patches.tensors()
	}
	if m.Spectrum != nil {
		tensors = append(tensors, m.Spectrum.tensors(m.Patches.Size())...)
	}
	if len(m.Constants) > 0 {
		unknowns := Tensor{Name: unknownsName, Shape: []int{len(m.Constants)}, Trained: true}
		for _, u := range m.Constants {
			unknowns.Data = append(unknowns.Data, u.Value)
		}
		tensors = append(tensors, unknowns)
	}
	return append(tensors, m.Fit.tensors()...)
}

func byName(tensors []Tensor) map[string]Tensor {
	named := map[string]Tensor{}
	for _, t := range tensors {
		named[t.Name] = t
	}
	return named
}

// Assemble is the inverse of Header and Tensors. An Evolution then lacks its windows, which ReadRecords gives it.
func Assemble(header string, tensors []Tensor) (*Model, error) {
	m := &Model{}
	if err := json.Unmarshal([]byte(header), m); err != nil {
		return nil, fmt.Errorf("the model's header: %w", err)
	}
	named := byName(tensors)
	for _, b := range m.slots() {
		if t, found := named[b.name()]; found {
			if !slices.Equal(t.Shape, b.Shape) {
				return nil, fmt.Errorf("tensor %s has shape %v, and the model needs %v", t.Name, t.Shape, b.Shape)
			}
			*b.slot = slices.Clone(t.Data)
		}
	}
	values := named[unknownsName].Data
	if len(values) != len(m.Constants) {
		return nil, fmt.Errorf("the model has %d unknowns and %d values for them", len(m.Constants), len(values))
	}
	for i, v := range values {
		m.Constants[i].Value = v
	}
	if m.Patches == nil {
		m.Spectrum = nil
		return m, errors.Join(m.whole(), m.Fit.assemble(m, tensors))
	}
	if len(m.Networks) > 0 {
		return nil, errors.New("the model has both patches and a network")
	}
	var err error
	if m.Patches, err = m.Patches.assemble(tensors); err != nil {
		return nil, err
	}
	return m, errors.Join(m.Fit.assemble(m, tensors), m.assembleSpectrum(named))
}

// whole checks that each layer has its arrays, and takes what the one before gives.
func (m *Model) whole() error {
	if len(m.Networks) == 0 {
		return errors.New("the model has no network")
	}
	for i, n := range m.Networks {
		width := len(n.Inputs)
		for j, l := range n.Layers {
			if l.In != width || l.Bias == nil || l.Weight == nil && (l.U == nil || l.Sigma == nil || l.V == nil) {
				return fmt.Errorf("%s lacks a tensor, or does not fit the layer before", layerName(i, j))
			}
			width = l.Out
		}
		if len(n.Layers) == 0 || width != len(n.Outputs) || Activation(n.Activation) == nil {
			return fmt.Errorf("network %d does not fit its outputs, or has an activation that this release lacks", i)
		}
	}
	return nil
}
