// Package frontal solves damped least-squares problems whose matrix is a sum of small dense elements, by the
// multifrontal method.
//
// A row that several elements share, such as a jump across a face, would couple all their columns in JᵀJ. So it is
// stretched: each element gets its own part of the row, and new variables link the parts. Each element is then
// eliminated alone, and only the links enter the large fronts.
//
// The factor is Cholesky's, of the normal equations. It serves as the preconditioner of conjugate gradients on J
// itself, so the answer does not suffer the square of the condition number.
package frontal
