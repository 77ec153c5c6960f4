// Package mesh tiles a problem's domain with boxes, and finds the quadrature of what the domain has of each: its inside,
// its boundary, and the faces that it shares with others.
//
// Boxes have their faces on every flat wall, corner and switch. Curved walls and switches cut them, and are integrated
// as graphs over the other axes (Saye, SIAM J. Sci. Comput. 37, 2015).
package mesh
