// Package discretise makes a problem a finite sum of squares for a network: the points of its terms, their weights, and
// the network itself. Training and the error estimate both build on it.
package discretise
