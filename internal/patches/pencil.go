package patches

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/eigen"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// inverse is T = -(A + σB)⁺B, for the rectangular pencil A + μB of a system's rows. Its eigenvalues are 1/(μ - σ).
type inverse struct {
	*linear
	shift float64
	mass  *frontal.Matrix // B, with the weights of the linear.
	lanes *frontal.Lanes
	// tables has, by field of a cut cell, each polynomial's weighted values at the points.
	tables [][]blas64.General
	passes int // Over the factor and the rows, for lanes.Width vectors each.
}

// invert returns the inverse at a shift, or nil if a coefficient is not finite. The fields have the sizes that they do in x.
func (s *ModeSolver) invert(y *system, x []float64, shift float64) *inverse {
	x = slices.Clone(x)
	x[y.firstUnknown()] = shift
	t := &inverse{linear: y.linearise(x, 1), shift: shift, tables: make([][]blas64.General, len(y.cells))}
	if !t.finite() {
		return nil
	}
	t.factorise(nil)
	t.lanes, t.mass = t.factor.Lanes(), t.jacobian(byPart(y, x, s.massSlopes), nil)
	xla.Parallel(len(y.cells), func(i int) {
		c := &y.cells[i]
		for field := 0; field < len(c.terms) && !c.Whole; field++ {
			table := frontal.NewGeneral(len(c.terms[field]), len(c.roots))
			legendre.NewTable(c.Frame, c.Degrees, c.Inside).Add(func(term int) []float64 { return frontal.Row(table, term) }, c.terms[field], legendre.Index{}, c.roots)
			t.tables[i] = append(t.tables[i], table)
		}
	})
	return t
}

// massSlopes returns the slopes of a form's part in B.
func (s *ModeSolver) massSlopes(f *form, at expr.Values) [][]float64 {
	if program := s.masses[f]; program != nil {
		return program.Run(at)
	}
	return expr.Zeros(len(f.leaves), at.Points.Len())
}

// inLanes visits some vectors, lanes.Width at a time. What the visit returns becomes their results.
func inLanes(results, vectors eigen.Block, visit func(results, vectors []float64) []float64) {
	for from := 0; from < vectors.Rows; from += lanes.Width {
		n, own, x := min(lanes.Width, vectors.Rows-from), lanes.Make(results.Cols), lanes.Make(vectors.Cols)
		for j := range n {
			lanes.Set(own, j, results.Row(from+j))
			lanes.Set(x, j, vectors.Row(from+j))
		}
		own = visit(own, x)
		for j := range n {
			copy(results.Row(from+j), lanes.One(own, j))
		}
	}
}

// Apply implements eigen.Operator.
func (t *inverse) Apply(images, vectors eigen.Block, accuracy float64) {
	const mostCorrections = 5 // The factor is exact but for its ridge, and more would fit rounding in cut cells.
	norms := func(x []float64) lanes.Numbers {
		squares := lanes.Dots(x, t.gram(x))
		for j, square := range squares {
			squares[j] = math.Sqrt(math.Abs(square))
		}
		return squares
	}
	inLanes(images, vectors, func(guess, x []float64) []float64 {
		r := t.mass.PushLanes(x)
		if slices.ContainsFunc(guess, func(v float64) bool { return v != 0 }) {
			floats.Add(r, t.factor.PushLanes(guess))
		}
		floats.Scale(-1, r)
		t.passes += 1 + t.lanes.Correct(guess, r, norms, accuracy, mostCorrections)
		return guess
	})
}

// Gram implements eigen.Operator.
func (t *inverse) Gram(vectors eigen.Block) eigen.Block {
	products := eigen.NewBlock(vectors.Rows, vectors.Cols)
	inLanes(products, vectors, func(_, x []float64) []float64 { return t.gram(x) })
	return products
}

// gram is the norm's, for lanes.Width vectors at once.
func (t *inverse) gram(x []float64) []float64 {
	product := make([]float64, len(x))
	xla.Parallel(len(t.cells), func(i int) {
		c := &t.cells[i]
		for field, factor := range t.norm.factors[i] {
			to, own := lanes.Part(product, c.first[field], c.first[field+1]), lanes.Part(x, c.first[field], c.first[field+1])
			if c.Whole {
				floats.ScaleTo(to, factor*factor, own)
				continue
			}
			values := lanes.Make(len(c.roots))
			lanes.AddTransposed(values, 1, t.tables[i][field], own)
			lanes.AddProduct(to, factor*factor, t.tables[i][field], values)
		}
	})
	return product
}

// random returns the images of random fields, which hold some of every mode.
func (t *inverse) random(count int, rng *rand.Rand) eigen.Block {
	const roughly = 0.1
	vectors, images := eigen.NewBlock(count, len(t.x)), eigen.NewBlock(count, len(t.x))
	for i := range count {
		t.randomise(vectors.Row(i), t.norm.sizes, rng)
	}
	t.Apply(images, vectors, roughly)
	return images
}

// randomise fills a vector with random fields of about these sizes.
func (y *system) randomise(x, sizes []float64, rng *rand.Rand) {
	for _, c := range y.cells {
		for field, size := range sizes {
			for k, term := range c.terms[field] {
				c.of(x, field)[k] = size * rng.NormFloat64() / float64((1+term.Sum())*(1+term.Sum()))
			}
		}
	}
}

// work returns what the inverse has cost so far.
func (t *inverse) work() float64 {
	const perEntry = 30 // A pass is limited by the memory, and takes as long as so many operations.
	if t == nil {
		return 0
	}
	return t.cost().Work + perEntry*float64(t.passes)*float64(t.factor.Entries())
}
