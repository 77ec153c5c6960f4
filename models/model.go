package models

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Model is a problem's solution: networks for its fields, and values for its unknowns.
type Model struct {
	// Networks has one for each set of coordinates that some fields depend on, and then any of waves or corrections.
	Networks []Network `json:"networks"`
	// Factor, if given, is a formula of the coordinates that multiplies each of the networks' fields.
	Factor string `json:"factor,omitempty"`
	// Patches stands in place of the networks in a model of that kind.
	Patches   *Patches  `json:"patches,omitempty"`
	Constants []Unknown `json:"unknowns,omitempty"`
	Spectrum  *Spectrum `json:"modes,omitempty"` // Nil but in the patches of an eigenvalue problem.
	Train     Train     `json:"train"`
	// Domain bounds the coordinates that it was trained on, but for periodic ones. The first release did not record it.
	Domain []Interval `json:"domain,omitempty"`
	// Fit is nil but for a model of measurements.
	Fit *Fit `json:"fit,omitempty"`
}

// Unknown is a constant that training finds.
type Unknown struct {
	Name  string  `json:"name"`
	Value float64 `json:"-"`
	// Scale is the unit in which the optimiser sees the value: a power of two, so that no digit is lost.
	Scale float64 `json:"scale"`
}

// Network is a multilayer perceptron between scaled inputs and scaled outputs.
type Network struct {
	Inputs     []Input  `json:"inputs"`
	Outputs    []Output `json:"outputs"`
	Activation string   `json:"activation"`
	Layers     []Layer  `json:"layers"`
	// TrainScales lets the first layer's Scale train.
	TrainScales bool `json:"train_scales,omitempty"`
	// Corrects says that its outputs are small, and add to those of earlier networks.
	Corrects bool `json:"corrects,omitempty"`
}

// Input is (expression - centre)/radius, for an expression of the coordinates.
type Input struct {
	Expression string  `json:"expression"`
	Centre     float64 `json:"centre"`
	Radius     float64 `json:"radius"`
	Feature    bool    `json:"feature,omitempty"` // Not one of the inputs that every network on this domain has.
}

// Output makes a field of a last-layer unit y: shift + scale·y.
type Output struct {
	Field string  `json:"field"`
	Shift float64 `json:"shift"`
	Scale float64 `json:"scale"`
	// Correction is the factor by which Scale differs from what the problem suggested, if that was found wrong.
	Correction float64 `json:"correction,omitempty"`
}

// Correct multiplies the scale by a factor, and remembers that.
func (o *Output) Correct(factor float64) {
	if factor != 1 {
		o.Scale, o.Correction = o.Scale*factor, cmp.Or(o.Correction, 1)*factor
	}
}

// Layer maps h to Scale∘(Wh + Bias). Matrices are row-major.
type Layer struct {
	In  int `json:"in"`
	Out int `json:"out"`

	Weight []float64 `json:"-"` // Out × In; nil if factored.
	Bias   []float64 `json:"-"`
	Scale  []float64 `json:"-"` // Nil but in the first layer of a multi-scale network.

	// A factored layer has W = U·diag(Sigma)·Vᵀ.
	U, Sigma, V []float64 `json:"-"`
}

// Matrix returns W, which the caller must not change.
func (l *Layer) Matrix() []float64 {
	if l.Sigma == nil {
		return l.Weight
	}
	rank := len(l.Sigma)
	var left, w mat.Dense
	// A product with a diagonal matrix would cost gonum as much as any other, and without its fast loops.
	left.Apply(func(_, j int, u float64) float64 { return u * l.Sigma[j] }, mat.NewDense(l.Out, rank, l.U))
	w.Mul(&left, mat.NewDense(l.In, rank, l.V).T())
	return w.RawMatrix().Data
}

// Hidden returns the widths of the hidden layers.
func (n *Network) Hidden() (widths []int) {
	for _, l := range n.Layers[1:] {
		widths = append(widths, l.In)
	}
	return widths
}

// Widest returns the width of the widest layer.
func (m *Model) Widest() (width int) {
	for _, n := range m.Networks {
		for _, l := range n.Layers {
			width = max(width, l.Out)
		}
	}
	return width
}

// Clone returns a copy that shares nothing with the model but its Patches, Spectrum and Fit, which do not change.
func (m *Model) Clone() *Model {
	c := &Model{Networks: slices.Clone(m.Networks), Factor: m.Factor, Patches: m.Patches, Constants: slices.Clone(m.Constants), Train: m.Train, Domain: slices.Clone(m.Domain), Fit: m.Fit, Spectrum: m.Spectrum}
	for i := range c.Networks {
		n := &c.Networks[i]
		n.Inputs, n.Outputs, n.Layers = slices.Clone(n.Inputs), slices.Clone(n.Outputs), slices.Clone(n.Layers)
	}
	for _, b := range c.slots() {
		*b.slot = slices.Clone(*b.slot)
	}
	return c
}

// Unknowns returns each unknown's value by name.
func (m *Model) Unknowns() map[string]float64 {
	values := map[string]float64{}
	for _, u := range m.Constants {
		values[u.Name] = u.Value
	}
	return values
}

// Unit returns which of the network's outputs is a field's, or -1.
func (n *Network) Unit(field string) int {
	return slices.IndexFunc(n.Outputs, func(o Output) bool { return o.Field == field })
}

// Find returns the first network that computes a field and which of its outputs that is, or -1 for both.
func (m *Model) Find(field string) (network, output int) {
	for i, n := range m.Networks {
		if j := n.Unit(field); j >= 0 {
			return i, j
		}
	}
	return -1, -1
}

// Output returns the scaling of a field that the model has.
func (m *Model) Output(field string) Output {
	network, output := m.Find(field)
	return m.Networks[network].Outputs[output]
}
