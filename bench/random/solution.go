package random

import (
	"math"
	"strings"
)

// manufacture defines each field's solution: a few smooth waves and, for half of all fields, a feature as narrow as given.
func (d *draft) manufacture(narrowest float64) {
	for _, f := range d.fields {
		var terms []string
		for range 1 + d.rng.IntN(2) {
			factors := []string{text("%v", d.uniform(0.4, 1))}
			for i := range d.axes {
				factors = append(factors, d.smooth(i))
			}
			terms = append(terms, strings.Join(factors, "*"))
		}
		if d.chance(0.5) {
			terms = append(terms, text("%v*%s", d.sign()*d.uniform(0.3, 2), d.narrow(d.logUniform(narrowest, max(0.05, 2*narrowest)))))
		}
		d.define = append(d.define, text(`%s = "%v + %v*(%s)"`, f.exact(), f.level, f.unit, strings.Join(terms, " + ")))
	}
}

// smooth returns a function of one axis. The more axes there are, the fewer its waves.
func (d *draft) smooth(i int) string {
	a := d.axes[i]
	k := d.logUniform(1, 30/float64(len(d.axes)*len(d.axes))+1)
	formula := text("sin(%v*%s + %v)", k, a.scaled(), d.uniform(0, 6.28))
	switch {
	case a.periodic:
		waves := math.Ceil(k * a.size / (2 * math.Pi))
		k, formula = 2*math.Pi*waves/a.size, text("sin(%v*pi*%s/%v + %v)", 2*waves, a.scaled(), a.size, d.uniform(0, 6.28))
	case d.chance(0.15):
		formula = text("exp(-%v*%s)", k, a.scaled())
	case d.chance(0.15):
		formula = text("(1/(1 + (%v*(%s - %v))^2))", k, a.scaled(), d.uniform(0, a.size))
	}
	if i < d.dimension {
		d.steepness = max(d.steepness, k)
	}
	return formula
}

// narrow returns a peak in space, or along one axis a ridge, a front or a layer at an end. In time it may travel.
func (d *draft) narrow(width float64) string {
	// from returns the distance from a random place along an axis, in widths.
	from := func(i int) string {
		a := &d.axes[i]
		centre := d.uniform(0.1*a.size, 0.9*a.size)
		a.narrow = append(a.narrow, centre)
		distance := text("%s - %v", a.scaled(), centre)
		if i < d.dimension && d.evolves() && d.chance(0.4) {
			distance += text(" - %v*T", d.uniform(-0.5, 0.5))
		}
		if a.periodic {
			return text("(sin(pi*(%s)/%v)/%v)", distance, a.size, rounded(math.Pi*width/a.size))
		}
		return text("((%s)/%v)", distance, width)
	}
	i := d.rng.IntN(len(d.axes))
	if i < d.dimension {
		d.steepness = max(d.steepness, 1/width)
	}
	var factors []string
	switch p := d.rng.Float64(); {
	case p < 0.3 && d.dimension > 0:
		d.steepness = max(d.steepness, 1/width)
		for j := range d.dimension {
			factors = append(factors, text("exp(-%s^2)", from(j)))
		}
		return strings.Join(factors, "*")
	case p < 0.5 || d.axes[i].periodic:
		factors = append(factors, text("exp(-%s^2)", from(i)))
	case p < 0.7:
		factors = append(factors, "tanh"+from(i))
	case p < 0.85 || i == d.dimension:
		factors = append(factors, text("exp(-%s/%v)", d.axes[i].scaled(), width))
	default:
		factors = append(factors, text("exp((%s - %v)/%v)", d.axes[i].scaled(), d.axes[i].size, width))
	}
	for j := range d.axes {
		if j != i {
			factors = append(factors, d.smooth(j))
		}
	}
	return strings.Join(factors, "*")
}

// coefficient returns a positive function of about the given size, which half of the time is a constant.
func (d *draft) coefficient(size float64) string {
	if d.chance(0.5) {
		return text("%v", rounded(size))
	}
	return text("%v*exp(%v*%s)", rounded(size), d.uniform(-1.2, 1.2), d.smooth(d.rng.IntN(len(d.axes))))
}
