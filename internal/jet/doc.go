// Package jet carries a function's derivatives through a network, as one graph node for each derivative.
//
// A linear layer acts on each derivative alike. An activation mixes them by Faà di Bruno's formula, and its adjoint,
// which the Jacobian needs, is Leibniz's rule read backwards.
package jet
