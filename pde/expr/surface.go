package expr

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"sync"
)

// Surface is a function of two arguments, or a derivative of one: bicubics with continuous slopes on a grid. Beyond the
// grid it keeps the values of its edge.
type Surface struct {
	Bicubics
	Name   string
	Orders [2]int // Of the derivative.

	grid   ID            // Of the bicubics.
	bounds func() []Span // By cell. They are found once, when first wanted.
	next   [2]func() *Surface
}

// Bicubics are in Hermite's form.
type Bicubics struct {
	Knots [2][]float64 `json:"knots"`
	// Nodes has f, its slopes by the first and the second argument, and its derivative by both. The second argument varies fastest.
	Nodes [][4]float64 `json:"nodes"`
}

// NewSurface passes bicubics through values on a grid, where the second argument varies fastest. Along the grid's lines
// they are the cubics of NewCurve. If no value is negative, none in a cell is below half the least at its corners, and
// likewise if none is positive.
func NewSurface(name string, knots [2][]float64, values []float64) *Surface {
	b := Bicubics{knots, make([][4]float64, len(values))}
	for k, v := range values {
		b.Nodes[k][0] = v
	}
	b.differentiate(0, 0, 1)
	b.differentiate(1, 0, 2)
	b.differentiate(0, 2, 3)
	if slices.Min(values) >= 0 {
		b.keepSign(1)
	} else if slices.Max(values) <= 0 {
		b.keepSign(-1)
	}
	return b.surface(name, [2]int{}, b.id())
}

func (b Bicubics) id() (id ID) {
	sum := sha256.New()
	for _, numbers := range b.Knots {
		_ = binary.Write(sum, binary.LittleEndian, numbers)
	}
	for nodes := range slices.Chunk(b.Nodes, 1024) {
		var numbers []float64
		for i := range nodes {
			numbers = append(numbers, nodes[i][:]...)
		}
		_ = binary.Write(sum, binary.LittleEndian, numbers)
	}
	return ID(sum.Sum(nil))
}

func (b Bicubics) surface(name string, orders [2]int, grid ID) *Surface {
	s := &Surface{Bicubics: b, Name: name, Orders: orders, grid: grid}
	s.bounds = sync.OnceValue(s.boundCells)
	for k := range s.next {
		higher := orders
		higher[k]++
		s.next[k] = sync.OnceValue(func() *Surface { return b.surface(name, higher, grid) })
	}
	return s
}

// differentiate sets one entry of each node to the slope of another along an axis.
func (b Bicubics) differentiate(axis, of, into int) {
	strides := [2]int{len(b.Knots[1]), 1}
	line := make([]float64, len(b.Knots[axis]))
	for other := range b.Knots[1-axis] {
		node := func(i int) *[4]float64 { return &b.Nodes[i*strides[axis]+other*strides[1-axis]] }
		for i := range line {
			line[i] = node(i)[of]
		}
		_, slopes := hermiteSlopes(b.Knots[axis], line)
		for i, slope := range slopes {
			node(i)[into] = slope
		}
	}
}

// keepSign lowers each node's slopes until the Bézier ordinates beside it, within which the bicubics lie, are far enough from zero.
func (b Bicubics) keepSign(sign float64) {
	x, y := b.Knots[0], b.Knots[1]
	for k := range b.Nodes {
		n, i, j, share := &b.Nodes[k], k/len(y), k%len(y), 1.0
		for _, a := range [2]int{max(i-1, 0), min(i+1, len(x)-1)} {
			for _, c := range [2]int{max(j-1, 0), min(j+1, len(y)-1)} {
				floor := min(sign*n[0], sign*b.Nodes[a*len(y)+j][0], sign*b.Nodes[i*len(y)+c][0], sign*b.Nodes[a*len(y)+c][0]) / 2
				dx, dy := (x[a]-x[i])/3, (y[c]-y[j])/3
				if fall := -min(sign*dx*n[1], sign*dy*n[2], sign*(dx*n[1]+dy*n[2]+dx*dy*n[3])); fall > 0 {
					share = min(share, (sign*n[0]-floor)/fall)
				}
			}
		}
		n[1], n[2], n[3] = share*n[1], share*n[2], share*n[3]
	}
}

// Range returns the grid's span along an argument.
func (b Bicubics) Range(k int) Span { return Span{b.Knots[k][0], b.Knots[k][len(b.Knots[k])-1]} }

// Reach returns the span in which the slope along an argument is the grid's. It allows for rounding.
func (b Bicubics) Reach(k int) Span { return Span{b.Range(k).At(-1e-9), b.Range(k).At(1 + 1e-9)} }

// Of returns the surface at two expressions. Numbers beyond the grid are kept in a node, so that the caller can refuse them.
func (s *Surface) Of(a, b *Expr) *Expr {
	on := func(k int, e *Expr) bool { return e.Op == OpNumber && s.Range(k).clamp(e.Value) == e.Value }
	switch {
	case on(0, a) && on(1, b):
		return Number(s.At(a.Value, b.Value))
	case max(s.Orders[0], s.Orders[1]) > 3:
		return Number(0)
	}
	return seal(Expr{Op: OpSurface, Surface: s, Args: []*Expr{a, b}})
}

func (s Span) clamp(x float64) float64 { return min(max(x, s.Low), s.High) }

func (b Bicubics) find(k int, x float64) int {
	return sort.Search(len(b.Knots[k])-2, func(i int) bool { return x < b.Knots[k][i+1] })
}

// At returns the surface's value.
func (s *Surface) At(x, y float64) float64 {
	for k, v := range [2]float64{x, y} {
		if reach := s.Reach(k); s.Orders[k] > 0 && (v < reach.Low || v > reach.High) {
			return 0
		}
	}
	x, y = s.Range(0).clamp(x), s.Range(1).clamp(y)
	i, j := s.find(0, x), s.find(1, y)
	c := s.about(i, j, x, y)
	return c[0][0]
}

// Cell returns the coefficients of a cell's bicubic, by the powers of the distances from its lower knots.
func (s *Surface) Cell(i, j int) [4][4]float64 { return s.about(i, j, s.Knots[0][i], s.Knots[1][j]) }

// about returns the Taylor coefficients of a cell's bicubic at a point.
func (s *Surface) about(i, j int, x, y float64) (c [4][4]float64) {
	xs, ys := s.Knots[0], s.Knots[1]
	var rows [4][4]float64 // Along y: the value and the slope by x at the lower x, and then at the upper.
	for r := range rows {
		n := s.Nodes[(i+r/2)*len(ys)+j:]
		rows[r] = cubic(n[0][r%2], n[0][r%2+2], n[1][r%2], n[1][r%2+2], ys[j+1]-ys[j], y-ys[j], s.Orders[1])
	}
	for q := range 4 {
		for p, v := range cubic(rows[0][q], rows[1][q], rows[2][q], rows[3][q], xs[i+1]-xs[i], x-xs[i], s.Orders[0]) {
			c[p][q] = v
		}
	}
	return c
}

// cubic returns the Taylor coefficients at t of a derivative of the cubic that has these values and slopes at 0 and h.
func cubic(f, a, g, b, h, t float64, order int) [4]float64 {
	s := (g - f) / h
	c2, c3 := (3*s-2*a-b)/h, (a+b-2*s)/(h*h)
	c := [4]float64{f + t*(a+t*(c2+t*c3)), a + t*(2*c2+3*t*c3), c2 + 3*t*c3, c3}
	for range order {
		c = [4]float64{c[1], 2 * c[2], 3 * c[3]}
	}
	return c
}

// within bounds a cell's bicubic over a part of the cell.
func (s *Surface) within(i, j int, a, b Span) Span {
	a = Span{max(a.Low, s.Knots[0][i]), min(a.High, s.Knots[0][i+1])}
	b = Span{max(b.Low, s.Knots[1][j]), min(b.High, s.Knots[1][j+1])}
	c, reach := s.about(i, j, a.At(0.5), b.At(0.5)), 0.0
	for k := 1; k < 16; k++ {
		reach += math.Abs(c[k/4][k%4]) * power(a.Width()/2, float64(k/4)) * power(b.Width()/2, float64(k%4))
	}
	return Span{c[0][0] - reach, c[0][0] + reach}
}

func (s *Surface) boundCells() (bounds []Span) {
	for i := range len(s.Knots[0]) - 1 {
		for j := range len(s.Knots[1]) - 1 {
			bounds = append(bounds, s.within(i, j, s.Range(0), s.Range(1)))
		}
	}
	return bounds
}

// over bounds the surface over a box.
func (s *Surface) over(a, b Span) Span {
	const few = 16
	if a.Empty() || b.Empty() {
		return Span{math.NaN(), math.NaN()}
	}
	out, box := Span{math.Inf(1), math.Inf(-1)}, [2]Span{a, b}
	for k, span := range box {
		if s.Orders[k] > 0 && (span.Low < s.Reach(k).Low || span.High > s.Reach(k).High) {
			out = Span{}
		}
		box[k] = Span{s.Range(k).clamp(span.Low), s.Range(k).clamp(span.High)}
	}
	i0, i1, j0, j1 := s.find(0, box[0].Low), s.find(0, box[0].High), s.find(1, box[1].Low), s.find(1, box[1].High)
	var cells []Span
	if (i1-i0+1)*(j1-j0+1) > few {
		cells = s.bounds()
	}
	for i := i0; i <= i1; i++ {
		for j := j0; j <= j1; j++ {
			var part Span
			if cells != nil {
				part = cells[i*(len(s.Knots[1])-1)+j]
			} else {
				part = s.within(i, j, box[0], box[1])
			}
			out = Span{min(out.Low, part.Low), max(out.High, part.High)}
		}
	}
	return out
}
