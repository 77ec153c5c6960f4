package pde

import (
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// The names of expr and geometry, for the packages that do not yet import them.

type (
	Curve      = expr.Curve
	Derivative = expr.Derivative
	Expr       = expr.Expr
	Field      = expr.Field
	Op         = expr.Op
	Points     = expr.Points
	Values     = expr.Values
)

const (
	Laplacian    = expr.Laplacian
	OpAdd        = expr.OpAdd
	OpCall       = expr.OpCall
	OpColumn     = expr.OpColumn
	OpCoordinate = expr.OpCoordinate
	OpCurve      = expr.OpCurve
	OpDiv        = expr.OpDiv
	OpField      = expr.OpField
	OpIf         = expr.OpIf
	OpLess       = expr.OpLess
	OpLessEqual  = expr.OpLessEqual
	OpMeasured   = expr.OpMeasured
	OpMul        = expr.OpMul
	OpNeg        = expr.OpNeg
	OpNormal     = expr.OpNormal
	OpNumber     = expr.OpNumber
	OpPow        = expr.OpPow
	OpSub        = expr.OpSub
	OpUnknown    = expr.OpUnknown
)

var (
	Add          = expr.Add
	Call         = expr.Call
	Coordinate   = expr.Coordinate
	Div          = expr.Div
	Evaluate     = expr.Evaluate
	FieldValue   = expr.FieldValue
	Join         = expr.Join
	Leaves       = expr.Leaves
	Measured     = expr.Measured
	Mul          = expr.Mul
	Neg          = expr.Neg
	Normal       = expr.Normal
	Number       = expr.Number
	Partial      = expr.Partial
	PartialBy    = expr.PartialBy
	Pow          = expr.Pow
	Replace      = expr.Replace
	Split        = expr.Split
	Sub          = expr.Sub
	UnknownValue = expr.UnknownValue
)

type (
	Axis   = geometry.Axis
	Ball   = geometry.Ball
	Domain = geometry.Domain
	Place  = geometry.Place
	Role   = geometry.Role
)

const (
	MaxPieces = geometry.MaxPieces
	Parameter = geometry.Parameter
	Space     = geometry.Space
	Time      = geometry.Time
)
