package slurm

import "syscall"

// warning is never sent: Slurm does not run on Windows.
const warning = syscall.Signal(-1)
