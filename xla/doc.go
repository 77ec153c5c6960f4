// Package xla chooses and installs a backend, runs GoMLX graphs on it, and does dense linear algebra there.
//
// GoMLX reports faults by panicking, and so do a Device's methods. Whoever calls them from outside the numerical
// packages defers [Recover], which turns the panic into an error.
package xla
