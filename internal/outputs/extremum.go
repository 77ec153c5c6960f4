package outputs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// search looks for the greatest value of a reduction's expression, times a sign, on one piece of its place.
type search struct {
	*Solution
	*projector
	of   *expr.Expr
	sign float64
	axes []int // Those along which it moves.
	// dear says that each value takes an integral, so that it must make do with few.
	dear bool
	wary bool // It takes from each value its Doubt.
}

// climb is a local search. It draws points about the best so far, spread as the better of the last ones were, and so
// follows a ridge or a wall into a corner with no derivative.
type climb struct {
	x      []float64
	value  float64
	steps  [][]float64 // A step is a random combination of these.
	spread float64     // How far below the best those points' values were.
	gain   float64     // What the last rounds have gained, the earlier ones counting less.
	ended  bool
}

// extremum returns a maximum or a minimum, as the sum over its one point. If that is in doubt, as an overshoot at an
// abrupt start is, it returns the furthest that the solution surely goes.
func (s *Solution) extremum(r *pde.Reduction) sum {
	found := s.furthest(r, false)
	if s.Doubt != nil && len(found.values) > 0 && s.doubt(found.points, r.Of)[0] > 0 {
		if found = s.furthest(r, true); len(found.values) > 0 {
			found.error += s.doubt(found.points, r.Of)[0]
		}
	}
	return found
}

func (s *Solution) doubt(points expr.Points, of *expr.Expr) []float64 {
	doubts, err := s.Doubt(points, of)
	check(err)
	return doubts
}

func (s *Solution) furthest(r *pde.Reduction, wary bool) (best sum) {
	d, depends := s.problem.Domain, s.problem.Varies(r.Of)
	var walls []*geometry.Level
	for _, e := range wallsOf(d) {
		walls = append(walls, geometry.NewLevel(e))
	}
	if region := s.regionOf(r.Of); region != nil {
		walls = append(walls, region)
	}
	for _, piece := range r.Pieces(d) {
		q := &search{Solution: s, projector: newProjector(d, piece, walls), of: r.Of, sign: 1, wary: wary}
		if s.switches {
			q.margin = 2 * nudge * reach(d)
		}
		if r.Kind == pde.Minimum {
			q.sign = -1
		}
		for axis := range d.Axes {
			if _, fixed := piece.Fixed[axis]; !fixed && (d.AnySpace(depends) || slices.Contains(depends, axis)) {
				q.axes = append(q.axes, axis)
			}
		}
		q.dear = slices.ContainsFunc(expr.Leaves(expr.OpMeasured, r.Of), func(e *expr.Expr) bool { return len(s.problem.Reductions[e.Index].Axes) > 0 })
		if found := q.run(); len(found.values) > 0 && (best.values == nil || !(q.sign*found.values[0] <= q.sign*best.values[0])) {
			if best = found; math.IsNaN(best.values[0]) {
				break
			}
		}
	}
	return best
}

// heights moves points onto the piece, and returns the signed values there: -Inf where there is none, and +Inf where the
// expression is not a number.
func (q *search) heights(points expr.Points) []float64 {
	arrived := q.project(points)
	at, values, exists := q.evaluate(q.of, withNormals(q.domain, q.Piece, points.Keep(arrived)))
	if q.wary && at.Len() > 0 {
		floats.AddScaled(values, -q.sign, q.doubt(at, q.of))
	}
	heights, k := slices.Repeat([]float64{math.Inf(-1)}, len(arrived)), 0
	for i := range arrived {
		if !arrived[i] {
			continue
		}
		if exists[k] && math.IsNaN(values[k]) {
			heights[i] = math.Inf(1)
		} else if exists[k] {
			heights[i] = q.sign * values[k]
		}
		k++
	}
	return heights
}

func (q *search) run() sum {
	climbs := q.starts()
	if climbs == nil {
		return sum{}
	}
	rng, population := rand.New(rand.NewPCG(0, 0)), 16*len(q.axes)
	if q.dear {
		population /= 2
	}
	best := climbs[0]
	for range mostRounds {
		climbs = slices.DeleteFunc(climbs, func(c *climb) bool { return c.ended || c.value+10*c.spread < best.value })
		if len(climbs) == 0 || population == 0 || math.IsInf(best.value, 1) {
			break
		}
		var trials [][]float64
		for _, c := range climbs {
			for range population {
				trials = append(trials, q.draw(c, rng))
			}
		}
		points := expr.PointsOf(len(best.x), trials...)
		heights := q.heights(points)
		for k, c := range climbs {
			if q.advance(c, points.Slice(k*population, (k+1)*population), heights[k*population:][:population]); c.value > best.value {
				best = c
			}
		}
	}
	at := expr.PointsOf(len(best.x), best.x)
	for range 8 { // It has made the most of any slack at a corner.
		q.project(at)
	}
	at = withNormals(q.domain, q.Piece, at)
	at.Weight = []float64{1}
	found := q.sums(q.of, []expr.Points{at})[0]
	if expr.Finite(best.spread) {
		found.error = best.spread
	}
	if !best.ended { // Its points may straddle a jump, and their spread then says nothing.
		found.error = min(found.error, 10*best.gain)
	}
	return found
}

func (q *search) draw(c *climb, rng *rand.Rand) []float64 {
	x := slices.Clone(c.x)
	for _, step := range c.steps {
		by := rng.NormFloat64()
		for _, axis := range q.axes {
			x[axis] += by * step[axis]
		}
	}
	return x
}

// advance takes the best of a climb's new points, and spreads its steps as the best quarter lie about its last.
func (q *search) advance(c *climb, points expr.Points, heights []float64) {
	const growth, memory, fading = 1.3, 0.25, 0.9
	order := descending(heights)[:len(heights)/4]
	var steps [][]float64
	length := 0.0
	for _, i := range order {
		step := points.At(i)
		for _, axis := range q.axes {
			if step[axis] = growth * (step[axis] - c.x[axis]) / math.Sqrt(float64(len(order))); math.IsInf(heights[i], -1) {
				step[axis] = 0
			}
		}
		steps = append(steps, step)
	}
	// A little of the earlier steps keeps a direction alive that these happen to lack.
	for _, step := range c.steps[:min(len(c.steps), 4*len(order))] {
		for axis := range step {
			step[axis] *= memory
		}
		steps = append(steps, step)
	}
	for _, step := range steps {
		for _, axis := range q.axes {
			length = max(length, math.Abs(step[axis])/sizeOf(q.domain)(0, axis))
		}
	}
	if c.gain *= fading; heights[order[0]] > c.value {
		c.gain += heights[order[0]] - c.value
		c.x, c.value = points.At(order[0]), heights[order[0]]
	}
	c.steps, c.spread = steps, c.value-heights[order[len(order)-1]]
	c.ended = length < closest || c.spread <= rounding*math.Abs(c.value) && length < math.Sqrt(closest)
}

func descending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[j], values[i]), i-j) })
	return order
}

// starts returns a climb from each of the best candidates that has no better one beside it, the best first.
func (q *search) starts() (climbs []*climb) {
	points, spacings := q.candidates()
	heights := q.heights(points)
	order, most := descending(heights), mostStarts
	if q.dear {
		most = 3
	}
	for k, i := range order[:min(len(order), bestCandidates)] {
		if math.IsInf(heights[i], -1) || len(climbs) == most {
			break
		}
		if q.beside(points, i, spacings[i], order[:k]) {
			continue
		}
		c := &climb{x: points.At(i), value: heights[i], spread: math.Inf(1)}
		for _, axis := range q.axes {
			step := make([]float64, len(c.x))
			step[axis] = spacings[i][axis] / 2
			c.steps = append(c.steps, step)
		}
		climbs = append(climbs, c)
	}
	return climbs
}

// beside says that one of some better points is next to point i. The last are likeliest, as their values are nearest.
func (q *search) beside(points expr.Points, i int, spacing []float64, better []int) bool {
next:
	for _, j := range slices.Backward(better) {
		for _, axis := range q.axes {
			if math.Abs(points.X[axis][i]-points.X[axis][j]) > 1.5*spacing[axis] {
				continue next
			}
		}
		return true
	}
	return false
}

// candidates returns points on or near the piece, and for each how far apart they are there along each axis. They are a
// sample of it, and a grid on each of the model's boxes, however small.
func (q *search) candidates() (points expr.Points, spacings [][]float64) {
	count, most := sampled*max(1, len(q.axes)-1), mostGridPoints
	if q.wary {
		most /= 8
	}
	if q.dear {
		count, most = count/32, sampled/4
	}
	if len(q.axes) == 0 && q.Dimension > 0 {
		count = 1
	}
	points = q.Sample(count, 0)
	points.Normal = nil
	spacing := make([]float64, len(q.domain.Axes))
	for _, axis := range q.axes {
		spacing[axis] = 2 * sizeOf(q.domain)(0, axis) / math.Pow(float64(count), 1/float64(max(min(q.Dimension, len(q.axes)), 1)))
	}
	spacings = slices.Repeat([][]float64{spacing}, points.Len())
	if q.Dimension == 0 || len(q.axes) == 0 {
		return points, spacings
	}
	boxes, first := q.boxesAlong(q.projector, q.axes), points.At(0)
	side := int(math.Pow(float64(most)/float64(max(len(boxes), 1)), 1/float64(len(q.axes))))
	for _, b := range boxes {
		n, spacing := max(min(b.degree+2, side), 2), make([]float64, len(first))
		size := int(math.Pow(float64(n), float64(len(q.axes))))
		for axis := range first {
			k := slices.Index(q.axes, axis)
			if k < 0 {
				points.X[axis] = append(points.X[axis], slices.Repeat(first[axis:axis+1], size)...)
				continue
			}
			spacing[axis] = 1.6 * b.Box[k].Width() / float64(n-1)
			stride := int(math.Pow(float64(n), float64(k)))
			for i := range size { // Chebyshev's points, a little within the box, since the values may jump at its faces.
				points.X[axis] = append(points.X[axis], b.Box[k].At(0.5-(0.5-1e-9)*math.Cos(math.Pi*float64(i/stride%n)/float64(n-1))))
			}
		}
		spacings = append(spacings, slices.Repeat([][]float64{spacing}, size)...)
	}
	return points, spacings
}
