package pde_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func inBox(equation string) pde.Statement {
	s := pdetest.Statement("x: 1, 2", "constant c1: 5", "constant c2: 7", "constant n: 3", "equation: u = "+equation)
	s.Coordinates[0].Dim = 3
	return s
}

func TestASumIsItsTermsWrittenOut(t *testing.T) {
	p, err := inBox("0").Problem()
	require.NoError(t, err)
	at := expr.Values{Points: p.Domain.Sample(8, 0)}
	for short, long := range map[string]string{
		"sum(x[k]^2, k)": "x1^2 + x2^2 + x3^2",
		"sum(c[k]*x[k]*x[k + 1], k, 1, dim(x) - 1)":     "5*x1*x2 + 7*x2*x3",
		"product(k + x[k], k)":                          "(1 + x1)*(2 + x2)*(3 + x3)",
		"sum(sum(x[j]*x[k], k, j + 1, n), j, 1, n)":     "x1*x2 + x1*x3 + x2*x3",
		"sum(diff(x1^2*x2^3, x[k], x[k]), k)":           "laplace(x1^2*x2^3)",
		"sum(sin(n*x1)/n, n, -2, -1) + sum(1, k, 1, 0)": "sin(2*x1)/2 + sin(x1)",
		"x[n] + norm(x)":                                "x3 + sqrt(x1^2 + x2^2 + x3^2)",
	} {
		got, err := p.Parse(short)
		require.NoError(t, err, short)
		want, err := p.Parse(long)
		require.NoError(t, err, long)
		values := expr.Evaluate(at, got, want)
		assert.InEpsilonSlice(t, values[1], values[0], 1e-14, short)
	}
}

func TestAWrongIndexIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"sum(x[k]*x[k + 1], k)": "no x4: the indices of x run from 1 to 3",
		"x[0]":                  "no x0",
		"x[x1]":                 "a whole number",
		"x[1/2]":                "a whole number",
		"sum(c[k]*x[k], k)":     "give its limits",
		"sum(x)":                "takes a term, its index",
		"dim(n)":                "a ball, a box or a list",
		"2*[x1 + x2]":           "use round brackets",
		"x[1":                   "never closed",
		"sum(sum(sum(x1, i, 1, 9999), j, 1, 9999), k, 1, 9999)": "steps to expand",
	} {
		assert.Contains(t, pdetest.Refusal(t, inBox(text)), cause, text)
	}
}
