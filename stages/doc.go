// Package stages trains a model: one loop, which each kind of stage sets up in its own way, a strategy that works
// harder when its checks say so, and the verdict on the result.
//
// Training goes in rounds. Within a round the loss is fixed: its points, weights and domain. Every decision is a
// function of the State, which is plain data, so a run resumes exactly from any step.
package stages
