package models

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Dense returns the same function with no matrix factored, and every parameter free to train.
func (m *Model) Dense() *Model {
	dense := m.Clone()
	dense.Train = All
	dense.eachHidden(func(_, _ int, l *Layer) {
		l.Weight, l.U, l.Sigma, l.V = l.Matrix(), nil, nil, nil
	})
	return dense
}

// Restrict returns the same function with only some parameters free. If singular values are among them, the hidden
// matrices are factored; those that already are keep their bases.
func (m *Model) Restrict(train Train) *Model {
	if train == All {
		return m.Dense()
	}
	c := m.Clone()
	c.Train = train
	if train == Sigma || train == SVD {
		c.eachHidden(func(_, _ int, l *Layer) { l.factor() })
	}
	return c
}

// SingularValues returns the names of the hidden matrices, and the singular values of each.
func (m *Model) SingularValues() (names []string, values [][]float64) {
	m.Restrict(Sigma).eachHidden(func(network, layer int, l *Layer) {
		names, values = append(names, layerName(network, layer)), append(values, slices.Clone(l.Sigma))
	})
	return names, values
}

// eachHidden visits the layers between each network's first and last.
func (m *Model) eachHidden(visit func(network, layer int, l *Layer)) {
	for i, n := range m.Perceptrons() {
		for j := 1; j < len(n.Layers)-1; j++ {
			visit(i, j, &n.Layers[j])
		}
	}
}

func (l *Layer) factor() {
	if l.Sigma != nil {
		return
	}
	var svd mat.SVD
	if !svd.Factorize(mat.NewDense(l.Out, l.In, l.Weight), mat.SVDThin) {
		panic(errors.New("the singular value decomposition of a hidden matrix did not converge"))
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	l.Weight, l.U, l.Sigma, l.V = nil, u.RawMatrix().Data, svd.Values(nil), v.RawMatrix().Data
}
