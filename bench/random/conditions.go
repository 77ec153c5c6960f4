package random

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

type condition struct {
	name, equation string
	at             []string
	field          field
	kind           string
	wall           *wall // Nil for one that is not on a wall.
}

// matching returns the equation that an expression of @ is the same for a field as for its solution.
func matching(f field, expression string) string {
	return strings.ReplaceAll(expression, "@", f.name) + " = " + strings.ReplaceAll(expression, "@", f.exact())
}

func (d *draft) give(f field, w wall, kind, expression string) {
	if len(d.walls) == 1 {
		w.at = []string{"boundary"}
	}
	d.conditions = append(d.conditions, condition{f.name + "-" + w.name + "-" + kind, matching(f, expression), w.at, f, kind, &w})
}

// start gives each field its initial conditions.
func (d *draft) start(order int) {
	at := []string{d.axes[d.dimension].is("=", 0)}
	for _, f := range d.fields {
		for i, kind := range []string{"value", "rate"}[:order] {
			d.conditions = append(d.conditions, condition{f.name + "-initial-" + kind, matching(f, []string{"@", "diff(@, t)"}[i]), at, f, kind, nil})
		}
	}
}

// bound gives each wall a Dirichlet, Neumann or Robin condition, and says whether they hold the field's level.
// Where the Péclet number is large, a wall that may be an inlet gets Dirichlet's: with Neumann's, errors would grow as its exponential.
func (d *draft) bound(f field, peclet [3]float64) (held bool) {
	for _, w := range d.walls {
		inlet := floats.Norm(peclet[:], 2) > 2 && floats.Dot(peclet[:], w.normal[:]) <= 0
		switch p := d.rng.Float64(); {
		case inlet || p < 0.5:
			d.give(f, w, "value", "@")
		case p < 0.75:
			d.give(f, w, "exchange", text("diff(@, n) + %v*(@ - %v)", rounded(d.logUniform(0.3, 30)/d.length), f.level))
		default:
			d.give(f, w, "flux", "diff(@, n)")
			continue
		}
		held = true
	}
	return held
}

// float gives every wall its flux, and holds the field's level by its integral.
func (d *draft) float(f field) {
	for _, w := range d.walls {
		d.give(f, w, "flux", "diff(@, n)")
	}
	d.conditions = append(d.conditions, condition{name: "level", equation: text("integral(%s - %s) = 0", f.name, f.exact())})
}

// support gives each wall the two conditions of a fourth order. A plate is clamped. A beam's end may also be hinged,
// or free if the other is clamped.
func (d *draft) support(f field) {
	clamped := false
	for _, w := range d.walls {
		switch p := d.rng.Float64(); {
		case d.dimension > 1 || p < 0.5:
			d.give(f, w, "value", "@")
			d.give(f, w, "slope", "diff(@, n)")
			clamped = true
		case clamped && p < 0.8:
			d.give(f, w, "moment", "diff(@, x, x)")
			d.give(f, w, "shear", "diff(@, x, x, x)")
		default:
			d.give(f, w, "value", "@")
			d.give(f, w, "moment", "diff(@, x, x)")
		}
	}
}

// remove takes one condition away. The problem had a solution for any data there, so it now has many.
func (d *draft) remove() {
	if d.conditions == nil {
		return
	}
	i := d.rng.IntN(len(d.conditions))
	if d.floating && d.dimension == 1 { // The flux at one end follows from that at the other, so only the level can go.
		i = len(d.conditions) - 1
	}
	d.Flaw, d.bare, d.Title = Removed, d.conditions[i].wall, d.Title+", without "+d.conditions[i].name
	d.conditions = slices.Delete(d.conditions, i, i+1)
}

// contradict leaves a problem with no solution. Fluxes on all walls no longer balance the source. Any other problem gets
// one more condition, which its only solution misses by a good part of its size.
func (d *draft) contradict() {
	if d.conditions == nil {
		return
	}
	n := len(d.conditions)
	if d.floating {
		n-- // The last holds the level.
	}
	i := d.rng.IntN(n)
	c := d.conditions[i]
	miss := d.sign() * d.uniform(0.2, 1) * c.field.unit
	flux := text(" + %v", rounded(miss*d.steepness/d.length))
	d.Flaw, d.Title = Contradicted, d.Title+", against "+c.name
	if d.floating {
		d.conditions[i].equation += flux
		return
	}
	extra := condition{name: "extra", at: c.at, equation: matching(c.field, "@") + text(" + %v", rounded(miss))}
	if d.chance(0.5) {
		switch {
		case c.wall == nil:
			extra.at = []string{d.axes[d.dimension].is("=", 1)}
		case c.kind == "value":
			extra.equation = matching(c.field, "diff(@, n)") + flux
		}
	}
	d.conditions = append(d.conditions, extra)
}
