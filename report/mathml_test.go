package report

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spoken reads MathML back as a line, with TeX's marks for what is raised, lowered or stacked.
func spoken(t *testing.T, m markup) string {
	decoder := xml.NewDecoder(strings.NewReader(string(m)))
	stack := [][]string{nil}
	for {
		token, err := decoder.Token()
		if err == io.EOF {
			return strings.ReplaceAll(stack[0][0], "\u00a0", " ")
		}
		require.NoError(t, err)
		top := len(stack) - 1
		switch token := token.(type) {
		case xml.StartElement:
			stack = append(stack, nil)
		case xml.CharData:
			stack[top] = append(stack[top], string(token))
		case xml.EndElement:
			parts := stack[top]
			text := strings.Join(parts, "")
			if sign, ok := map[string]string{"msub": "_", "msup": "^", "mfrac": "/"}[token.Name.Local]; ok {
				require.Len(t, parts, 2)
				if text = parts[0] + sign + "{" + parts[1] + "}"; sign == "/" {
					text = "{" + parts[0] + "}/{" + parts[1] + "}"
				}
			}
			stack = stack[:top]
			stack[top-1] = append(stack[top-1], text)
		}
	}
}

func TestFormulasKeepTheirMeaning(t *testing.T) {
	for typed, want := range map[string]string{
		"u_t + lambda*u*u_x = 3*u_xxt": "u_{t}+λuu_{x}=3u_{xxt}",
		"a - (b - c) - (d + e)":        "a−(b−c)−(d+e)",
		"(a + b)*(c - d)":              "(a+b)(c−d)",
		"-a*b":                         "−ab",
		"a*-b":                         "a(−b)",
		"a - -b*c":                     "a−(−bc)",
		"(-a + b)*c":                   "(−a+b)c",
		"-(a + b)":                     "−(a+b)",
		"-x^2 + (-x)^2":                "−x^{2}+(−x)^{2}",
		"(a^b)^c + a^b^c":              "(a^{b})^{c}+a^{b^{c}}",
		"(a/b)^2":                      "({a}/{b})^{2}",
		"(a + b)/(c*d)":                "{a+b}/{cd}",
		"2*3*x*2^k":                    "2⋅3x⋅2^{k}",
		"2*(1/2)":                      "2⋅{1}/{2}",
		"1e-3 + 2.5e+08^2":             "10^{−3}+(2.5×10^{8})^{2}",
		"laplace(u + v) = x1":          "Δ(u+v)=x_{1}",
		"laplace(u)*v":                 "(Δu)v",
		"laplace(u)^2":                 "(Δu)^{2}",
		"div(k*grad(u))":               "∇⋅(k∇u)",
		"diff(k*u_x, x, t)":            "∂_{xt}(ku_{x})",
		"diff(u, x)*v":                 "(∂_{x}u)v",
		"a*diff(u, x)*v":               "(a∂_{x}u)v",
		"integral(u^2) = 1":            "∫u^{2}dV=1",
		"abs(x) <= 1 and (y>0 or y<0)": "|x|≤1 and (y>0 or y<0)",
		"if(x < 0, 1, 10)*u":           "({1 if x<010 otherwise )u",
		"<b>&":                         "<b>&",
	} {
		assert.Equal(t, want, spoken(t, formula(typed)), typed)
	}
}
