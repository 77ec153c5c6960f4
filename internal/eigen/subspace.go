package eigen

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/dense"
)

// Operator is a matrix T, on a space with an inner product.
type Operator interface {
	// Apply corrects the guesses in images to T times each vector, with about this relative error.
	Apply(images, vectors Block, accuracy float64)
	// Gram returns G times each vector, where uᵀGv is the inner product.
	Gram(vectors Block) Block
}

// Subspace approximates the invariant subspace of an operator's largest eigenvalues.
type Subspace struct {
	Values    []complex128 // By falling modulus.
	Residuals []float64    // Of each Schur vector, relative to its value.
	// Images are T times the orthonormal Schur vectors.
	Images Block

	op           Operator
	size         int
	vectors      Block
	grams, schur Block // Row i of schur combines the vectors to the projection of image i.
	misses       Block // What that projection leaves.
}

// New returns the subspace that some vectors span, of which the first have about these values. Improve lets it grow to a size.
func New(op Operator, start Block, values []float64, size int, accuracy float64) *Subspace {
	none := NewBlock(0, start.Cols)
	s := &Subspace{op: op, size: size}
	vectors, grams := orthonormal(op, start.Clone(), none, none)
	if vectors.Rows == 0 {
		return s
	}
	// The operator's error goes with what it must correct, so it is worth a good guess.
	var inverse mat.Dense
	_ = inverse.Solve(mat.NewDense(vectors.Rows, start.Rows, grams.Dots(start).Data), mat.NewDiagDense(vectors.Rows, slices.Repeat([]float64{1}, vectors.Rows))) // A poor one does no harm.
	weights := NewBlock(vectors.Rows, start.Rows)
	for i := range weights.Rows {
		for j, value := range values {
			weights.Row(i)[j] = value * inverse.At(j, i)
		}
	}
	images := start.Combined(weights)
	op.Apply(images, vectors, accuracy)
	s.project(vectors, grams, images)
	return s
}

// Improve extends the subspace by so many Krylov blocks, and keeps the best part. It applies the operator roughly to
// the new vectors, which count little, and then corrects the images that it keeps to the accuracy.
func (s *Subspace) Improve(depth int, roughly, accuracy float64) {
	room := func(b Block) Block { return NewBlock((depth+1)*b.Rows, b.Cols).Part(0, 0).Join(b) }
	vectors, grams, images, next := room(s.vectors), room(s.grams), room(s.Images), NewBlock(0, s.vectors.Cols)
	for i, residual := range s.Residuals {
		if residual > accuracy {
			next = next.Join(s.misses.Part(i, i+1))
		}
	}
	for range depth {
		block, g := orthonormal(s.op, next, vectors, grams)
		if block.Rows == 0 {
			break
		}
		next = NewBlock(block.Rows, block.Cols)
		s.op.Apply(next, block, roughly)
		vectors, grams, images = vectors.Join(block), grams.Join(g), images.Join(next)
	}
	s.restrict(vectors, grams, images)
	s.op.Apply(s.Images, s.vectors, accuracy)
	s.project(s.vectors, s.grams, s.Images)
}

// project is restrict, and then finds the residuals.
func (s *Subspace) project(vectors, grams, images Block) {
	s.restrict(vectors, grams, images)
	s.misses = s.Images.Clone().Add(-1, s.schur, s.vectors)
	g := s.op.Gram(s.misses)
	s.Residuals = make([]float64, len(s.Values))
	for i, value := range s.Values {
		s.Residuals[i] = math.Sqrt(math.Abs(dense.Dot(s.misses.Row(i), g.Row(i)))) / cmplx.Abs(value)
	}
}

// restrict keeps the Schur vectors of the largest Ritz values on an orthonormal basis.
func (s *Subspace) restrict(vectors, grams, images Block) {
	// The vectors of a nearly dependent basis are orthogonal only roughly. A second pass keeps that out of the first images.
	t, first := images.Dots(grams), min(s.size, images.Rows)
	floats.Add(t.Part(0, first).Data, images.Part(0, first).Clone().Add(-1, t.Part(0, first), vectors).Dots(grams).Data)
	t = transposed(t)
	q, values := sortedSchur(t, s.size)
	weights := transposed(q.Columns(0, len(values)))
	s.Values, s.schur = values, transposed(t.Part(0, len(values)).Columns(0, len(values)))
	s.vectors, s.grams, s.Images = vectors.Combined(weights), grams.Combined(weights), images.Combined(weights)
}

func transposed(a Block) Block {
	t := NewBlock(a.Cols, a.Rows)
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			t.Row(j)[i] = v
		}
	}
	return t
}

// sortedSchur overwrites a matrix with its real Schur form, whose first values, about so many, are the largest. It returns
// those and the Schur vectors, by column. It leaves out values that only rounding keeps from zero.
func sortedSchur(t Block, count int) (q Block, values []complex128) {
	const zero = 1e-12
	n, l := t.Rows, gonum.Implementation{}
	if n == 0 {
		return t, nil
	}
	tau, work := make([]float64, n-1), make([]float64, 128*n+8192)
	l.Dgehrd(n, 0, n-1, t.Data, n, tau, work, len(work))
	q = t.Clone()
	l.Dorghr(n, 0, n-1, q.Data, n, tau, work, len(work))
	for i := 2; i < n; i++ {
		clear(t.Row(i)[:i-1])
	}
	l.Dhseqr(lapack.EigenvaluesAndSchur, lapack.SchurOrig, n, 0, n-1, t.Data, n, make([]float64, n), make([]float64, n), q.Data, n, work, len(work))
	for next := 0; next < min(count, n); next = len(values) {
		largest := next
		for i := next; i < n; i += len(valuesAt(t, i)) {
			if cmplx.Abs(valuesAt(t, i)[0]) > cmplx.Abs(valuesAt(t, largest)[0]) {
				largest = i
			}
		}
		l.Dtrexc(lapack.UpdateSchur, n, t.Data, n, q.Data, n, largest, next, work) // It fails only to swap values that are equal.
		own := valuesAt(t, next)
		if size := cmplx.Abs(own[0]); !(size > 0) || next > 0 && size < zero*cmplx.Abs(values[0]) {
			break
		}
		values = append(values, own...)
	}
	return q, values
}

// valuesAt returns the value of a Schur form at a place on its diagonal, or the conjugate pair that begins there.
func valuesAt(t Block, i int) []complex128 {
	if i+1 == t.Rows || t.Row(i + 1)[i] == 0 {
		return []complex128{complex(t.Row(i)[i], 0)}
	}
	value := complex(t.Row(i)[i], math.Sqrt(math.Abs(t.Row(i)[i+1]))*math.Sqrt(math.Abs(t.Row(i + 1)[i])))
	return []complex128{value, cmplx.Conj(value)}
}

// Vectors returns an eigenvector for each value, of length 1, and the vector that T takes to it. A conjugate pair has the
// real and imaginary parts. Those whose values agree to this share are made orthogonal, since any would do.
func (s *Subspace) Vectors(repeated float64) (vectors, sources Block) {
	n := len(s.Values)
	t, right := transposed(s.schur), NewBlock(n, n)
	work := make([]float64, 3*n+1)
	gonum.Implementation{}.Dtrevc3(lapack.EVRight, lapack.EVAll, nil, n, t.Data, max(n, 1), nil, 1, right.Data, max(n, 1), n, work, len(work))
	weights := transposed(right)
	for i, value := range s.Values {
		own := weights.Row(i)
		for range 2 {
			for k, other := range s.Values[:i] {
				if math.Abs(real(value-other)) <= repeated*cmplx.Abs(value) {
					floats.AddScaled(own, -floats.Dot(own, weights.Row(k)), weights.Row(k))
				}
			}
			floats.Scale(1/floats.Norm(own, 2), own)
		}
	}
	for i, value := range s.Values {
		floats.Scale(1/cmplx.Abs(value), weights.Row(i))
	}
	return s.Images.Combined(weights), s.vectors.Combined(weights)
}
