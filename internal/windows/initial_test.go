package windows

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/testbed"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// stated returns a problem in u and v, for t from 1 to 11 and x from 0 to 1. Each condition is "place: equation".
func stated(ofU, ofV string, conditions ...string) pde.Statement {
	s := pde.Statement{
		Coordinates: testbed.Box("t:1:11", "x:0:1"), Fields: []pde.FieldStatement{{Name: "u"}, {Name: "v"}},
		Equations: []pde.Named{{Name: "first", Text: ofU}, {Name: "second", Text: ofV}},
	}
	for i, c := range conditions {
		at, equation, _ := strings.Cut(c, ":")
		s.Conditions = append(s.Conditions, pde.ConditionStatement{Name: "c" + strconv.Itoa(i), At: []string{at}, Equations: []string{equation}})
	}
	return s
}

func suited(t *testing.T, s pde.Statement) *problem {
	t.Helper()
	p, why := newProblem(testbed.Problem(t, s))
	require.Empty(t, why)
	return p
}

func TestInitialValuesBecomeFormulas(t *testing.T) {
	type values = map[string]float64
	const rate = "v_t = u"
	for name, c := range map[string]struct {
		pde.Statement
		want func(x float64) values
	}{
		"at the start's own time": {stated("u_t = v", rate, "t = 1: u = x + t", "2*t = 2: v = 5"), func(x float64) values { return values{"u": x + 1, "v": 5} }},
		"implicit": {
			stated("u_t = v", rate, "t = 1: (1 + x)*u - 3 = x", "t = 1: sin(x) = 2*v + v"),
			func(x float64) values { return values{"u": (3 + x) / (1 + x), "v": math.Sin(x) / 3} }},
		"in terms of a later one": {
			stated("u_t = v", rate, "t = 1: u + v^2 = v_x", "t = 1: v = exp(2*x)"),
			func(x float64) values { return values{"u": 2*math.Exp(2*x) - math.Exp(4*x), "v": math.Exp(2 * x)} }},
		"piecewise": {
			stated("u_t = v", rate, "t = 1 and x < 0.3: u = 1", "t = 1 and 0.3 <= x < 0.7: u = x", "t = 1 and x >= 0.7: u = -1", "t = 1: v = u^2"),
			func(x float64) values {
				u := map[float64]float64{0.1: 1, 0.3: x, 0.5: x, 0.7: -1, 0.9: -1}[x]
				return values{"u": u, "v": u * u}
			}},
		"twice, and alike": {stated("u_t = v", rate, "t = 1: u = x", "t = 1: 3*u = 3*x", "t = 1: v = 0"), func(x float64) values { return values{"u": x, "v": 0} }},
		"a rate": {
			stated("u_tt = v", rate, "t = 1: u_t = -u_x", "t = 1: u = x^2", "t = 1: v = 0"),
			func(x float64) values { return values{"u": x * x, "u_t": -2 * x, "v": 0} }},
		"none for a field that does not evolve": {stated("u_t = v", "v = u^2", "t = 1: u = x"), func(x float64) values { return values{"u": x} }},
	} {
		t.Run(name, func(t *testing.T) {
			p := suited(t, c.Statement)
			assert.Empty(t, p.lacking+p.contradicted)
			fields, formulas := p.initialValues()
			for _, x := range []float64{0.1, 0.3, 0.5, 0.7, 0.9} {
				got := values{}
				for k, field := range fields {
					got[p.instant.Fields[field].Name] = expr.Scalar(formulas[k])([]float64{x})
				}
				assert.InDeltaMapValues(t, c.want(x), got, 1e-13, "x = %g", x)
			}
		})
	}
}

func TestInitialValuesThatContradictEachOtherAreNamed(t *testing.T) {
	for _, conditions := range [][]string{
		{"t = 1: u = x", "t = 1: v = 1", "t = 1: u = v"},
		{"t = 1: u = 1e-12", "t = 1: u = 2e-12", "t = 1: v = 1e6"},
		{"t = 1 and x < 0.6: u = 0", "t = 1 and x > 0.4: u = 1", "t = 1: v = 0"},
		{"t = 1: u = x", "t = 1: u_x = 2", "t = 1: v = 0"},
	} {
		named := suited(t, stated("u_t = v", "v_t = u", conditions...)).contradicted
		require.NotEmpty(t, named, conditions)
		index, err := strconv.Atoi(named[1:])
		require.NoError(t, err)
		assert.NotContains(t, conditions[index], ": v = ", "that one is not at fault")
	}
}

func TestAMissingInitialValueIsNamed(t *testing.T) {
	for want, s := range map[string]pde.Statement{
		`v$`:                  stated("u_t = v", "v_t = u", "t = 1: u = x"),
		`u_t$`:                stated("u_tt = v", "v_t = u", "t = 1: u = x", "t = 1: v = 0"),
		`u near x = 0\.[5-9]`: stated("u_t = v", "v_t = u", "t = 1 and x < 0.5: u = x", "t = 1: v = 0"),
	} {
		assert.Regexp(t, "^the side t = 1 has no condition on "+want, suited(t, s).lacking)
	}
}
