package jet

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
)

// Basis lists the derivatives that a jet carries, and how they combine.
type Basis struct {
	// Channels are closed under taking lower derivatives. The first is the value.
	Channels []expr.Derivative

	// bell holds Faà di Bruno's formula: channel c of f(z) is the sum over bell[c] of f's k-th derivative times the
	// monomial, where k is the monomial's degree.
	bell [][]monomial
	// leibniz holds the product rule: channel c of fg is the sum over leibniz[c] of f's first factor times g's second.
	leibniz [][]monomial
}

// monomial is a multiple of a product of channels.
type monomial struct {
	coefficient float64
	factors     []int
}

// Channels returns the fewest channels that hold the needed derivatives. A Laplacian is over the space axes, and costs
// their first derivatives and one channel more.
func Channels(needs []expr.Derivative, space []int) []expr.Derivative {
	set := map[expr.Derivative]bool{"": true}
	for _, d := range needs {
		if d != expr.Laplacian {
			addWithLower(set, d)
			continue
		}
		set[d] = true
		for _, axis := range space {
			set[expr.Partial(axis)] = true
		}
	}
	return slices.SortedFunc(maps.Keys(set), func(p, q expr.Derivative) int {
		return cmp.Or(cmp.Compare(p.Order(), q.Order()), cmp.Compare(p, q))
	})
}

// NewBasis returns the basis of those Channels.
func NewBasis(needs []expr.Derivative, space []int) *Basis {
	b := &Basis{Channels: Channels(needs, space)}
	for c, d := range b.Channels {
		var bell, leibniz []monomial
		if d == expr.Laplacian {
			bell, leibniz = []monomial{{1, []int{c}}}, []monomial{{1, []int{0, c}}, {1, []int{c, 0}}}
			for _, axis := range space {
				i := b.Index(expr.Partial(axis))
				bell, leibniz = append(bell, monomial{1, []int{i, i}}), append(leibniz, monomial{2, []int{i, i}})
			}
		} else {
			bell, leibniz = []monomial{{1, nil}}, []monomial{{1, []int{0, 0}}}
			for _, axis := range d.Axes() {
				bell, leibniz = b.chainRule(bell, axis), collect(b.productRule(leibniz, axis))
			}
		}
		b.bell, b.leibniz = append(b.bell, bell), append(b.leibniz, leibniz)
	}
	return b
}

func addWithLower(set map[expr.Derivative]bool, d expr.Derivative) {
	if set[d] {
		return
	}
	set[d] = true
	for i := range d.Order() {
		addWithLower(set, expr.Partial(slices.Delete(d.Axes(), i, i+1)...))
	}
}

// Index returns the channel that holds a derivative, or -1.
func (b *Basis) Index(d expr.Derivative) int { return slices.Index(b.Channels, d) }

// Order returns the highest order of any channel.
func (b *Basis) Order() int { return b.Channels[len(b.Channels)-1].Order() }

// productRule differentiates a sum of monomials along an axis.
func (b *Basis) productRule(sum []monomial, axis int) (out []monomial) {
	for _, m := range sum {
		for i, c := range m.factors {
			factors := slices.Clone(m.factors)
			factors[i] = b.Index(expr.Partial(append(b.Channels[c].Axes(), axis)...))
			out = append(out, monomial{m.coefficient, factors})
		}
	}
	return out
}

// chainRule differentiates Faà di Bruno's sum along an axis.
func (b *Basis) chainRule(sum []monomial, axis int) []monomial {
	out := b.productRule(sum, axis)
	for _, m := range sum {
		out = append(out, monomial{m.coefficient, append(slices.Clone(m.factors), b.Index(expr.Partial(axis)))})
	}
	for _, m := range out {
		slices.Sort(m.factors)
	}
	return collect(out)
}

// collect adds up equal monomials.
func collect(sum []monomial) (out []monomial) {
	for _, m := range sum {
		if i := slices.IndexFunc(out, func(o monomial) bool { return slices.Equal(o.factors, m.factors) }); i >= 0 {
			out[i].coefficient += m.coefficient
		} else {
			out = append(out, m)
		}
	}
	return out
}
