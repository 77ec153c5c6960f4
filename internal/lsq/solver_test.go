package lsq

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCheapestSolverIsChosen(t *testing.T) {
	for name, c := range map[string]struct {
		rows, columns int
		want          Solver
	}{
		"tiny":                     {3, 1, primalCholesky{}},
		"tall":                     {4000, 600, primalCholesky{}},
		"square":                   {600, 600, primalCholesky{}},
		"wide":                     {599, 600, dualCholesky{}},
		"one row":                  {1, 8000, dualCholesky{}},
		"a large network":          {8000, 40_000, dualCholesky{}},
		"many points":              {1_000_000, 600, primalCholesky{streamed: true}},
		"many points, few columns": {100_000_000, 2, primalCholesky{streamed: true}},
		"too wide to store":        {8000, 50_000, conjugateGradients{}},
		"no Gram matrix fits":      {9000, 9000, conjugateGradients{}},
	} {
		assert.Equal(t, c.want, Choose(Pattern{Rows: c.rows, Columns: c.columns}), name)
	}
	assert.Equal(t, Memory(Pattern{Rows: 1e6, Columns: 600}), Memory(Pattern{Rows: 1e7, Columns: 600}))
}

func TestTooLittleMemoryIsAnError(t *testing.T) {
	b := algebras(t)["host"]
	for _, s := range []Solver{primalCholesky{}, primalCholesky{streamed: true}, dualCholesky{}} {
		_, err := s.Reserve(b, Pattern{Rows: 1 << 24, Columns: 1 << 24})
		assert.ErrorContains(t, err, "allow more memory")
	}
}
