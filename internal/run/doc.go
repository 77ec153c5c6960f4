// Package run takes an experiment through its stages in a run directory, resumes it, scores it, and reads it back.
package run
