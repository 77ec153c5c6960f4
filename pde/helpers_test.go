package pde

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// state reads a statement from lines such as "x: 0, 1", "define f: sin(x)" and "at x = 0: u = 1".
func state(lines ...string) Statement {
	var s Statement
	for _, line := range lines {
		head, text, _ := strings.Cut(line, ": ")
		kind, name, _ := strings.Cut(head, " ")
		list := strings.Split(text, ", ")
		switch kind {
		case "ball":
			dim, _ := strconv.Atoi(list[1])
			s.Coordinates = append(s.Coordinates, CoordinateStatement{Name: name, Ball: list[0], Dim: dim, Sampling: strings.Join(list[2:], "")})
		case "inside":
			s.Inside = append(s.Inside, text)
		case "periodic":
			s.Periodic = list
		case "parameters":
			s.Parameters = list
		case "field":
			s.Fields = append(s.Fields, FieldStatement{Name: name, Of: list})
		case "constant":
			s.Constants = append(s.Constants, Named{name, text})
		case "unknown":
			s.Unknowns = append(s.Unknowns, UnknownStatement{Name: name, Start: text})
		case "define":
			s.Defines = append(s.Defines, Named{name, text})
		case "equation":
			s.Equations = append(s.Equations, Named{"e" + strconv.Itoa(len(s.Equations)), text})
		case "at":
			c := ConditionStatement{Name: "c" + strconv.Itoa(len(s.Conditions)), Equations: []string{text}}
			if name != "" {
				c.At = strings.Split(name, "; ")
			}
			s.Conditions = append(s.Conditions, c)
		default:
			s.Coordinates = append(s.Coordinates, CoordinateStatement{Name: kind, Low: list[0], High: list[1]})
		}
	}
	return s
}

func problem(t testing.TB, lines ...string) *Problem {
	t.Helper()
	p, err := state(lines...).Problem()
	require.NoError(t, err)
	return p
}

// refusal returns the message with which a statement is refused.
func refusal(t testing.TB, s Statement) string {
	t.Helper()
	_, err := s.Problem()
	var input *InputError
	require.ErrorAs(t, err, &input)
	return err.Error()
}

func parse(t testing.TB, p *Problem, text string) *Expr {
	t.Helper()
	e, err := p.Parse(text)
	require.NoError(t, err)
	return e
}

func valuesOf(t testing.TB, p *Problem, text string, points Points) []float64 {
	t.Helper()
	return Evaluate(Values{Points: points}, parse(t, p, text))[0]
}

// solvedBy evaluates expressions with the first field taken to be a known function.
func solvedBy(p *Problem, solution *Expr, points Points, es ...*Expr) [][]float64 {
	return Evaluate(Values{Points: points, Field: func(_ int, d Derivative) []float64 {
		return Evaluate(Values{Points: points}, p.Differentiate(solution, d))[0]
	}}, es...)
}

func last(p *Problem) *Term { return &p.Terms[len(p.Terms)-1] }

// shareOf returns the share of the points at which a test holds.
func shareOf(t testing.TB, p *Problem, test string, points Points) (share float64) {
	t.Helper()
	for _, v := range valuesOf(t, p, "if("+test+", 1, 0)", points) {
		share += v / float64(points.Len())
	}
	return share
}
