package bands

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
)

// The depth of a degree says how far it lies below the highest.
const (
	top   = iota // The two highest, since every other one may vanish by symmetry.
	below        // The two before those.
	deep
)

// basis describes a polynomial whose coefficients are by term in space, and then by degree in time.
type basis struct {
	times   int
	terms   []legendre.Index
	order   []int // Of the terms, from the deepest up.
	depths  []int // By term.
	lowered []int // By term: that which has a degree less along its leading axis.
}

func newBasis(degrees legendre.Index, times int) *basis {
	less := func(by int) legendre.Index {
		return legendre.Index{max(degrees[0]-by, 0), max(degrees[1]-by, 0), max(degrees[2]-by, 0)}
	}
	b, places := &basis{times: times, terms: degrees.Terms()}, map[legendre.Index]int{}
	for k, term := range b.terms {
		places[term], b.order = k, append(b.order, k)
		switch {
		case !less(2).Holds(term):
			b.depths = append(b.depths, top)
		case !less(4).Holds(term):
			b.depths = append(b.depths, below)
		default:
			b.depths = append(b.depths, deep)
		}
		leading := 0
		for axis, degree := range term {
			if degree > term[leading] {
				leading = axis
			}
		}
		term[leading] = max(term[leading]-1, 0)
		b.lowered = append(b.lowered, places[term])
	}
	slices.SortStableFunc(b.order, func(i, j int) int { return cmp.Or(b.depths[j]-b.depths[i], b.terms[i].Sum()-b.terms[j].Sum()) })
	return b
}

func (b *basis) depthInTime(degree int) int {
	if degree == 0 {
		return deep
	}
	return min((b.times-1-degree)/2, deep)
}

// foretell sets a tail to the highest coefficients, in space and in time, each times a scale and the factor by which they
// fall there. Those that are smaller than the noise may be nothing else, and so are not reduced below it.
func (b *basis) foretell(tail, coefficients []float64, scale, noise float64) {
	var inSpace, inTime [deep + 1]float64
	for k, depth := range b.depths {
		for j, c := range coefficients[k*b.times:][:b.times] {
			inSpace[depth] += c * c
			inTime[b.depthInTime(j)] += c * c
		}
	}
	factor := func(squares [deep + 1]float64) float64 {
		if squares[top] == 0 {
			return 0
		}
		decay := min(max(math.Sqrt(squares[top]/squares[below]), fastestDecay), 1)
		return max(scale*decay, min(noise/math.Sqrt(squares[top]), 1))
	}
	space, time := factor(inSpace), factor(inTime)
	for k, depth := range b.depths {
		for j := range b.times {
			i := k*b.times + j
			if tail[i] = 0; depth == top {
				tail[i] = space * coefficients[i]
			} else if b.depthInTime(j) == top {
				tail[i] = time * coefficients[i]
			}
		}
	}
}

// lower adds a tail to some coefficients, with each term a degree lower.
func (b *basis) lower(coefficients, tail []float64) {
	for k, depth := range b.depths {
		for j, c := range tail[k*b.times:][:b.times] {
			if depth == top {
				coefficients[b.lowered[k]*b.times+j] += c
			} else if b.depthInTime(j) == top {
				coefficients[k*b.times+j-1] += c
			}
		}
	}
}
