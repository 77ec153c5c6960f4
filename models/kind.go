package models

import "slices"

// Kind returns the kind of the Spec that describes the model.
func (m *Model) Kind() string {
	if m.Patches != nil {
		return Patched
	}
	if slices.ContainsFunc(m.Networks, func(n Network) bool { return n.Layers[0].Scale != nil }) {
		return Mscale
	}
	return MLP
}
