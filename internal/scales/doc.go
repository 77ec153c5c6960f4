// Package scales finds a problem's natural units before it is solved: each field's level and size, each unknown's first
// guess, and each residual's weight.
//
// A field is probed with random values of some size, each derivative scaled by the domain's lengths. What that does to
// a residual gives the field's size and the residual's weight.
package scales
