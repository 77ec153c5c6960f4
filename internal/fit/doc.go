// Package fit is the statistics of fitting a model to measurements, whatever kind of model it is: the level of their
// noise, whether a misfit is systematic, and the small least-squares problem in the unknowns.
package fit
