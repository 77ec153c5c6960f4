// Package adapt holds the policies, which decide how training goes on: more points, a wider network, a longer time, stop.
//
// A policy is a pure function from an observation and its own memory to a [Decision] and its next memory. It trains
// nothing and touches no backend. When it needs a dear measurement it asks with a [Request], and is then called again
// with the same memory and the answer in the observation. Package stages measures, and applies each [Change].
package adapt
