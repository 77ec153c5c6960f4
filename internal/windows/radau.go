package windows

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

const (
	width = lanes.Width
	last  = width - 1 // The lane at a window's end.
)

// scheme is Radau IIA collocation on [0, 1]. Lane j is its node j, and any lanes to spare repeat the last node. Its
// unknowns are the increments since the start, and its matrices are for lanes.Times.
type scheme struct {
	stages         int
	nodes, weights [width]float64
	slope          *mat.Dense // d/dt at the nodes, by node.
	derivative     []float64
	// These give the Legendre coefficients of degrees 1 to 8, of the polynomial through the start and the nodes, and of
	// that through the nodes alone.
	withStart, withoutStart []float64
	// smooth takes out the spike that a jump at the start leaves in a constraint's force, such as a pressure, at the
	// price of one more degree.
	smooth []float64
	// beyond gives, from a trend, the slopes at the nodes that derivative misses of its degree 8.
	beyond []float64
	shift  float64 // The geometric mean of slope's eigenvalues: the σ for which the iteration converges best.
}

// legendre01 returns the polynomials of degrees 0 to 8 on [0, 1], each with a mean square of 1.
func legendre01(t float64) (p [width + 1]float64) {
	p[0], p[1] = 1, 2*t-1
	for k := 2.0; k <= width; k++ {
		p[int(k)] = ((2*k-1)*p[1]*p[int(k)-1] - (k-1)*p[int(k)-2]) / k
	}
	for k := range p {
		p[k] *= math.Sqrt(float64(2*k + 1))
	}
	return p
}

func newScheme(stages int) *scheme {
	s, nodes := &scheme{stages: stages}, radauNodes(stages)
	for j := range s.nodes {
		s.nodes[j] = nodes[min(j, stages-1)]
	}
	withStart, fromNodes := interpolation(append([]float64{0}, nodes...)), interpolation(nodes)
	s.slope, s.withStart, s.withoutStart = differentiation(nodes), lanes.Make(width), lanes.Make(width)
	spike, smooth := mat.NewVecDense(stages, nil), mat.NewDense(stages, stages, nil)
	for j := range stages {
		s.weights[j] = fromNodes.At(0, j)
		spike.SetVec(j, mat.Sum(s.slope.RowView(j)))
		smooth.Set(j, j, 1)
		for degree := 1; degree <= stages; degree++ {
			if s.withStart[j*width+degree-1] = withStart.At(degree, j+1); degree < stages {
				s.withoutStart[j*width+degree-1] = fromNodes.At(degree, j)
			}
		}
	}
	if highest := fromNodes.RowView(stages - 1); stages > 1 {
		smooth.RankOne(smooth, -1/mat.Dot(highest, spike), spike, highest)
	}
	s.smooth = s.spread(smooth)
	s.derivative, s.shift = s.spread(s.slope), math.Pow(mat.Det(s.slope), 1/float64(stages))
	rise := lanes.Times(lanes.Part(fromTrend(width, 0, s.nodes), last, width), s.derivative)
	s.beyond = lanes.Make(width)
	for j, node := range s.nodes {
		s.beyond[last*width+j] = highestSlope(node) - rise[j]
	}
	return s
}

// highestSlope returns that of the polynomial of degree 8 in legendre01.
func highestSlope(t float64) (slope float64) {
	p := legendre01(t)
	for k := last; k >= 0; k -= 2 {
		slope += 2 * math.Sqrt(float64((2*width+1)*(2*k+1))) * p[k]
	}
	return slope
}

// trendOf returns the matrix from increments to their trend. A field that does not evolve may jump at the start.
func (s *scheme) trendOf(evolves bool) []float64 {
	if evolves {
		return s.withStart
	}
	return s.withoutStart
}

// degree returns that of a field in time.
func (s *scheme) degree(evolves bool) int {
	if evolves {
		return s.stages
	}
	return s.stages - 2
}

// radauNodes returns the zeros of Pₛ - Pₛ₋₁.
func radauNodes(stages int) (nodes []float64) {
	const samples = 256
	f := func(t float64) float64 {
		p := legendre01(t)
		return p[stages]/math.Sqrt(float64(2*stages+1)) - p[stages-1]/math.Sqrt(float64(2*stages-1))
	}
	for i := range samples - 1 {
		if a, b := float64(i)/samples, float64(i+1)/samples; f(a)*f(b) < 0 {
			nodes = append(nodes, expr.RefineRoot(f, a, b, f(a), f(b)))
		}
	}
	return append(nodes, 1)
}

// interpolation returns the matrix from values at some times to Legendre coefficients.
func interpolation(times []float64) *mat.Dense {
	a := mat.NewDense(len(times), len(times), nil)
	for i, t := range times {
		p := legendre01(t)
		a.SetRow(i, p[:len(times)])
	}
	return inverse(a)
}

// differentiation returns the matrix from a polynomial's values at the nodes to its slopes there, if it is 0 at 0.
func differentiation(nodes []float64) *mat.Dense {
	products, d := make([]float64, len(nodes)), mat.NewDense(len(nodes), len(nodes), nil)
	for i, t := range nodes {
		products[i] = t
		d.Set(i, i, 1/t)
		for j, other := range nodes {
			if j != i {
				products[i] *= t - other
				d.Set(i, i, d.At(i, i)+1/(t-other))
			}
		}
	}
	for i := range nodes {
		for j := range nodes {
			if j != i {
				d.Set(i, j, products[i]/products[j]/(nodes[i]-nodes[j]))
			}
		}
	}
	return d
}

func inverse(a mat.Matrix) *mat.Dense {
	var b mat.Dense
	if err := b.Inverse(a); err != nil {
		panic(err)
	}
	return &b
}

// spread returns a matrix between the nodes as one between the lanes.
func (s *scheme) spread(a mat.Matrix) []float64 {
	m := lanes.Make(width)
	for from := range s.stages {
		for to := range width {
			m[from*width+to] = a.At(min(to, s.stages-1), from)
		}
	}
	return m
}

// step returns what turns the resolvent's correction into Newton's, for one mode. A share of the resolvent's response
// to that mode is owed to the time derivative: 1 if it is slow, and 0 if it is stiff or does not evolve.
func (s *scheme) step(shift, share float64) []float64 {
	var a mat.Dense
	a.Scale(share/shift, s.slope)
	for i := range s.stages {
		a.Set(i, i, a.At(i, i)+1-share)
	}
	return s.spread(inverse(&a))
}

// fromTrend returns the matrix from a trend, up to some degree, to its rise between one time and each of some others.
func fromTrend(degree int, origin float64, times [width]float64) []float64 {
	m, base := lanes.Make(width), legendre01(origin)
	for j, t := range times {
		p := legendre01(t)
		for k := 1; k <= degree; k++ {
			m[(k-1)*width+j] = p[k] - base[k]
		}
	}
	return m
}
