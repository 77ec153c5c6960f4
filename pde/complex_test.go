package pde_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/internal/pdetest"
)

func withComplex(lines ...string) pde.Statement {
	s := pdetest.Statement(append([]string{"x: -2, 2", "y: -2, 2", "constant c: 2 - 3*i", "define z: x + i*y"}, lines...)...)
	s.Complex = []string{"u"}
	return s
}

func TestComplexExpressionsAgreeWithGos(t *testing.T) {
	p, err := withComplex("equation: laplace(u) = 0").Problem()
	require.NoError(t, err)
	const c = 2 - 3i
	re := func(v float64) complex128 { return complex(v, 0) }
	points := p.Domain.Sample(50, 1)
	for text, want := range map[string]func(complex128) complex128{
		"exp(z)": cmplx.Exp, "log(z)": cmplx.Log, "sqrt(z)": cmplx.Sqrt, "sin(z)": cmplx.Sin, "cos(z)": cmplx.Cos, "tan(z)": cmplx.Tan,
		"sinh(z)": cmplx.Sinh, "cosh(z)": cmplx.Cosh, "tanh(z)": cmplx.Tanh, "atan(z)": cmplx.Atan, "conj(z)": cmplx.Conj,
		"sech(z)":                      func(z complex128) complex128 { return 1 / cmplx.Cosh(z) },
		"sign(z)*abs(z)^3":             func(z complex128) complex128 { return z * z * cmplx.Conj(z) },
		"arg(z) + i*atan2(y, x)":       func(z complex128) complex128 { return re(cmplx.Phase(z)) * (1 + 1i) },
		"im(z) - z_re/i":               func(z complex128) complex128 { return complex(imag(z), real(z)) },
		"(1 - z)/(c + z) + z^5":        func(z complex128) complex128 { return (1-z)/(c+z) + z*z*z*z*z },
		"z^-2 + z^c + 2^z":             func(z complex128) complex128 { return 1/(z*z) + cmplx.Pow(z, c) + cmplx.Pow(2, z) },
		"sqrt(-4)*z + log(-1)":         func(z complex128) complex128 { return 2i*z + math.Pi*1i },
		"sqrt(x + 0*i)":                func(z complex128) complex128 { return cmplx.Sqrt(re(real(z))) },
		"if(abs(z) < 1, c, 1)":         func(z complex128) complex128 { return map[bool]complex128{true: c, false: 1}[cmplx.Abs(z) < 1] },
		"diff(sin(c*z), x, y) + z_y":   func(z complex128) complex128 { return -1i*c*c*cmplx.Sin(c*z) + 1i },
		"laplace(z^2*conj(z))":         func(z complex128) complex128 { return 8 * z },
		"div(conj(z)*grad(z^2)/c)":     func(z complex128) complex128 { return 4 * z / c },
		"div(grad(z^2) - i*y*grad(z))": func(complex128) complex128 { return 1 },
		"dot(grad(z^2), grad(c*x))":    func(z complex128) complex128 { return 2 * z * c },
		"norm(grad(z^2))":              func(z complex128) complex128 { return re(math.Sqrt(8) * cmplx.Abs(z)) },
	} {
		a, b := pdetest.ValuesOf(t, p, "re("+text+")", points), pdetest.ValuesOf(t, p, "im("+text+")", points)
		for k := range a {
			w := want(complex(points.X[0][k], points.X[1][k]))
			require.LessOrEqual(t, cmplx.Abs(complex(a[k], b[k])-w), 1e-12*(1+cmplx.Abs(w)), text)
		}
	}
}

func TestAComplexEquationGivesAResidualForEachPartThatItHas(t *testing.T) {
	for equation, want := range map[string][]string{
		"i*u_x = u":                 {"-u_im_x - u_re", "u_re_x - u_im"},
		"abs(u)^2 = 1":              {"u_re^2 + u_im^2 - 1"},
		"i*re(u) = i*x":             {"u_re - x"},
		"x*u*conj(u)/y = exp(i*pi)": {"(x*u_re*u_re - x*u_im*(-u_im))/y - -1"},
	} {
		p, err := withComplex("equation: laplace(u) = 0", "at boundary: "+equation).Problem()
		require.NoError(t, err)
		var got []string
		for _, residual := range pdetest.Last(p).Residuals {
			got = append(got, p.Format(residual))
		}
		assert.Equal(t, want, got)
	}
}

func TestFaultsOfComplexNumbers(t *testing.T) {
	for line, want := range map[string]string{
		"equation: max(u, 0) = 0":         "a real number is wanted here",
		"equation: u = if(z < 0, 1, 0)":   "a real number is wanted here",
		"equation: u = erf(z)":            "a real number is wanted here",
		"equation: re(u) = i":             "one of its parts holds no field",
		"equation: u = j":                 "the imaginary unit is i",
		"equation: u = diff(log(z), y)*u": "jumps",
		"constant i: 1":                   "constants.i: with complex",
		"constant d: i*x":                 "is not constant",
		"field v: x, y":                   `"u" is neither one of the fields nor an unknown`,
	} {
		assert.Contains(t, pdetest.Refusal(t, withComplex(line)), want, line)
	}
	assert.Contains(t, pdetest.Refusal(t, withComplex("field u: x", "field v: x", "equation: u_x = v", "equation: v_x = u")), "add v to complex")
	assert.Contains(t, pdetest.Refusal(t, pdetest.Statement("x: 0, 1", "equation: u_x = i*u")), `complex = ["u"]`)
}

func TestWithoutComplexItsNamesAreFree(t *testing.T) {
	p := pdetest.Problem(t, "x: 0, 1", "field re: x", "field im: x", "field i: x", "constant arg: 2", "equation: re_x = arg*im*i")
	assert.Equal(t, "re_x - 2*im*i", p.Format(p.Terms[0].Residuals[0]))
}

func TestAtan2HasItsSlopesAndBounds(t *testing.T) {
	p := pdetest.Problem(t, "x: -2, 2", "y: 0.1, 2", "equation: laplace(u) = 0")
	points := p.Domain.Sample(50, 1)
	assert.InDeltaSlice(t, pdetest.ValuesOf(t, p, "(x - 2*y)/(x^2 + y^2)", points),
		pdetest.ValuesOf(t, p, "diff(atan2(y, x), y) + 2*diff(atan2(y, x), x) + laplace(atan2(y, x))", points), 1e-11)
	bound, ends := expr.Enclose(pdetest.Parse(t, p, "atan2(y, x)")), []float64{-2, -1, 0, 1, 2}
	for k := range 625 {
		x, y := expr.Between(ends[k%5], ends[k/5%5]), expr.Between(ends[k/25%5], ends[k/125])
		span := bound(expr.Box{x, y})
		for j := range 25 {
			angle := math.Atan2(y.At(float64(j%5)/4), x.At(float64(j/5)/4))
			require.True(t, span.Low <= angle && angle <= span.High, "%v %v", x, y)
		}
	}
}
