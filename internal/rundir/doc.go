// Package rundir keeps a run's directory: its lock, checkpoints, models, history and log.
//
// Every file but the history and the log is written under another name, synced, and renamed, so a kill or a full
// disk leaves the old file or the new. Checkpoints and models carry checksums. A manifest records the directory's
// format and which files gopinn wrote: no other file is ever replaced or removed.
package rundir
