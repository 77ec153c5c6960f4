// Package geometry holds a [Domain], the places in it where conditions hold, and the pieces that make up each [Place].
// It samples them, finds their normals, and gives quadrature rules over space.
package geometry
