package expr

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Values gives the leaves of expressions their values. A leaf that it does not cover is NaN.
type Values struct {
	Points   Points
	Unknowns []float64
	Columns  [][]float64                             // The values of those that Split took out.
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

// Run returns each expression's value at each point.
func (p *Program) Run(v Values) [][]float64 { return p.Bind(v).Run() }

// Bound is a program with its leaves' columns, whose entries may change between runs. It is for one goroutine.
type Bound struct {
	*Program
	Out            [][]float64 // By expression and point. Each run overwrites it.
	columns, slots [][]float64 // By step.
	points, block  int
	feet           map[ID]*feet // By distance from a shape.
}

// Bind returns the program on these values. It works through the points in blocks small enough for all the steps'
// values to stay in cache.
func (p *Program) Bind(v Values) *Bound {
	n := v.Points.Len()
	b := &Bound{Program: p, Out: Zeros(len(p.outputs), n), points: n, block: min(n, 256, max(8, 1<<18/(len(p.Steps)+1)))}
	memory := make([]float64, b.block*len(p.Steps))
	b.columns, b.slots = make([][]float64, len(p.Steps)), make([][]float64, len(p.Steps))
	for i, s := range p.Steps {
		b.slots[i] = memory[i*b.block : (i+1)*b.block]
		if s.apply == nil {
			var constant float64
			if b.columns[i], constant = v.leaf(s.Expr); b.columns[i] == nil {
				floats.AddConst(constant, b.slots[i])
			}
		}
	}
	return b
}

// Run returns Out.
func (b *Bound) Run() [][]float64 {
	b.feet = nil
	for from := 0; from < b.points; from += b.block {
		size := min(b.block, b.points-from)
		for i := range b.Steps {
			if b.columns[i] != nil {
				b.slots[i] = b.columns[i][from : from+size]
			} else if b.slots[i] = b.slots[i][:size]; b.Steps[i].apply != nil {
				s := &b.Steps[i]
				if s.Op == OpShape {
					b.fillShape(s, b.slots[i], from)
					continue
				}
				s.fill(b.slots[i], b.slots[s.args[0]], b.slots[s.args[1]], b.slots[s.args[2]])
			}
		}
		for k, i := range b.outputs {
			copy(b.Out[k][from:], b.slots[i])
		}
	}
	return b.Out
}

func (s *step) fill(out, a, b, c []float64) {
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
	case s.Op == OpPow && s.Args[1].is(3):
		floats.MulTo(out, floats.MulTo(out, a, a), a)
	case s.Op == OpNeg:
		floats.ScaleTo(out, -1, a)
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
	case e.Op == OpColumn && e.Index < len(v.Columns):
		column = v.Columns[e.Index]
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
