// Package outputs evaluates a problem's outputs on any kind of model: integrals, means, extrema and probes.
//
// Each value comes with its derivative by the fields, a [Functional], from which the solver of that kind of model
// estimates its error.
package outputs
