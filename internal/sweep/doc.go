// Package sweep runs an experiment for every combination of some values, on this machine or as a Slurm job array.
package sweep
