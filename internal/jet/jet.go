package jet

import "github.com/gomlx/gomlx/core/graph"

// Jet holds a function's derivatives, one for each channel of a Basis. A nil entry is zero.
type Jet []*graph.Node

// Activated is a function applied to a jet.
type Activated struct {
	basis  *Basis
	z      Jet
	slopes []*graph.Node // The function's derivatives at z's value, to one order more than the jet's.
}

// Apply applies f to z.
func (b *Basis) Apply(f Function, z Jet) Activated { return Activated{b, z, f(z[0], b.Order()+1)} }

// Jet returns the jet of f(z).
func (a Activated) Jet() Jet { return a.basis.compose(a.slopes, a.z) }

// Pull is the adjoint: given how much a sum gains from each channel of f(z), it returns how much from each channel of
// z. A change δ of z changes f(z) by the product f'(z)·δ.
func (a Activated) Pull(gain Jet) Jet {
	slope := a.basis.compose(a.slopes[1:], a.z)
	out := make(Jet, len(a.z))
	for c, rule := range a.basis.leibniz {
		for _, m := range rule {
			to := m.factors[1]
			out[to] = add(out[to], scale(m.coefficient, mul(slope[m.factors[0]], gain[c])))
		}
	}
	return out
}

// compose is Faà di Bruno's formula, for the function that has these derivatives at z's value.
func (b *Basis) compose(slopes []*graph.Node, z Jet) Jet {
	out := Jet{slopes[0]}
	for _, formula := range b.bell[1:] {
		byDegree := make([]*graph.Node, len(slopes))
		for _, m := range formula {
			product := z[m.factors[0]]
			for _, c := range m.factors[1:] {
				product = mul(product, z[c])
			}
			byDegree[len(m.factors)] = add(byDegree[len(m.factors)], scale(m.coefficient, product))
		}
		var sum *graph.Node
		for k, polynomial := range byDegree {
			sum = add(sum, mul(slopes[k], polynomial))
		}
		out = append(out, sum)
	}
	return out
}

func add(a, b *graph.Node) *graph.Node {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return graph.Add(a, b)
}

func mul(a, b *graph.Node) *graph.Node {
	if a == nil || b == nil {
		return nil
	}
	return graph.Mul(a, b)
}

func scale(factor float64, a *graph.Node) *graph.Node {
	if a == nil || factor == 1 {
		return a
	}
	return graph.MulScalar(a, factor)
}
