// Package gopinn solves differential equations with physics-informed neural networks.
//
// An [Experiment] states a problem as text. [Load] or [Parse] reads one, [Run] trains it in a run directory from which
// it can always resume, and [Open] reads that directory back as a [Solution], which predicts. The gopinn command is
// this package with flags and printing.
//
// Errors are of four kinds, which [ExitStatus] tells apart: an [InputError], a [Failure], an [Interrupt], and
// all the rest, which mean that something could not be run, read or written.
package gopinn
