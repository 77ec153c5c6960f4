// Package losses compiles named residual terms into graphs, and offers their sum of squares to the optimisers.
//
// A term's points are cut into batches of one size, so that one executable serves any number of points. All that
// differs between stages (weights, points, constants, coefficients) is an input, so that stages share executables too.
package losses
