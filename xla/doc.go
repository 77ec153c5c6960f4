// Package xla chooses and installs a backend, and runs GoMLX graphs on it.
//
// GoMLX reports faults by panicking, and so do a Device's methods. Whoever calls them from outside the numerical
// packages defers [Recover], which turns the panic into an error.
package xla
