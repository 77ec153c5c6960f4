// Package stages trains a model. One loop takes steps, reports them, and applies the changes that a policy of
// internal/adapt decides on. Each kind of stage only begins in its own way.
//
// Every decision is a function of the State, which is plain data, so a run resumes exactly from any step.
package stages
