package expr

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Values gives the leaves of expressions their values. A leaf that it does not cover is NaN.
type Values struct {
	Points   Points
	Unknowns []float64
	Field    func(field int, d Derivative) []float64 // One value a point.
}

// Evaluate returns each expression's value at each point.
func Evaluate(v Values, es ...*Expr) [][]float64 { return Compile(es...).Run(v) }

// Program is a list of steps that works out some expressions, each distinct subexpression once.
type Program struct {
	Steps   []step
	outputs []int
}

type step struct {
	*Expr
	args  [3]int // Earlier steps.
	apply func(a, b, c float64) float64
}

// Compile prepares expressions for repeated evaluation.
func Compile(es ...*Expr) *Program {
	p := &Program{}
	index := map[ID]int{}
	Walk(func(e *Expr) {
		s := step{Expr: e}
		for i, a := range e.Args {
			s.args[i] = index[a.id]
		}
		if len(e.Args) > 0 {
			s.apply = e.operation()
		}
		index[e.id] = len(p.Steps)
		p.Steps = append(p.Steps, s)
	}, es...)
	for _, e := range es {
		p.outputs = append(p.outputs, index[e.id])
	}
	return p
}

// Len returns the number of steps, a measure of the work at one point.
func (p *Program) Len() int { return len(p.Steps) }

// Run returns each expression's value at each point. It works through the points in blocks small enough for all the steps' values to stay in cache.
func (p *Program) Run(v Values) [][]float64 {
	n := v.Points.Len()
	out := Zeros(len(p.outputs), n)
	block := min(n, 256, max(8, 1<<18/(len(p.Steps)+1)))
	memory := make([]float64, block*len(p.Steps))
	columns, slots := make([][]float64, len(p.Steps)), make([][]float64, len(p.Steps))
	for i, s := range p.Steps {
		slots[i] = memory[i*block : (i+1)*block]
		if s.apply == nil {
			var constant float64
			columns[i], constant = v.leaf(s.Expr)
			floats.AddConst(constant, slots[i])
		}
	}
	for from := 0; from < n; from += block {
		size := min(block, n-from)
		for i, s := range p.Steps {
			slots[i] = slots[i][:size]
			if columns[i] != nil {
				slots[i] = columns[i][from : from+size]
			} else if s.apply != nil {
				s.fill(slots[i], slots[s.args[0]], slots[s.args[1]], slots[s.args[2]])
			}
		}
		for k, i := range p.outputs {
			copy(out[k][from:], slots[i])
		}
	}
	return out
}

func (s step) fill(out, a, b, c []float64) {
	switch {
	case s.Op == OpAdd:
		floats.AddTo(out, a, b)
	case s.Op == OpSub:
		floats.SubTo(out, a, b)
	case s.Op == OpMul:
		floats.MulTo(out, a, b)
	case s.Op == OpDiv:
		floats.DivTo(out, a, b)
	case s.Op == OpPow && s.Args[1].is(2):
		floats.MulTo(out, a, a)
	default:
		for i := range out {
			out[i] = s.apply(a[i], b[i], c[i])
		}
	}
}

// leaf returns a leaf's value at each point, or else the one value that it has at all of them.
func (v Values) leaf(e *Expr) (column []float64, constant float64) {
	switch {
	case e.Op == OpNumber:
		return nil, e.Value
	case e.Op == OpUnknown && e.Index < len(v.Unknowns):
		return nil, v.Unknowns[e.Index]
	case e.Op == OpCoordinate && e.Index < len(v.Points.X):
		column = v.Points.X[e.Index]
	case e.Op == OpNormal && e.Index < len(v.Points.Normal):
		column = v.Points.Normal[e.Index]
	case e.Op == OpMeasured && e.Index < len(v.Points.Measured):
		column = v.Points.Measured[e.Index]
	case e.Op == OpField && v.Field != nil:
		column = v.Field(e.Index, e.Derivative)
	}
	return column, math.NaN()
}

// Scalar returns an expression of the coordinates as a function of one point. The function is for one goroutine.
func Scalar(e *Expr) func(x []float64) float64 {
	steps := Compile(e).Steps
	v := make([]float64, len(steps))
	return func(x []float64) float64 {
		for i := range steps {
			switch s := &steps[i]; s.Op {
			case OpNumber:
				v[i] = s.Value
			case OpCoordinate:
				v[i] = x[s.Index]
			default:
				v[i] = s.apply(v[s.args[0]], v[s.args[1]], v[s.args[2]])
			}
		}
		return v[len(v)-1]
	}
}
