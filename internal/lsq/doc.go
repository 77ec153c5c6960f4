// Package lsq solves damped linear least-squares problems: it finds the δ that minimises ‖r + Jδ‖² + μ‖δ‖².
//
// A loss yields J as a [Matrix], in blocks of rows. Each [Solver] says what it would cost for a Jacobian of that size,
// and the cheapest is chosen. The choice depends on the size alone, never on the memory that is free, so that a run
// takes the same steps on every machine.
//
// Too little memory is an error. A backend's failure is a panic, as in package xla.
package lsq
