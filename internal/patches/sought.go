package patches

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// sought says which of a pencil's eigenvalues μ are wanted, and at what shift they are best found.
type sought struct {
	*pde.Pencil
	ends
	count       int
	least, most float64 // The bounds that the problem gives,
	cut         bool    // or that leave out what another search has found.
}

func newSought(p *pde.Pencil, e ends) sought {
	u := p.Eigenvalue
	s := sought{Pencil: p, ends: e, count: p.Count(), least: u.Min, most: u.Max}
	switch {
	case p.Power == 1:
	case u.Lowest && u.Min < 0 && math.IsInf(u.Max, 1): // A negative μ, whose root may be imaginary, must not be skipped unseen.
		s.least = math.Inf(-1)
	default:
		from, to := p.Mu(max(u.Min, 0)), p.Mu(u.Max)
		s.least, s.most = min(from, to), max(from, to)
	}
	return s
}

// direction returns 1 if the wanted values are the lowest, -1 if the highest, and 0 if the nearest to a target. A spectrum
// with no lowest is taken from its other end, and one with no end at all from zero.
func (s sought) direction(values []float64) float64 {
	switch {
	case !s.Eigenvalue.Lowest:
		return 0
	case s.low > s.high && len(values) > 0: // Only the values can tell which way they go on.
		return math.Copysign(1, floats.Sum(values))
	case expr.Finite(s.low):
		return 1
	case expr.Finite(s.high):
		return -1
	case expr.Finite(s.least):
		return 1
	case expr.Finite(s.most):
		return -1
	}
	return 0
}

// target returns the μ from which the wanted values begin.
func (s sought) target(direction float64) (mu float64) {
	switch {
	case !s.Eigenvalue.Lowest:
		mu = s.Mu(s.Eigenvalue.Start)
	case s.low > s.high:
	case direction > 0:
		mu = s.low
	case direction < 0:
		mu = s.high
	}
	return min(max(mu, s.least), s.most)
}

// ranked returns the indices of the values that may be wanted, the best first.
func (s sought) ranked(values []float64, possible []bool) (order []int) {
	const slack = 1e-6 // An eigenvalue on a bound, as zero often is, is not found exactly.
	for i, mu := range values {
		if room := slack * (s.scale + math.Abs(mu)); mu >= s.least-room && mu <= s.most+room && (possible == nil || possible[i]) {
			order = append(order, i)
		}
	}
	direction := s.direction(values)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.rank(values[a], direction), s.rank(values[b], direction)) })
	return order
}

// nearestFirst returns the indices of the known values that a search begins from.
func (s sought) nearestFirst(values []float64) []int {
	order, centre := appendRange(nil, 0, len(values)), 0.0
	if ranked := s.ranked(values, nil); ranked != nil {
		centre = values[ranked[0]]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(values[a]-centre), math.Abs(values[b]-centre)) })
	return order[:min(len(order), mostGrowth*blockSize(s.count))]
}

// beyond returns what is still sought once so many values have been found, all before a cut.
func (s sought) beyond(found int, cut, direction float64) sought {
	if s.count, s.cut = s.count-found, true; direction > 0 {
		s.least = cut
	} else {
		s.most = cut
	}
	return s
}

func (s sought) rank(mu, direction float64) float64 {
	switch {
	case direction != 0:
		return direction * mu
	case s.Eigenvalue.Lowest:
		return math.Abs(mu)
	}
	return math.Abs(s.Value(mu) - s.Eigenvalue.Start)
}

// margin returns how far the shift keeps from the values. Least squares cannot see a mode that is nearer to it than the
// mode's own residual, and a far shift makes the iteration slow.
func (s sought) margin(values []float64, order []int) float64 {
	const share, ofAll, none, beyond = 0.0731, 1e-3, 1e-9, 3
	spread := func(values []float64) float64 { return slices.Max(values) - slices.Min(values) }
	if len(order) == 0 || spread(values) < none*s.scale {
		return share * s.scale
	}
	var first []float64
	for _, i := range order[:min(s.count+beyond, len(order))] {
		first = append(first, values[i])
	}
	return max(share*spread(first), ofAll*spread(values))
}

// firstShift returns one from which no wanted value can hide, given any that are known.
func (s sought) firstShift(values []float64) float64 {
	direction, margin := s.direction(values), s.margin(values, s.ranked(values, nil))
	if direction == 0 {
		return s.clear(values, margin)
	}
	return s.target(direction) - direction*margin
}

// clear returns a shift near the target and not near any value.
func (s sought) clear(values []float64, margin float64) float64 {
	const step, tries = -1.3, 8
	shift, offset := 0.0, margin/2
	for range tries {
		if shift, offset = s.target(0)+offset, offset*step; clearance(values, shift) > margin/4 {
			break
		}
	}
	return shift
}

func clearance(values []float64, shift float64) float64 {
	least := math.Inf(1)
	for _, mu := range values {
		least = min(least, math.Abs(mu-shift))
	}
	return least
}

// nextShift returns the same shift if it suits the values, and otherwise a better one. It closes in on the end of the
// spectrum by strides, so that it passes no value unseen.
func (s sought) nextShift(values []float64, shift float64) float64 {
	const near, far, stride = 1.0 / 8, 16, 8
	order, direction := s.ranked(values, nil), s.direction(values)
	margin := s.margin(values, order)
	if len(order) == 0 {
		return shift
	}
	if direction == 0 {
		if clearance(values, shift) > near*margin && math.Abs(shift-s.target(0)) < far*margin {
			return shift
		}
		return s.clear(values, margin)
	}
	switch distance := direction * (values[order[0]] - shift); {
	case distance > far*margin:
		return values[order[0]] - direction*max(margin, distance/stride)
	case distance < near*margin:
		return values[order[0]] - direction*max(margin, -distance)
	}
	return shift
}

// reach returns the distance from the shift within which all values must be known, for the best to be the wanted ones.
func (s sought) reach(values []float64, order []int, shift float64) float64 {
	from, to, direction := s.least, s.most, s.direction(values)
	if direction > 0 {
		from = shift
	} else if direction < 0 {
		to = shift
	}
	if len(order) >= s.count {
		last := values[order[s.count-1]]
		opposite := -last
		if direction != 0 {
			opposite = shift
		} else if start := s.Eigenvalue.Start; !s.Eigenvalue.Lowest {
			if opposite = 2*start - s.Value(last); s.Power != 1 {
				opposite = max(opposite, 0)
			}
			opposite = s.Mu(opposite)
		}
		from, to = max(from, min(last, opposite)), min(to, max(last, opposite))
	}
	return max(math.Abs(from-shift), math.Abs(to-shift))
}
