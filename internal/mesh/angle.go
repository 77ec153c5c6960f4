package mesh

import (
	"math"

	"github.com/gopinn/gopinn/pde/expr"
)

// tamed returns an expression with its polar angles written so that they divide by zero only at their centres. As users
// write them they do so along a whole ray, beside which no interval bounds them.
func tamed(e *expr.Expr) *expr.Expr {
	return expr.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Name == "atan2" {
			y, x := tamed(node.Args[0]), tamed(node.Args[1])
			return expr.Mul(expr.Number(2), tameHalfAngle(y, x, expr.Complex{Re: x, Im: y}.Abs()))
		}
		if node.Name != "atan" || node.Args[0].Op != expr.OpDiv || !node.Args[0].Args[1].Has(expr.OpCoordinate) {
			return nil
		}
		y, below := node.Args[0].Args[0], node.Args[0].Args[1]
		if r, x := radiusAndAbscissa(y, below); r != nil {
			return tameHalfAngle(y, x, r)
		}
		r := expr.Call("sqrt", expr.Add(expr.Pow(below, expr.Number(2)), expr.Pow(y, expr.Number(2))))
		return expr.If(expr.Less(below, expr.Number(0), true), expr.Mul(expr.Number(-2), halfAngle(y, expr.Neg(below), r)), expr.Mul(expr.Number(2), halfAngle(y, below, r)))
	}, e)[0]
}

func halfAngle(y, x, r *expr.Expr) *expr.Expr { return expr.Call("atan", expr.Div(y, expr.Add(r, x))) }

func tameHalfAngle(y, x, r *expr.Expr) *expr.Expr {
	opposite := expr.Sub(expr.Mul(expr.Number(math.Pi/2), expr.Call("sign", y)), halfAngle(y, expr.Neg(x), r))
	return expr.If(expr.Less(x, expr.Number(0), true), opposite, halfAngle(y, x, r))
}

// radiusAndAbscissa returns the r and x of a sum that is r + x, where r² = x² + y². For any other sum they are nil.
func radiusAndAbscissa(y, sum *expr.Expr) (r, x *expr.Expr) {
	expr.Walk(func(root *expr.Expr) {
		if !isRoot(root) {
			return
		}
		rest := expr.Replace(func(node *expr.Expr) *expr.Expr {
			if node.ID() == root.ID() {
				return expr.Number(0)
			}
			return nil
		}, sum)[0]
		for _, at := range [][]float64{{0.31, -0.77, 0.53}, {-1.9, 0.43, -0.29}} {
			radius, abscissa := expr.Scalar(root)(at), expr.Scalar(rest)(at)
			if !(math.Abs(math.Hypot(abscissa, expr.Scalar(y)(at))-radius)+math.Abs(radius+abscissa-expr.Scalar(sum)(at)) < 1e-12*radius) {
				return
			}
		}
		r, x = root, rest
	}, sum)
	return r, x
}

// isRoot says that a node has no value where its first argument is negative.
func isRoot(e *expr.Expr) bool {
	return e.Name == "sqrt" || e.Op == expr.OpPow && e.Args[1].Value != math.Round(e.Args[1].Value)
}
