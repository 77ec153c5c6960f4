// Package pde states a problem: its domain, fields, equations, conditions and data.
//
// A [Statement] holds the problem as it was typed. [Statement.Problem] parses and differentiates it symbolically into
// named terms, each a list of residuals ([expr.Expr]) with the place ([geometry.Place]) on which they should vanish. The
// package knows nothing of models: a field and its derivatives are leaves, whose values the caller supplies.
package pde
