// Package models holds the networks as plain data: the MLP, its multi-scale form, and either with its hidden matrices
// factored by singular values. It says which parameters train, and changes a network without changing its function.
package models
