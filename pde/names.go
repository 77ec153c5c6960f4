package pde

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// greek spells out Greek letters, so that λ and lambda are one name.
var greek = strings.NewReplacer(greekLetters...)

var greekLetters = []string{
	"α", "alpha", "β", "beta", "γ", "gamma", "δ", "delta", "ε", "epsilon", "ϵ", "epsilon", "ζ", "zeta", "η", "eta",
	"θ", "theta", "κ", "kappa", "λ", "lambda", "μ", "mu", "µ", "mu", "ν", "nu", "ξ", "xi", "π", "pi", "ρ", "rho",
	"σ", "sigma", "τ", "tau", "φ", "phi", "ϕ", "phi", "χ", "chi", "ψ", "psi", "ω", "omega",
	"Γ", "Gamma", "Δ", "Delta", "Θ", "Theta", "Λ", "Lambda", "Σ", "Sigma", "Φ", "Phi", "Ψ", "Psi", "Ω", "Omega",
}

func functionNames() []string {
	return strings.Fields(expr.UnaryNames + " atan2 min max if norm diff laplace div grad dot integral")
}

// plainFunction returns the name here of a function that is also known by another.
func plainFunction(name string) string {
	switch name {
	case "ln":
		return "log"
	case "arctan":
		return "atan"
	case "arctan2":
		return "atan2"
	case "laplacian":
		return "laplace"
	}
	return name
}

func isFunction(name string) bool { return slices.Contains(functionNames(), plainFunction(name)) }

// Suggest returns `; did you mean "x"?` for the known name that is nearest to a misspelt one, or "" if none is near.
func Suggest(name string, known []string) string {
	typed := []rune(strings.ToLower(name))
	best, limit := "", min((len(typed)+1)/3, 3)+1
	for _, k := range known {
		candidate := []rune(strings.ToLower(k))
		if max(len(typed)-len(candidate), len(candidate)-len(typed)) >= limit || len(typed) > 100 {
			continue
		}
		if d := editDistance(typed, candidate); d < limit {
			best, limit = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// editDistance counts the letters added, dropped, changed or swapped with a neighbour.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}

// nameHint says what was probably meant by a name that is not declared.
func (s *scope) nameHint(name string) string {
	for _, f := range s.fields {
		if suffix, ok := strings.CutPrefix(name, f.Name); ok {
			suffix = strings.ReplaceAll(suffix, "_", "")
			if _, readings := s.readSuffix(suffix); readings == 1 && suffix != "" {
				return fmt.Sprintf("; did you mean %q?", f.Name+"_"+suffix)
			}
		}
		switch name {
		case "d" + f.Name, "d2" + f.Name:
			return fmt.Sprintf("; write a derivative as %s_x or diff(%[1]s, x)", f.Name)
		case "Δ" + f.Name:
			return fmt.Sprintf("; write laplace(%s)", f.Name)
		}
	}
	switch name {
	case "e":
		return "; write a power of e as exp(x)"
	case "i", "j":
		return complexHint(s.complex)
	}
	return cmp.Or(s.productHint(name), Suggest(name, append(slices.Clone(s.names), "pi")),
		"; declare it in [domain], fields, [constants], [unknowns] or [define]")
}

func complexHint(declared bool) string {
	if declared {
		return "; the imaginary unit is i, and the functions are re, im, conj, abs and arg"
	}
	return `; for complex numbers, list the complex fields at the top of the file, as in complex = ["u"], and write the imaginary unit as i`
}

// fieldHint is nameHint for a name that has a derivative's subscript, and so can only be a field or a definition.
func (s *scope) fieldHint(name string) string {
	candidates := slices.DeleteFunc(slices.Clone(s.names), func(known string) bool {
		return s.find(known).kind != fieldSymbol && s.find(known).kind != defineSymbol
	})
	return cmp.Or(s.productHint(name), Suggest(name, candidates),
		fmt.Sprintf("; if it is a function to be found, put fields = [%q] at the top of the file", name))
}

// productHint finds two known names that were typed with nothing between them, as in πx.
func (s *scope) productHint(name string) string {
	known := func(part string) bool { return s.find(part) != nil || greek.Replace(part) == "pi" }
	for i := range name[:min(len(name), 64)] {
		if known(name[:i]) && known(name[i:]) {
			return fmt.Sprintf("; for a product write %s*%s", name[:i], name[i:])
		}
	}
	return ""
}

// functionHint says what was probably meant by a function that does not exist.
func (s *scope) functionHint(name string) string {
	switch strings.ToLower(name) {
	case "pow", "power":
		return "; write a power as a^b"
	case "heaviside", "step", "where", "piecewise":
		return "; write a choice as if(x < 0, 0, 1)"
	case "re", "im", "real", "imag", "conj", "arg":
		return complexHint(s.complex)
	case "d":
		return "; write a derivative as diff(u, x)"
	}
	// Most of these are a letter away from another function, which must not be offered in their place.
	if identity, ok := map[string]string{
		"log10": "log(x)/log(10)", "log2": "log(x)/log(2)", "erfc": "1 - erf(x)",
		"cot": "1/tan(x)", "sec": "1/cos(x)", "csc": "1/sin(x)", "coth": "1/tanh(x)", "csch": "1/sinh(x)", "sinc": "sin(x)/x",
		"asin": "atan(x/sqrt(1 - x^2))", "acos": "pi/2 - atan(x/sqrt(1 - x^2))",
		"asinh": "log(x + sqrt(x^2 + 1))", "acosh": "log(x + sqrt(x^2 - 1))", "atanh": "log((1 + x)/(1 - x))/2",
	}[strings.Replace(strings.ToLower(name), "arc", "a", 1)]; ok {
		return "; write " + identity
	}
	if hint := Suggest(name, append(functionNames(), s.names...)); hint != "" {
		return hint
	}
	return "; the functions are " + strings.Join(functionNames(), ", ")
}
