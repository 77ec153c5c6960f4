// Package eigen finds the eigenvalues of largest modulus of an operator that can only be applied, and only roughly, by
// the block Krylov-Schur method (Stewart, SIAM J. Matrix Anal. Appl. 23, 2001).
package eigen
