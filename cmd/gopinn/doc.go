// Gopinn solves differential equations with physics-informed neural networks.
//
// It is package gopinn with flags and printing. Results go to standard output, and progress and messages to
// standard error. Run "gopinn help" for its commands.
package main
