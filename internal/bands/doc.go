// Package bands gives the numerical error of any expression of a solution, point by point.
//
// The error is modelled by a few deviations: small functions that have its size and vary as fast as it does, so that
// their derivatives are like its derivatives. An expression's error is the root of the sum of the squares of its changes,
// as each deviation is added to each field in turn.
package bands
