// Package pde states a problem: its domain, fields, equations, conditions and data.
//
// A [Statement] holds the problem as it was typed. [Statement.Problem] parses and differentiates it symbolically into
// named terms, each a list of residuals ([Expr]) with the set of points on which they should vanish. The package knows
// nothing of networks: a field and its derivatives are leaves, whose values the caller supplies.
package pde
