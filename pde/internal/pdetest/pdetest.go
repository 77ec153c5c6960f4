// Package pdetest states small problems in a line or two, for the tests of pde and its parts.
package pdetest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Statement reads a statement from lines such as "x: 0, 1", "define f: sin(x)" and "at x = 0: u = 1".
func Statement(lines ...string) pde.Statement {
	var s pde.Statement
	for _, line := range lines {
		head, text, _ := strings.Cut(line, ": ")
		kind, name, _ := strings.Cut(head, " ")
		list := strings.Split(text, ", ")
		switch kind {
		case "ball":
			dim, _ := strconv.Atoi(list[1])
			s.Coordinates = append(s.Coordinates, pde.CoordinateStatement{Name: name, Ball: list[0], Dim: dim, Sampling: strings.Join(list[2:], "")})
		case "inside":
			s.Inside = append(s.Inside, text)
		case "periodic":
			s.Periodic = list
		case "parameters":
			s.Parameters = list
		case "field":
			s.Fields = append(s.Fields, pde.FieldStatement{Name: name, Of: list})
		case "constant":
			s.Constants = append(s.Constants, pde.Named{Name: name, Text: text})
		case "unknown":
			s.Unknowns = append(s.Unknowns, pde.UnknownStatement{Name: name, Start: text})
		case "define":
			s.Defines = append(s.Defines, pde.Named{Name: name, Text: text})
		case "equation":
			s.Equations = append(s.Equations, pde.Named{Name: "e" + strconv.Itoa(len(s.Equations)), Text: text})
		case "at":
			c := pde.ConditionStatement{Name: "c" + strconv.Itoa(len(s.Conditions)), Equations: []string{text}}
			if name != "" {
				c.At = strings.Split(name, "; ")
			}
			s.Conditions = append(s.Conditions, c)
		default:
			s.Coordinates = append(s.Coordinates, pde.CoordinateStatement{Name: kind, Low: list[0], High: list[1]})
		}
	}
	return s
}

// Problem returns the problem that the lines state.
func Problem(t testing.TB, lines ...string) *pde.Problem {
	t.Helper()
	p, err := Statement(lines...).Problem()
	require.NoError(t, err)
	return p
}

// Refusal returns the message with which a statement is refused.
func Refusal(t testing.TB, s pde.Statement) string {
	t.Helper()
	_, err := s.Problem()
	var input *pde.InputError
	require.ErrorAs(t, err, &input)
	return err.Error()
}

// Parse reads an expression in a problem's names.
func Parse(t testing.TB, p *pde.Problem, text string) *expr.Expr {
	t.Helper()
	e, err := p.Parse(text)
	require.NoError(t, err)
	return e
}

// ValuesOf evaluates a text at each point.
func ValuesOf(t testing.TB, p *pde.Problem, text string, points expr.Points) []float64 {
	t.Helper()
	return expr.Evaluate(expr.Values{Points: points}, Parse(t, p, text))[0]
}

// SolvedBy evaluates expressions with the first field taken to be a known function.
func SolvedBy(p *pde.Problem, solution *expr.Expr, points expr.Points, es ...*expr.Expr) [][]float64 {
	return expr.Evaluate(expr.Values{Points: points, Field: func(_ int, d expr.Derivative) []float64 {
		return expr.Evaluate(expr.Values{Points: points}, p.Differentiate(solution, d))[0]
	}}, es...)
}

// Last returns a problem's last term.
func Last(p *pde.Problem) *pde.Term { return &p.Terms[len(p.Terms)-1] }

// ShareOf returns the share of the points at which a test holds.
func ShareOf(t testing.TB, p *pde.Problem, test string, points expr.Points) (share float64) {
	t.Helper()
	for _, v := range ValuesOf(t, p, "if("+test+", 1, 0)", points) {
		share += v / float64(points.Len())
	}
	return share
}

// BallProblem is a heat equation with a known solution in a ball.
func BallProblem(t testing.TB, dim int) *pde.Problem {
	return Problem(t, fmt.Sprint("ball x: 1, ", dim), "t: 0, 1", "define a: 1 + norm(x)^2/2", "define exact: exp(norm(x)*sqrt(1 - t) + sin(pi/2*(1 - norm(x))^2.5))",
		"equation: u_t - div(a*grad(u)) = exact_t - div(a*grad(exact))", "at boundary: u = exact")
}

// Plane is a problem in x, y and t with some constants and a definition.
func Plane(t testing.TB) *pde.Problem {
	return Problem(t, "x: -1, 1", "y: -1, 1", "t: 0, 1", "constant lambda: 3", "constant u_max: 2*lambda", "define wave: sin(x - t)", "equation: u_t = u_xx")
}

// Table tabulates f at n even steps from 0 to high, as q.
func Table(n int, high float64, f func(float64) float64) pde.TableStatement {
	t := pde.TableStatement{Name: "q", X: floats.Span(make([]float64, n), 0, high)}
	for _, x := range t.X {
		t.Y = append(t.Y, f(x))
	}
	return t
}

// WithTable adds a table to what the lines state.
func WithTable(q pde.TableStatement, lines ...string) pde.Statement {
	s := Statement(lines...)
	s.Tables = []pde.TableStatement{q}
	return s
}

// Largest returns the largest magnitude.
func Largest(v []float64) float64 { return floats.Norm(v, math.Inf(1)) }
