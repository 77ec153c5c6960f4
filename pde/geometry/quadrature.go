package geometry

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/pde/expr"
)

// Quadrature returns a rule over space at each of a few times and parameters: those of a place, or any if it is empty.
// The integrand may have kinks at the zeros of breaks.
func (d *Domain) Quadrature(place Place, breaks []*expr.Expr, n int, seed uint64) expr.Points {
	space, pieces := d.Space(), d.Interior()
	if len(place.Clauses) > 0 {
		pieces = d.Pieces(place)
	}
	var others []int
	for axis := range d.Axes {
		if !slices.Contains(space, axis) {
			others = append(others, axis)
		}
	}
	// A rule that is repeated at many times is allowed fewer nodes than one that stands alone.
	least := []int{64, 1024, 4096, 4096}[min(len(space), 4)-1]
	groups, nodes := 8*len(place.Clauses)+8, max(least, n)
	if slices.ContainsFunc(pieces, func(p *Piece) bool { return p.Dimension > len(space) }) {
		nodes = max(48, least*2/5)
		groups = min(max(8, n/nodes), 64)
	}
	moments := d.distinct(d.SamplePieces(pieces, groups, seed, nil), others)
	var rules []expr.Points
	for i := range moments.Len() {
		if rule := d.rule(moments.At(i), breaks, nodes, seed); rule.Len() > 0 {
			rules = append(rules, rule)
		}
	}
	return expr.Join(Grouped(rules), expr.Points{X: expr.Zeros(len(d.Axes), 0)})
}

// Grouped joins rules over space as the groups of an integral term.
func Grouped(rules []expr.Points) expr.Points {
	size := 0
	for _, rule := range rules {
		size = max(size, rule.Len())
	}
	for k, rule := range rules {
		// Groups are made equally long with nodes of no weight.
		padding := rule.Take(make([]int, size-rule.Len()))
		clear(padding.Weight)
		rules[k] = expr.Join(rule, padding)
		rules[k].Measured = [][]float64{slices.Repeat([]float64{1 / floats.Sum(rule.Weight)}, size)}
		rules[k].Group = size
	}
	return expr.Join(rules...)
}

// rule returns about n nodes and weights over space, with the other coordinates as in x. It is of high order in up to three
// dimensions, and quasi-Monte Carlo in more or where the domain is too intricate to slice, as a shape is.
func (d *Domain) rule(x []float64, breaks []*expr.Expr, n int, seed uint64) expr.Points {
	space := d.Space()
	at := &Piece{domain: d, Fixed: map[int]float64{}}
	for axis, v := range x {
		if !slices.Contains(space, axis) {
			at.Fixed[axis] = v
		}
	}
	if len(space) > 3 || d.hasShapes() || len(expr.Shapes(breaks...)) > 0 {
		return at.monteCarlo(n, seed)
	}
	order := min(256, int(math.Round(math.Pow(float64(n), 1/float64(len(space))))))
	walls := at.Substitute(d.Inside())
	breaks = append(at.Substitute(breaks), expr.Kinks(walls...)...)
	key := fmt.Sprint("rule ", order, expr.Sum(walls).Key(), expr.Sum(breaks).Key())
	work := func() expr.Points {
		if len(d.Balls) == 1 && len(d.Balls[0].Axes) == len(space) && len(walls)+len(breaks)+len(d.flatWalls()) == 0 {
			return d.polarRule(d.Balls[0], order)
		}
		for _, b := range d.Balls {
			walls = append(walls, b.Wall())
		}
		return newSlicer(d, walls, breaks).rule(order)
	}
	var rule expr.Points
	if slices.ContainsFunc(d.inside, func(wall *Level) bool { return slices.ContainsFunc(wall.Axes, d.Moves) }) {
		rule = work() // It differs at every moment, so there is no use in keeping it.
	} else {
		rule = expr.Join(cached(d, key, work))
	}
	if rule.Len() == 0 {
		return at.monteCarlo(n, seed)
	}
	for axis, v := range at.Fixed {
		rule.X[axis] = slices.Repeat([]float64{v}, rule.Len())
	}
	return rule
}

// monteCarlo weighs n points of a slice of the domain, each by the volume that it stands for.
func (p *Piece) monteCarlo(n int, seed uint64) expr.Points {
	if !p.prepare(patience) {
		return expr.Points{}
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

// Gauss returns the nodes and weights of the Gauss-Legendre rule on an interval.
func Gauss(order int, s expr.Span) (nodes, weights []float64) {
	if order == 26 {
		order++ // The weights that gonum v0.17 tabulates for 26 nodes sum to 0.989.
	}
	nodes, weights = make([]float64, order), make([]float64, order)
	quad.Legendre{}.FixedLocations(nodes, weights, s.Low, s.High)
	return nodes, weights
}

// polarRule covers a disc or a solid ball: Gauss in radius and height, and even in angle.
func (d *Domain) polarRule(b Ball, order int) expr.Points {
	radii, radial := Gauss(order*3/4, expr.Span{Low: 0, High: b.Radius})
	heights, vertical := []float64{0}, []float64{1}
	if len(b.Axes) == 3 {
		heights, vertical = Gauss(order*7/8, expr.Span{Low: -1, High: 1})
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
				weights = append(weights, radial[i]*vertical[j]*math.Pow(r, float64(len(b.Axes)-1))*2*math.Pi/float64(angles))
			}
		}
	}
	rule := expr.PointsOf(len(d.Axes), nodes...)
	rule.Weight = weights
	return rule
}
