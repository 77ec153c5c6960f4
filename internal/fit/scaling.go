package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Scalings returns the ways in which the unknowns can be scaled, together with the fields, so that each equation, condition
// and measurement holds as before. Each is an exponent for each unknown. No data can determine such a change, as when a
// field that is not measured shrinks and its coefficient grows.
func Scalings(p *pde.Problem) (scalings [][]float64) {
	n := len(p.Unknowns)
	if n == 0 {
		return nil
	}
	a := dimensional{unknowns: n, none: make([]float64, n+len(p.Fields)), degrees: map[expr.ID][]float64{}}
	a.gram = mat.NewSymDense(len(a.none), nil)
	for _, term := range p.Terms {
		expr.Walk(func(e *expr.Expr) { a.degrees[e.ID()] = a.degree(e) }, term.Residuals...)
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !eigen.Factorize(a.gram, true) {
		return nil
	}
	eigen.VectorsTo(&vectors)
	for j, value := range eigen.Values(nil) {
		if value < metExponents*max(a.gram.Trace(), 1) {
			scalings = append(scalings, mat.Col(nil, j, &vectors)[:n])
		}
	}
	return scalings
}

// dimensional is a dimensional analysis in which each unknown and each field has a unit of its own. A degree is the power
// of each of those in an expression. That of zero is nil, since it agrees with any.
type dimensional struct {
	unknowns int
	none     []float64
	degrees  map[expr.ID][]float64
	gram     *mat.SymDense // Of the differences between degrees that must agree.
}

// degree needs those of the arguments.
func (a dimensional) degree(e *expr.Expr) []float64 {
	var args [][]float64
	for _, arg := range e.Args {
		args = append(args, a.degrees[arg.ID()])
	}
	plus := func(from []float64, times float64, other []float64) []float64 {
		if from == nil || other == nil {
			return nil
		}
		return floats.AddScaledTo(make([]float64, len(from)), from, times, other)
	}
	unit := func(k int) []float64 {
		d := slices.Clone(a.none)
		d[k] = 1
		return d
	}
	switch {
	case e.IsZero():
		return nil
	case e.Op == expr.OpUnknown:
		return unit(e.Index)
	case e.Op == expr.OpField:
		return unit(a.unknowns + e.Index)
	case e.Op == expr.OpMul:
		return plus(args[0], 1, args[1])
	case e.Op == expr.OpDiv:
		return plus(args[0], -1, args[1])
	case e.Op == expr.OpPow && e.Args[1].Op == expr.OpNumber:
		return plus(a.none, e.Args[1].Value, args[0])
	case e.Name == "sqrt":
		return plus(a.none, 0.5, args[0])
	case e.Op == expr.OpIf:
		return a.agreed(args[1:]...)
	case slices.Contains([]expr.Op{expr.OpAdd, expr.OpSub, expr.OpNeg, expr.OpLess, expr.OpLessEqual}, e.Op), slices.Contains([]string{"abs", "min", "max"}, e.Name):
		return a.agreed(args...)
	}
	return a.agreed(append(args, a.none)...)
}

// agreed returns the degree of expressions that must all have the same.
func (a dimensional) agreed(degrees ...[]float64) (first []float64) {
	for _, d := range degrees {
		if first == nil {
			first = d
		} else if d != nil && !slices.Equal(d, first) {
			a.gram.SymRankOne(a.gram, 1, mat.NewVecDense(len(d), floats.SubTo(make([]float64, len(d)), d, first)))
		}
	}
	return first
}
