package models

import "github.com/gopinn/gopinn/pde/geometry"

// Interval bounds one coordinate.
type Interval struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Bounds returns the intervals of a domain's coordinates, but for the periodic ones.
func Bounds(d *geometry.Domain) (bounds []Interval) {
	for _, a := range d.Axes {
		if !a.Periodic {
			bounds = append(bounds, Interval{a.Name, a.Low, a.High})
		}
	}
	return bounds
}

// TrainedOn returns the model's Domain. If it has none, the scaling of its inputs stands in, which is right unless it
// has moved with its first layer fixed.
func (m *Model) TrainedOn() (bounds []Interval) {
	if m.Domain != nil {
		return m.Domain
	}
	for _, n := range m.Perceptrons() {
		for _, in := range n.Inputs {
			bounds = append(bounds, Interval{in.Expression, in.Centre - in.Radius, in.Centre + in.Radius})
		}
	}
	return bounds
}
