// Package random makes problems with known solutions, each from a seed.
//
// A solution is drawn first, and the forcing and the conditions' data are its symbolic derivatives, so the reference is
// exact. Each problem is drawn in the dimensionless coordinates X, Y, Z and T, and written in random units and offsets.
// Its operator is monotone, or is an evolution's, or is kept clear of resonance, so that the solution is unique. A quarter
// then lose a condition or get one that cannot be met.
package random

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Problem is an experiment file, and what a run of it should do.
type Problem struct {
	Title, Text string
	Flaw        Flaw

	axes []axis
	bare *wall // The wall that lost a condition, if one did.
}

// Flaw says why a problem must fail.
type Flaw string

// The flaws.
const (
	WellPosed    Flaw = ""
	Removed      Flaw = "a condition removed"
	Contradicted Flaw = "a condition contradicted"
)

// draft is a problem as it is drawn.
type draft struct {
	Problem
	rng *rand.Rand

	length, duration float64 // The units of space and time.
	dimension        int     // Of space. Those axes come first.
	shape            string
	inside           []string
	walls            []wall
	fields           []field
	steepness        float64 // The solution's largest wavenumber in space.

	define, equations []string // Lines of the file.
	conditions        []condition
	floating          bool // Fluxes are given on all walls, and must balance the source.
}

// field is level + unit·(a function of about 1).
type field struct {
	name        string
	level, unit float64
}

func (f field) exact() string { return f.name + "exact" }

// New returns the problem of a seed.
func New(seed int) Problem {
	d := &draft{rng: rand.New(rand.NewPCG(uint64(seed), 0))}
	d.length, d.duration = d.unit(), d.unit()
	family := d.family()
	d.Title = family.name
	family.pose(d)
	if d.dimension > 0 {
		d.Title += ", " + d.shape
	}
	switch p := d.rng.Float64(); {
	case p < 0.125:
		d.remove()
	case p < 0.25:
		d.contradict()
	}
	d.Text = d.file(seed)
	return d.Problem
}

func (d *draft) chance(p float64) bool { return d.rng.Float64() < p }

// uniform and logUniform keep three digits, as a user would type.
func (d *draft) uniform(low, high float64) float64 { return rounded(low + (high-low)*d.rng.Float64()) }

func (d *draft) logUniform(low, high float64) float64 {
	return rounded(low * math.Pow(high/low, d.rng.Float64()))
}

func rounded(v float64) float64 {
	v, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", v), 64)
	return v
}

func (d *draft) sign() float64 { return float64(2*d.rng.IntN(2) - 1) }

func (d *draft) unit() float64 {
	if d.chance(0.2) {
		return 1
	}
	return d.logUniform(1e-6, 1e6)
}

// offset is 0 for half of all draws, and otherwise up to so many units.
func (d *draft) offset(unit, most float64) float64 {
	if d.chance(0.5) {
		return 0
	}
	return rounded(d.sign() * unit * d.logUniform(0.3, most))
}

func (d *draft) addFields(n int) {
	for _, name := range []string{"u", "v", "w", "q"}[:n] {
		unit := d.unit()
		d.fields = append(d.fields, field{name, d.offset(unit, 1e5), unit})
	}
}

// text is fmt.Sprintf, with the signs of negative numbers folded into the operators before them.
func text(format string, args ...any) string {
	return strings.NewReplacer("+ -", "- ", "- -", "+ ").Replace(fmt.Sprintf(format, args...))
}

func list(texts []string) string {
	return `["` + strings.Join(texts, `", "`) + `"]`
}

func (d *draft) file(seed int) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(text(format, args...) + "\n") }
	var names, periodic []string
	for _, f := range d.fields {
		names = append(names, f.name)
	}
	line("# Seed %d: %s.", seed, d.Title)
	if d.Flaw != WellPosed {
		line("# It must fail, as it has %s.", d.Flaw)
	}
	line("fields = %s\n\n[domain]", list(names))
	for _, a := range d.axes {
		line("%s = [%.13g, %.13g]", a.name, a.at(0), a.at(a.size))
		if a.periodic {
			periodic = append(periodic, a.name)
		}
	}
	if periodic != nil {
		line("periodic = %s", list(periodic))
	}
	if d.inside != nil {
		line("inside = %s", list(d.inside))
	}
	line("\n[define]")
	for _, a := range d.axes {
		line(`%s = "(%s - %v)/%v"`, a.scaled(), a.name, a.origin, a.unit)
	}
	line("%s\n\n[equations]\n%s\n\n[conditions]", strings.Join(d.define, "\n"), strings.Join(d.equations, "\n"))
	for _, c := range d.conditions {
		if c.at == nil {
			line("%s = { equation = %q }", c.name, c.equation)
		} else {
			line("%s = { at = %s, equation = %q }", c.name, list(c.at), c.equation)
		}
	}
	if d.Flaw == WellPosed {
		line("\n[reference]")
		for _, f := range d.fields {
			line("%s = %q", f.name, f.exact())
		}
	}
	return b.String()
}
