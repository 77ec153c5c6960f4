// Package testbed holds what the numerical packages' tests share.
package testbed

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/plugins"
	"github.com/gopinn/gopinn/internal/testbed/platform"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// Open returns a backend that lasts as long as the test. A missing plugin fails the test.
func Open(tb testing.TB, name string) *xla.Backend {
	tb.Helper()
	if name != "go" {
		platform.NeedXLA(tb)
	}
	b, err := xla.Open(name)
	require.NoError(tb, err)
	tb.Cleanup(b.Close)
	return b
}

// Backends names those that tests run on: go, and cpu and gpu where they can be had.
func Backends() []string {
	if _, err := plugins.Find("gpu"); err == nil {
		return []string{"cpu", "go", "gpu"}
	}
	if !platform.HasXLA() {
		return []string{"go"}
	}
	return []string{"cpu", "go"}
}

// Each runs a test on each backend.
func Each(t *testing.T, test func(t *testing.T, b *xla.Backend)) {
	t.Helper()
	for _, name := range Backends() {
		t.Run(name, func(t *testing.T) { test(t, Open(t, name)) })
	}
}

// Box returns coordinates from words such as "x:-1:1".
func Box(axes ...string) (coordinates []pde.CoordinateStatement) {
	for _, axis := range axes {
		parts := strings.Split(axis, ":")
		coordinates = append(coordinates, pde.CoordinateStatement{Name: parts[0], Low: parts[1], High: parts[2]})
	}
	return coordinates
}

// Problem returns a statement, understood.
func Problem(tb testing.TB, s pde.Statement) *pde.Problem {
	tb.Helper()
	p, err := s.Problem()
	require.NoError(tb, err)
	return p
}

// Rod returns a problem on [0, 1]. Each condition is a place and then its equations.
func Rod(tb testing.TB, equation string, conditions ...[]string) *pde.Problem {
	tb.Helper()
	s := pde.Statement{Coordinates: Box("x:0:1"), Equations: []pde.Named{{Name: "rod", Text: equation}}}
	for i, c := range conditions {
		s.Conditions = append(s.Conditions, pde.ConditionStatement{Name: string(rune('a' + i)), At: c[:1], Equations: c[1:]})
	}
	return Problem(tb, s)
}
