// Package patches solves a problem by least-squares spectral elements: it builds the weighted residuals of a
// models.Patches, takes Gauss-Newton steps on them, estimates the error of the result and refines it.
//
// It measures and it changes models. What to do next is decided in package adapt.
package patches
