package pde

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// quadrature returns the points of an integral term: a rule over space at each of a few times and parameters.
func (p *Problem) quadrature(t *Term, n int, seed uint64) Points {
	d, space := p.Domain, p.Domain.Space()
	var others []int
	for axis := range d.Axes {
		if !slices.Contains(space, axis) {
			others = append(others, axis)
		}
	}
	// A rule that is repeated at many times is allowed fewer nodes than one that stands alone.
	least := []int{64, 1024, 4096, 4096}[min(len(space), 4)-1]
	groups, nodes := 8*len(t.Place.clauses)+8, max(least, n)
	if p.Dimension(t) > len(space) {
		nodes = max(48, least*2/5)
		groups = min(max(8, n/nodes), 64)
	}
	moments := d.distinct(d.sample(p.piecesOf(t), groups, seed, nil), others)
	var rules []Points
	size := 0
	for i := range moments.Len() {
		if rule := d.rule(moments.at(i), kinks(t.Residuals...), nodes, seed); rule.Len() > 0 {
			rules, size = append(rules, rule), max(size, rule.Len())
		}
	}
	for k, rule := range rules {
		// Groups are made equally long with nodes of no weight.
		padding := rule.Take(make([]int, size-rule.Len()))
		clear(padding.Weight)
		rules[k] = Join(rule, padding)
		rules[k].Measured = [][]float64{slices.Repeat([]float64{1 / floats.Sum(rule.Weight)}, size)}
		rules[k].Group = size
	}
	return Join(append(rules, Points{X: zeros(len(d.Axes), 0)})...)
}

// kinks returns the expressions of the coordinates at whose zeros others change their formula.
func kinks(es ...*Expr) []*Expr {
	var found []*Expr
	walk(func(e *Expr) {
		if comparison, _, _ := branches(e); comparison != nil && len(comparison.Args) == 2 {
			found = append(found, Sub(comparison.Args[0], comparison.Args[1]))
		} else if e.Name == "abs" || e.Name == "sign" {
			found = append(found, e.Args[0])
		}
	}, es...)
	return slices.DeleteFunc(found, func(e *Expr) bool { return !e.ofCoordinates() || !e.Has(OpCoordinate) })
}

// rule returns about n nodes and weights over space, with the other coordinates as in x. It is of high order in up to three
// dimensions, and quasi-Monte Carlo in more or where the domain is too intricate to slice.
func (d *Domain) rule(x []float64, breaks []*Expr, n int, seed uint64) Points {
	space := d.Space()
	at := &piece{domain: d, fixed: map[int]float64{}}
	for axis, v := range x {
		if !slices.Contains(space, axis) {
			at.fixed[axis] = v
		}
	}
	if len(space) > 3 {
		return at.monteCarlo(n, seed)
	}
	order := min(256, int(math.Round(math.Pow(float64(n), 1/float64(len(space))))))
	walls := at.substitute(d.Inside())
	breaks = append(at.substitute(breaks), kinks(walls...)...)
	key := fmt.Sprint("rule ", order, sum(walls).Key(), sum(breaks).Key())
	work := func() Points {
		if len(d.Balls) == 1 && len(d.Balls[0].Axes) == len(space) && len(walls)+len(breaks)+len(d.flatWalls()) == 0 {
			return d.polarRule(d.Balls[0], order)
		}
		for _, b := range d.Balls {
			walls = append(walls, b.wall())
		}
		return newSlicer(d, walls, breaks).rule(order)
	}
	var rule Points
	if slices.ContainsFunc(d.inside, func(wall *level) bool { return !containsAll(space, wall.axes) }) {
		rule = work() // It differs at every moment, so there is no use in keeping it.
	} else {
		rule = Join(cached(d, key, work))
	}
	if rule.Len() == 0 {
		return at.monteCarlo(n, seed)
	}
	for axis, v := range at.fixed {
		rule.X[axis] = slices.Repeat([]float64{v}, rule.Len())
	}
	return rule
}

// monteCarlo weighs n points of a slice of the domain, each by the volume that it stands for.
func (p *piece) monteCarlo(n int, seed uint64) Points {
	if !p.prepare(patience) {
		return Points{}
	}
	d, tried := p.domain, min(1<<20, int(float64(n)/p.yield))
	rule := p.stream(seed)(tried)
	volume := p.candidateArea() * math.Pow(d.unit(d.Space()[0]), float64(len(d.Space())))
	rule.Weight = slices.Repeat([]float64{volume / float64(tried)}, rule.Len())
	_, rounds := p.layout()
	for _, r := range rounds {
		for i, radius := range (Ball{Axes: r.axes}).radii(rule) {
			if dimension := float64(len(r.axes)); r.byRadius {
				rule.Weight[i] *= dimension * math.Pow(radius/r.radius, dimension-1)
			}
		}
	}
	return rule
}

// gauss returns the nodes and weights of the Gauss-Legendre rule on an interval.
func gauss(order int, s span) (nodes, weights []float64) {
	if order == 26 {
		order++ // The weights that gonum v0.17 tabulates for 26 nodes sum to 0.989.
	}
	nodes, weights = make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(nodes, weights, s.low, s.high)
	return nodes, weights
}

// polarRule covers a disc or a solid ball: Gauss in radius and height, and even in angle.
func (d *Domain) polarRule(b Ball, order int) Points {
	radii, radial := gauss(order*3/4, span{0, b.Radius})
	heights, vertical := []float64{0}, []float64{1}
	if len(b.Axes) == 3 {
		heights, vertical = gauss(order*7/8, span{-1, 1})
	}
	angles := order * 3 / 2
	var nodes [][]float64
	var weights []float64
	for i, r := range radii {
		for j, z := range heights {
			for k := range angles {
				sin, cos := math.Sincos(2 * math.Pi * (float64(k) + 0.5) / float64(angles))
				x, direction := make([]float64, len(d.Axes)), []float64{cos * math.Sqrt(1-z*z), sin * math.Sqrt(1-z*z), z}
				for c, axis := range b.Axes {
					x[axis] = r * direction[c]
				}
				nodes = append(nodes, x)
				weights = append(weights, radial[i]*vertical[j]*power(r, float64(len(b.Axes)-1))*2*math.Pi/float64(angles))
			}
		}
	}
	rule := pointsOf(len(d.Axes), nodes...)
	rule.Weight = weights
	return rule
}
