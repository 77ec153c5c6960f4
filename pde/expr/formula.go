package expr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde/shapes"
)

// Formula is an expression of the coordinates in a form that can be stored. Unlike its text, it is exact, needs no
// problem to be read, and is as short as the graph.
type Formula struct {
	// Steps are "number VALUE", "coordinate AXIS", or an operation and the earlier steps that it takes, as in "sub 2 0".
	// The last is the value.
	Steps []string `json:"steps"`
	// Curves has one for each step "curve", in order.
	Curves []Pieces `json:"curves,omitempty"`
	// Shapes has one for each step "distance2" or "distance3", whose arguments are a point.
	Shapes []*shapes.Surface `json:"shapes,omitempty"`
	// Surfaces has one for each step "surface", in order.
	Surfaces []StoredSurface `json:"surfaces,omitempty"`
}

// StoredSurface is a Surface.
type StoredSurface struct {
	Bicubics
	Orders [2]int `json:"orders"`
}

func (s StoredSurface) whole() bool {
	return min(len(s.Knots[0]), len(s.Knots[1])) > 1 && len(s.Nodes) == len(s.Knots[0])*len(s.Knots[1]) && max(s.Orders[0], s.Orders[1]) < 4
}

// Pieces are those of a Curve.
type Pieces struct {
	Knots        []float64   `json:"knots"`
	Coefficients [][]float64 `json:"coefficients"`
}

// storedOp is an operation of a Formula.
type storedOp struct {
	name      string
	op        Op
	arguments int
}

func storedOps() []storedOp {
	ops := []storedOp{{"add", OpAdd, 2}, {"sub", OpSub, 2}, {"mul", OpMul, 2}, {"div", OpDiv, 2}, {"neg", OpNeg, 1}, {"pow", OpPow, 2},
		{"curve", OpCurve, 1}, {"surface", OpSurface, 2}, {"distance2", OpShape, 2}, {"distance3", OpShape, 3}, {"atan2", OpCall, 2},
		{"if", OpIf, 3}, {"less", OpLess, 2}, {"less_equal", OpLessEqual, 2}, {"min", OpCall, 2}, {"max", OpCall, 2}}
	for name := range strings.FieldsSeq(UnaryNames) {
		ops = append(ops, storedOp{name, OpCall, 1})
	}
	return ops
}

// FormulaOf returns that of an expression of the coordinates.
func FormulaOf(e *Expr) (f Formula) {
	ops := storedOps()
	for _, s := range Compile(e).Steps {
		text := s.Name
		switch s.Op {
		case OpNumber:
			text = "number " + strconv.FormatFloat(s.Value, 'g', -1, 64)
		case OpCoordinate:
			text = "coordinate " + strconv.Itoa(s.Index)
		case OpShape:
			text, f.Shapes = "distance"+strconv.Itoa(len(s.Args)), append(f.Shapes, s.Shape)
		case OpCall:
		default:
			text = ops[slices.IndexFunc(ops, func(o storedOp) bool { return o.op == s.Op })].name
		}
		for _, earlier := range s.args[:len(s.Args)] {
			text += " " + strconv.Itoa(earlier)
		}
		if f.Steps = append(f.Steps, text); s.Op == OpCurve {
			f.Curves = append(f.Curves, Pieces{s.Curve.Knots, s.Curve.Coefficients})
		} else if s.Op == OpSurface {
			f.Surfaces = append(f.Surfaces, StoredSurface{s.Surface.Bicubics, s.Surface.Orders})
		}
	}
	return f
}

// Expr is the inverse of FormulaOf, for so many coordinates.
func (f Formula) Expr(axes int) (*Expr, error) {
	const mostSteps = 1 << 20 // A walk recurses as deeply as the graph goes.
	if len(f.Steps) == 0 || len(f.Steps) > mostSteps {
		return nil, fmt.Errorf("it has %d steps", len(f.Steps))
	}
	ops, curves, made := storedOps(), f.Curves, make([]*Expr, 0, len(f.Steps))
	for i, text := range f.Steps {
		e, ok := readStep(text, ops, axes, made)
		if !ok {
			return nil, fmt.Errorf("step %d, %.40q, cannot be read", i, text)
		}
		if e.Op == OpCurve {
			if len(curves) == 0 || !curves[0].whole() {
				return nil, errors.New("a curve is missing, or its knots do not fit its pieces")
			}
			e.Curve, curves = &Curve{Knots: curves[0].Knots, Coefficients: curves[0].Coefficients}, curves[1:]
			e.Curve.complete()
		}
		if e.Op == OpSurface {
			if len(f.Surfaces) == 0 || !f.Surfaces[0].whole() {
				return nil, errors.New("a surface is missing, or its knots do not fit its nodes")
			}
			s := f.Surfaces[0]
			e.Surface, f.Surfaces = s.surface("", s.Orders, s.id()), f.Surfaces[1:]
		}
		if e.Op == OpShape {
			if len(f.Shapes) == 0 || f.Shapes[0] == nil || f.Shapes[0].Dimension != len(e.Args) {
				return nil, errors.New("a shape is missing")
			}
			e.Shape, f.Shapes = f.Shapes[0], f.Shapes[1:]
		}
		made = append(made, seal(e))
	}
	return made[len(made)-1], nil
}

func (p Pieces) whole() bool {
	return len(p.Coefficients) > 0 && len(p.Knots) == len(p.Coefficients)+1 &&
		!slices.ContainsFunc(p.Coefficients, func(cubic []float64) bool { return len(cubic) != 4 })
}

func readStep(text string, ops []storedOp, axes int, earlier []*Expr) (e Expr, ok bool) {
	name, rest, _ := strings.Cut(text, " ")
	switch name {
	case "number":
		value, err := strconv.ParseFloat(rest, 64)
		return Expr{Op: OpNumber, Value: value}, err == nil
	case "coordinate":
		axis, err := strconv.Atoi(rest)
		return Expr{Op: OpCoordinate, Index: axis}, err == nil && axis >= 0 && axis < axes
	}
	k := slices.IndexFunc(ops, func(o storedOp) bool { return o.name == name })
	if k < 0 {
		return e, false
	}
	if e.Op = ops[k].op; e.Op == OpCall {
		e.Name = name
	}
	for word := range strings.FieldsSeq(rest) {
		i, err := strconv.Atoi(word)
		if err != nil || i < 0 || i >= len(earlier) {
			return e, false
		}
		e.Args = append(e.Args, earlier[i])
	}
	return e, len(e.Args) == ops[k].arguments
}
