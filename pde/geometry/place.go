package geometry

import "github.com/gopinn/gopinn/pde/expr"

// Place is the set of points on which a condition holds: the union of what its texts describe.
type Place struct {
	Text    []string
	Clauses []*Clause
}

// Clause is a set on which some equations and inequalities of the coordinates all hold.
type Clause struct {
	Boundary  bool
	Equations []*expr.Expr // Each is zero.
	Limits    []Limit
}

// Limit is an inequality: its level is negative or, unless it is strict, zero.
type Limit struct {
	*Level
	Strict bool
}

// MaxPieces limits the sides, walls and points in one place.
const MaxPieces = 1024
