// Package platform tells tests what they can expect of the system that they run on.
package platform

import (
	"testing"

	"github.com/gopinn/gopinn/internal/plugins"
)

// HasXLA says that XLA's CPU plugin is installed, or could be. Where it could be and is not, its tests fail.
func HasXLA() bool { return plugins.Published || plugins.Installed("cpu") }

// NeedXLA skips a test on a system for which there is no such plugin.
func NeedXLA(tb testing.TB) {
	tb.Helper()
	if !HasXLA() {
		tb.Skip("XLA's CPU plugin is published only for Linux")
	}
}
