// Package table reads named columns of numbers from text files as NumPy, MATLAB, COMSOL and spreadsheets save them.
// It is the one reader of measurements, references, measured curves and prediction points.
//
// The header is found by the names that the caller asks for, so titles and comments may stand above it, and it may
// itself be a comment. What could be read in two ways is refused with its line and the fix, never guessed.
package table
