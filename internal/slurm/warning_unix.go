//go:build !windows

package slurm

import "syscall"

// warning is the signal that a task is sent when its time is nearly up.
const warning = syscall.SIGUSR1
