// Package windows solves an initial-value problem window after window: by Radau collocation in time, on least-squares
// patches in the other coordinates. A coarser twin marches beside the solution, and their difference is the estimate
// of its error.
//
// It meets the accuracy that it is given in each window. What to ask for, and when to start again, is decided in
// package adapt.
package windows
