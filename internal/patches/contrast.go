package patches

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lsq/frontal"
)

// contrasts returns by block how many times more its mean counts. A flux that is nothing to a good conductor is much to a
// poor one beside it, and the balance of the first sets its level in the second. So the fluxes balance as closely in each
// material as they do in the poorest.
func (l *linear) contrasts() []float64 {
	type link struct {
		cell int
		rise float64 // Of the logarithm of the conductivity.
	}
	links, sides := make([][]link, len(l.cells)), map[int]link{}
	for i, c := range l.cells {
		for j, s := range c.sites {
			for k, p := range s.parts {
				if s.beyond == nil || !p.differentiates() {
					continue
				}
				own := math.Log(floats.Dot(l.gains(p.form, l.slopes[i][j][k], l.whole, 1), l.norm.sizes))
				if other, seen := sides[p.block]; !seen {
					sides[p.block] = link{i, own}
				} else if rise := own - other.rise; rise-rise == 0 {
					links[other.cell], links[i] = append(links[other.cell], link{i, rise}), append(links[i], link{other.cell, -rise})
				}
			}
		}
	}
	contrasts, levels, reached := slices.Repeat([]float64{1}, len(l.blocks)), make([]float64, len(l.cells)), make([]bool, len(l.cells))
	for first := range l.cells {
		if reached[first] {
			continue
		}
		body, least := []int{first}, 0.0
		reached[first] = true
		for n := 0; n < len(body); n++ {
			from := body[n]
			slices.SortStableFunc(links[from], func(a, b link) int { return cmp.Compare(math.Abs(b.rise), math.Abs(a.rise)) })
			for _, to := range links[from] {
				if !reached[to.cell] {
					reached[to.cell], levels[to.cell], body = true, levels[from]+to.rise, append(body, to.cell)
					least = min(least, levels[to.cell])
				}
			}
		}
		for _, i := range body {
			for _, s := range l.cells[i].sites {
				for _, p := range s.parts {
					if s.moments > 0 && p.differentiates() {
						contrasts[p.block] = max(contrasts[p.block], min(math.Exp(levels[i]-least)/usualContrast, mostContrast))
					}
				}
			}
		}
	}
	return contrasts
}

func (f *form) differentiates() bool {
	return slices.ContainsFunc(f.leaves, func(l leaf) bool { return l.orders.Sum() > 0 })
}

// tests returns a site's for one of its parts.
func (l *linear) tests(s *site, p part) blas64.General {
	if l.contrast == nil || l.contrast[p.block] == 1 {
		return s.tests
	}
	tests := s.tests
	tests.Data = slices.Clone(tests.Data)
	floats.Scale(l.contrast[p.block], frontal.Row(tests, 0))
	return tests
}
