// Package memory says how much memory the process may use, so that work that would not fit is refused with a message.
// Go cannot recover from a failed allocation.
package memory
