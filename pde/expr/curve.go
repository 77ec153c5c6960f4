package expr

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Curve is a piecewise polynomial. Piece i holds from Knots[i] to Knots[i+1], and the first and last pieces go on for ever.
type Curve struct {
	Knots        []float64
	Coefficients [][]float64 // By piece, then by power of x - Knots[piece].

	Name       string
	Low, High  float64 // The range of the table's rows.
	Steps      []Step
	id         ID
	derivative func() *Curve // Made once, when first wanted.
}

// Step is a step in a curve: a break, or a rise so short that it stands for one.
type Step struct{ At, Height float64 }

// At returns the curve's value.
func (c *Curve) At(x float64) float64 { return c.Piece(c.find(x), x) }

func (c *Curve) find(x float64) int {
	return sort.Search(len(c.Coefficients)-1, func(i int) bool { return x < c.Knots[i+1] })
}

// Piece returns the value of one piece, wherever x lies.
func (c *Curve) Piece(i int, x float64) (y float64) {
	for _, coefficient := range slices.Backward(c.Coefficients[i]) {
		y = y*(x-c.Knots[i]) + coefficient
	}
	return y
}

// Of returns the curve at an expression. A number beyond the rows is kept as a node, so that the caller can refuse it.
func (c *Curve) Of(a *Expr) *Expr {
	if a.Op == OpNumber && a.Value >= c.Low && a.Value <= c.High {
		return Number(c.At(a.Value))
	}
	return seal(Expr{Op: OpCurve, Curve: c, Args: []*Expr{a}})
}

// NewCurve passes cubics through a table's rows, with a continuous slope. They are of fourth order where the rows are
// smooth, and do not overshoot where they are not. Two rows at one x make a step. Straight lines carry on past the ends.
func NewCurve(name string, xs, ys []float64) (*Curve, error) {
	if len(xs) != len(ys) || slices.ContainsFunc(slices.Concat(xs, ys), func(v float64) bool { return !Finite(v) }) {
		return nil, errors.New("the table has a gap, or a value that is not finite; mend or delete that row")
	}
	rows := make([][2]float64, len(xs))
	for i := range rows {
		rows[i] = [2]float64{xs[i], ys[i]}
	}
	if len(rows) > 0 && rows[0][0] > rows[len(rows)-1][0] {
		slices.Reverse(rows) // So that the two sides of a step keep their order.
	}
	slices.SortStableFunc(rows, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	rows = slices.Compact(rows)
	if len(rows) < 2 {
		return nil, errors.New("a table needs two different rows or more")
	}
	c := &Curve{Name: name, Low: rows[0][0], High: rows[len(rows)-1][0]}
	var x, y []float64
	for i, row := range rows {
		x, y = append(x, row[0]), append(y, row[1])
		if i+1 < len(rows) && rows[i+1][0] != row[0] {
			continue
		}
		if len(x) < 2 {
			return nil, fmt.Errorf("the table has several values at %g; keep one, or for a step two, with other rows on both sides", row[0])
		}
		c.interpolate(x, y)
		x, y = nil, nil
	}
	span, first, last := c.High-c.Low, c.Coefficients[0], len(c.Coefficients)-1
	end, h := c.Coefficients[last], c.High-c.Knots[last]
	c.Knots = slices.Concat([]float64{c.Low - span}, c.Knots, []float64{c.High, c.High + span})
	c.Coefficients = slices.Concat([][]float64{{first[0] - span*first[1], first[1], 0, 0}}, c.Coefficients,
		[][]float64{{rows[len(rows)-1][1], end[1] + h*(2*end[2]+3*h*end[3]), 0, 0}})
	c.findBreaks()
	c.findRises(rows)
	c.complete()
	return c, nil
}

// complete gives a curve its ID and its derivative.
func (c *Curve) complete() {
	data, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(c.Knots, slices.Concat(c.Coefficients...)))
	sum := sha256.Sum256(data)
	copy(c.id[:], sum[:])
	c.derivative = sync.OnceValue(c.differentiate)
}

// hermiteSlopes returns the slopes between rows of increasing x, and those that the cubics have at them.
func hermiteSlopes(x, y []float64) (secants, slopes []float64) {
	secants, slopes = make([]float64, len(x)-1), make([]float64, len(x))
	for i := range secants {
		secants[i] = (y[i+1] - y[i]) / (x[i+1] - x[i])
	}
	for i := range slopes {
		slopes[i] = limited(quarticSlope(x, y, i), secants, i)
	}
	return secants, slopes
}

// interpolate appends the Hermite cubics through rows of increasing x.
func (c *Curve) interpolate(x, y []float64) {
	secants, slopes := hermiteSlopes(x, y)
	for i, s := range secants {
		h, a, b := x[i+1]-x[i], slopes[i], slopes[i+1]
		c.Knots = append(c.Knots, x[i])
		c.Coefficients = append(c.Coefficients, []float64{y[i], a, (3*s - 2*a - b) / h, (a + b - 2*s) / (h * h)})
	}
}

// quarticSlope is the slope at row i of the polynomial through the five nearest rows.
func quarticSlope(x, y []float64, i int) (slope float64) {
	from := max(0, min(i-2, len(x)-5))
	to := min(len(x), from+5)
	for j := from; j < to; j++ {
		if j == i {
			continue
		}
		term := (y[j] - y[i]) / (x[j] - x[i])
		for k := from; k < to; k++ {
			if k != i && k != j {
				term *= (x[i] - x[k]) / (x[j] - x[k])
			}
		}
		slope += term
	}
	return slope
}

// limited holds the slope at row i within Hyman's bounds for a monotone cubic, except where the rows around it bend
// steadily one way, as at a smooth peak.
func limited(slope float64, secants []float64, i int) float64 {
	before, after := secants[max(i-1, 0)], secants[min(i, len(secants)-1)]
	if from := max(0, min(i-2, len(secants)-4)); len(secants) >= 4 {
		s := secants[from : from+4]
		bends := []float64{s[1] - s[0], s[2] - s[1], s[3] - s[2]}
		if low, high := floats.Min(bends), floats.Max(bends); low > 0 && high < 4*low || high < 0 && low > 4*high {
			bound := 3 * floats.Norm(s, math.Inf(1))
			return max(-bound, min(slope, bound))
		}
	}
	if before*after <= 0 || slope*after <= 0 {
		return 0
	}
	return math.Copysign(min(math.Abs(slope), 3*math.Abs(before), 3*math.Abs(after)), after)
}

// findBreaks notes where neighbouring pieces do not meet.
func (c *Curve) findBreaks() {
	size := 0.0
	for _, piece := range c.Coefficients {
		size = max(size, math.Abs(piece[0]))
	}
	for i := 1; i < len(c.Coefficients); i++ {
		if height := c.Coefficients[i][0] - c.Piece(i-1, c.Knots[i]); math.Abs(height) > 1e-7*size {
			c.Steps = append(c.Steps, Step{c.Knots[i], height})
		}
	}
}

// findRises notes the steps that were tabulated as a short rise from one row to the next.
func (c *Curve) findRises(rows [][2]float64) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, row := range rows {
		low, high = min(low, row[1]), max(high, row[1])
	}
	steepness := func(i int) float64 { return math.Abs((rows[i+1][1] - rows[i][1]) / (rows[i+1][0] - rows[i][0])) }
	for i := 1; i+2 < len(rows); i++ {
		width, height := rows[i+1][0]-rows[i][0], rows[i+1][1]-rows[i][1]
		if width > 0 && width < 0.03*(c.High-c.Low) && math.Abs(height) > 0.05*(high-low) && steepness(i) > 30*max(steepness(i-1), steepness(i+1)) {
			c.Steps = append(c.Steps, Step{rows[i][0] + width/2, height})
		}
	}
}

func (c *Curve) differentiate() *Curve {
	d := &Curve{Knots: c.Knots, Name: c.Name + "'", Low: c.Low, High: c.High}
	all := make([]float64, 4*len(c.Coefficients))
	for i, piece := range c.Coefficients {
		d.Coefficients = append(d.Coefficients, all[4*i:4*i+4])
		for k := 1; k < len(piece); k++ {
			all[4*i+k-1] = float64(k) * piece[k]
		}
	}
	d.findBreaks()
	sum := sha256.Sum256(c.id[:])
	copy(d.id[:], sum[:])
	d.derivative = sync.OnceValue(d.differentiate)
	return d
}
