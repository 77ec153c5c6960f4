// Package estimate judges a solution without a reference.
//
// An [Estimator] makes [Measurements] of a network: its error, whether the conditions determine it, and the standard
// errors of its unknowns. [Decide] draws the [Verdict] from measurements alone, so it serves any kind of model.
package estimate
