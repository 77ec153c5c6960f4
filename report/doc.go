// Package report turns results into things to look at and to take away.
//
// [Run] and [Sweep] each write one HTML page that needs no network: the problem is MathML, and the figures are SVG
// from gonum/plot. A figure that cannot be drawn leaves a note in its place, and the rest of the page stands.
// [Table] writes values at points as NumPy and VTK files, and with a [Mesh] for ParaView.
package report
