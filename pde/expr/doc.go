// Package expr holds expressions as immutable graphs. It simplifies and differentiates them, evaluates them at points,
// bounds them over boxes and finds their zeros. Coordinates, fields and unknowns are leaves, known only by number.
package expr
