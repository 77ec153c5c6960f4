package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// ordinary is the residuals of equations in time alone. They are as many as the fields, so their Jacobian is inverted
// as it is, which bears far more stiffness than its normal equations would.
type ordinary struct {
	*problem
	given, values     [][]float64
	columns, formulas *expr.Bound

	slopes  *expr.Program
	entries [][2]int // By slope: its equation, and the field of the instant.
}

func newOrdinary(p *problem) *system {
	n := p.fields()
	o := &ordinary{problem: p, given: expr.Zeros(1+len(p.tests), width), values: expr.Zeros(2, n*width)}
	formulas, columns := expr.Split(p.allResiduals()...)
	at := expr.Values{Points: expr.Points{X: o.given[:1], Measured: o.given}, Field: func(field int, _ expr.Derivative) []float64 {
		return lanes.At(o.values[field/n], field%n)[:]
	}}
	o.columns = expr.Compile(columns...).Bind(at)
	at.Columns = o.columns.Out
	o.formulas = expr.Compile(formulas...).Bind(at)
	var slopes []*expr.Expr
	for equation, residual := range p.allResiduals() {
		for _, leaf := range expr.Leaves(expr.OpField, residual) {
			slopes, o.entries = append(slopes, expr.PartialBy(residual, leaf)), append(o.entries, [2]int{equation, leaf.Index})
		}
	}
	o.slopes = expr.Compile(slopes...)
	y := &system{residuals: o, list: make([]models.Patch, 1), linearise: o.linearise}
	y.cost = patches.Cost{Bytes: 8 * n * n, Work: inverseWork*math.Pow(float64(n), 3) + stepWork*float64(o.slopes.Len())}
	for field := range n {
		y.runs = append(y.runs, patches.Run{From: field, To: field + 1, Field: field, Terms: []legendre.Index{{}}, Root: 1, Fill: 1})
	}
	return y
}

func (o *ordinary) Give(given []float64) {
	for k, column := range o.given {
		copy(column, lanes.At(given, k)[:])
	}
	o.columns.Run()
}

func (o *ordinary) Residual(r []float64, values [][]float64) []float64 {
	for rate := range o.values {
		copy(o.values[rate], values[rate])
	}
	r = r[:0]
	for _, row := range o.formulas.Run() {
		r = append(r, row...)
	}
	return r
}

func (o *ordinary) Orthonormal(x []float64) []float64 { return x }

func (o *ordinary) linearise(at patches.Instant) *resolvent {
	n := o.fields()
	slopes := o.slopes.Run(expr.Values{Points: expr.Points{X: [][]float64{{0}}, Measured: at.Measured(1)}, Field: func(field int, _ expr.Derivative) []float64 {
		return at.Values[field/n][field%n:][:1]
	}})
	g, gains := blas64.General{Rows: n, Cols: n, Stride: n, Data: make([]float64, n*n)}, make([]float64, n)
	for k, entry := range o.entries {
		equation, field, slope := entry[0], entry[1]%n, slopes[k][0]*math.Pow(at.Shift, float64(entry[1]/n))
		if math.IsNaN(slope) { // As that of sqrt(max(u, 0)) is, where u < 0.
			continue
		}
		g.Data[equation*n+field] += slope
		gains[equation] += math.Abs(slope) * at.Sizes[field]
	}
	for equation := range gains { // The pivots are chosen by what the fields' sizes make of them.
		gains[equation] = 1 / gains[equation]
		floats.Scale(gains[equation], g.Data[equation*n:][:n])
	}
	pivots := make([]int, n)
	if !expr.Finite(floats.Sum(g.Data)) || !lapack64.Getrf(g, pivots) || !lapack64.Getri(g, pivots, make([]float64, 64*n), 64*n) {
		return nil
	}
	correct := func(x, r []float64) {
		clear(x)
		lanes.Scale(r, gains)
		lanes.AddProduct(x, -1, g, r)
	}
	return &resolvent{correct: correct, shift: at.Shift, roots: slices.Repeat([]float64{1}, n), work: entryWork*float64(n*n) + stepWork*float64(o.formulas.Len())}
}
