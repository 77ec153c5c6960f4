// Package predict evaluates a model at points or on a grid, and writes the table to a file.
package predict
