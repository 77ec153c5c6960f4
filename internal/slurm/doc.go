// Package slurm submits job arrays and asks what has become of them, through Slurm's own commands.
//
// It keeps no record of jobs. An array is known by the path of its script, so whatever submitted it may be killed
// at any moment without losing track of it.
package slurm
