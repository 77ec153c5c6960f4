// Package optim minimises a sum of squares over a flat vector with bounds. It knows nothing of networks or equations.
//
// [New] turns [Settings] into a [Method]: Levenberg-Marquardt with geodesic acceleration, L-BFGS, Adam, RMSProp or
// plain gradient descent. A method takes one step at a time on a [State], which is plain data, so the loop belongs to
// the caller, who may save the state after any step and go on from it to the same bits.
//
// A method stops itself only at its step limit or when it cannot go on. Whether more steps pay is the caller's question.
package optim
