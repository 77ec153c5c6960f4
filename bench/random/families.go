package random

import (
	"math"
	"slices"
	"strings"
)

type family struct {
	name  string
	share int // In a hundred.
	pose  func(*draft)
}

func (d *draft) family() family {
	families := []family{
		{"first-order ODEs", 11, (*draft).kinetics},
		{"oscillators", 6, (*draft).oscillators},
		{"steady diffusion", 15, func(d *draft) { d.elliptic(1, 1e-4) }},
		{"steady diffusion", 22, func(d *draft) { d.elliptic(2, 1e-2) }},
		{"steady diffusion", 3, func(d *draft) { d.elliptic(3, 0.2) }},
		{"standing waves", 4, (*draft).helmholtz},
		{"bending", 7, (*draft).bending},
		{"diffusion in time", 14, func(d *draft) { d.parabolic(1, 3e-3) }},
		{"diffusion in time", 3, func(d *draft) { d.parabolic(2, 0.1) }},
		{"transport", 5, (*draft).transport},
		{"waves", 6, func(d *draft) { d.waves(1, 1e-2) }},
		{"waves", 1, func(d *draft) { d.waves(2, 0.1) }},
		{"fourth order in time", 3, (*draft).hyperdiffusion},
	}
	i := 0
	for n := d.rng.IntN(100); n >= families[i].share; i++ {
		n -= families[i].share
	}
	return families[i]
}

// In the terms of an operator, $u stands for the field u or for its solution, and each term has that field's unit.

func (f field) deviation() string { return text("($%s - %v)", f.name, f.level) }
func (f field) scaled() string    { return text("(%s/%v)", f.deviation(), f.unit) }

// derivative returns the dimensionless derivative of an expression along some axes.
func (d *draft) derivative(of string, axes ...int) string {
	unit, names := 1.0, ""
	for _, i := range axes {
		unit, names = unit*d.axes[i].unit, names+", "+d.axes[i].name
	}
	return text("%.13g*diff(%s%s)", unit, of, names)
}

func (d *draft) rate(f field, order int) string {
	return d.derivative("$"+f.name, slices.Repeat([]int{d.dimension}, order)...)
}

func (d *draft) diffusion(f field, size float64) string {
	return text("-div(%s*grad($%s))", d.coefficient(size*d.length*d.length), f.name)
}

func (d *draft) advection(f field, velocity [3]float64) (terms []string) {
	for i, b := range velocity {
		if b != 0 {
			terms = append(terms, text("%v*diff($%s, %s)", rounded(b*d.length), f.name, d.axes[i].name))
		}
	}
	return terms
}

// velocity returns a constant one, of about the given speed.
func (d *draft) velocity(speed float64) (b [3]float64) {
	for i := range d.dimension {
		b[i] = d.sign() * speed * d.uniform(0.3, 1)
	}
	return b
}

// reaction returns a term that rises with the field, so that it keeps a solution unique.
func (d *draft) reaction(f field, size float64) string {
	formula := []string{"@", "@", "@", "(@ + @^3)", "sinh(@)", "(@ + tanh(2*@))"}[d.rng.IntN(6)]
	return d.coefficient(size*f.unit) + "*" + strings.ReplaceAll(formula, "@", f.scaled())
}

// equate gives each field the equation operator(fields) = operator(solution), in a random unit. Neighbouring fields are
// coupled skew-symmetrically, which adds no energy to a steady problem or to one of the first order in time.
func (d *draft) equate(coupling float64, operator func(field) []string) {
	var toFields, toSolution []string
	for _, f := range d.fields {
		toFields, toSolution = append(toFields, "$"+f.name, f.name), append(toSolution, "$"+f.name, f.exact())
	}
	for i, f := range d.fields {
		terms := operator(f)
		for _, j := range []int{i - 1, i + 1} {
			if j >= 0 && j < len(d.fields) {
				terms = append(terms, text("%.13g*%s", float64(j-i)*coupling*f.unit, d.fields[j].scaled()))
			}
		}
		sum := text("%v*(%s)", d.unit(), strings.Join(terms, " + "))
		d.define = append(d.define, text(`%sforcing = "%s"`, f.name, strings.NewReplacer(toSolution...).Replace(sum)))
		d.equations = append(d.equations, text(`%s-balance = "%s = %[1]sforcing"`, f.name, strings.NewReplacer(toFields...).Replace(sum)))
	}
}

// oneOrTwo is two with the given chance.
func (d *draft) oneOrTwo(p float64) int {
	if d.chance(p) {
		return 2
	}
	return 1
}

func (d *draft) kinetics() {
	d.addTime()
	d.addFields(1 + d.rng.IntN(4))
	d.manufacture(1e-4)
	d.equate(d.logUniform(0.5, 30), func(f field) []string {
		switch p := d.rng.Float64(); {
		case p < 0.15: // It grows.
			return []string{d.rate(f, 1), text("-%v*%s", d.uniform(0.5, 5), f.deviation())}
		case p < 0.4: // It is stiff.
			return []string{d.rate(f, 1), d.reaction(f, d.logUniform(1e2, 1e6))}
		}
		return []string{d.rate(f, 1), d.reaction(f, d.logUniform(0.1, 30))}
	})
	d.start(1)
}

func (d *draft) oscillators() {
	d.addTime()
	d.addFields(d.oneOrTwo(0.3))
	d.manufacture(1e-3)
	d.equate(d.logUniform(0.5, 5), func(f field) []string {
		frequency := d.logUniform(2, 60)
		return []string{d.rate(f, 2), text("%v*%s", rounded(frequency*d.logUniform(0.01, 2)), d.rate(f, 1)),
			text("%v*(%s + %v*%s^3)", rounded(frequency*frequency*f.unit), f.scaled(), 0.1*float64(d.rng.IntN(2)), f.scaled())}
	})
	d.start(2)
}

// elliptic has one solution: by the maximum principle for one field, and by its energy for two, which do not advect.
func (d *draft) elliptic(dimension int, narrowest float64) {
	d.space(dimension)
	if dimension < 3 {
		d.addFields(d.oneOrTwo(0.15))
	} else {
		d.addFields(1)
	}
	d.manufacture(narrowest)
	d.floating = len(d.fields) == 1 && d.walls != nil && d.chance(0.08)
	d.equate(d.logUniform(0.5, 20), func(f field) []string {
		terms := []string{d.diffusion(f, 1)}
		if d.floating {
			d.float(f)
			return terms
		}
		var velocity [3]float64
		if len(d.fields) == 1 && d.chance(0.45) {
			velocity = d.velocity(d.logUniform(0.5, min(1e3, 1/narrowest)))
		}
		if held := d.bound(f, velocity); !held || d.chance(0.5) {
			terms = append(terms, d.reaction(f, d.logUniform(0.5, 1/narrowest)))
		}
		return append(terms, d.advection(f, velocity)...)
	})
}

// helmholtz lies midway between two eigenvalues of its box.
func (d *draft) helmholtz() {
	d.box(d.oneOrTwo(0.5), 0)
	d.addFields(1)
	d.manufacture(2e-2)
	var eigenvalues []float64 // Over π².
	for m := 1.0; m <= 40; m++ {
		if d.dimension == 1 {
			eigenvalues = append(eigenvalues, m*m)
		}
		for n := 1.0; n <= 40 && d.dimension == 2; n++ {
			eigenvalues = append(eigenvalues, m*m+n*n/(d.axes[1].size*d.axes[1].size))
		}
	}
	slices.Sort(eigenvalues)
	i := d.rng.IntN(12)
	for eigenvalues[i+1]-eigenvalues[i] < 0.5 {
		i++
	}
	k := math.Pi * math.Sqrt((eigenvalues[i]+eigenvalues[i+1])/2) / d.length
	d.equate(0, func(f field) []string {
		for _, w := range d.walls {
			d.give(f, w, "value", "@")
		}
		return []string{"laplace($u)", text("%.6g^2*%s", k, f.deviation())}
	})
}

// bending is a beam or a clamped plate, perhaps on a foundation.
func (d *draft) bending() {
	switch p := d.rng.Float64(); {
	case p < 0.65:
		d.box(1, 0)
	case p < 0.85:
		d.box(2, 0)
	default:
		d.disc()
	}
	d.addFields(1)
	d.manufacture([]float64{1e-2, 0.1}[d.dimension-1])
	d.equate(0, func(f field) []string {
		d.support(f)
		terms := []string{d.stiffness(f, 1)}
		if d.chance(0.5) {
			terms = append(terms, d.reaction(f, d.logUniform(1, 1e4)))
		}
		return terms
	})
}

func (d *draft) stiffness(f field, size float64) string {
	return text("laplace(%s*laplace($%s))", d.coefficient(size*math.Pow(d.length, 4)), f.name)
}

func (d *draft) parabolic(dimension int, narrowest float64) {
	d.space(dimension)
	d.addTime()
	d.addFields(d.oneOrTwo(0.25 * float64(2-dimension)))
	d.manufacture(narrowest)
	d.equate(d.logUniform(0.5, 10), func(f field) []string {
		diffusivity := d.logUniform(narrowest/3, 10)
		terms := []string{d.rate(f, 1), d.diffusion(f, diffusivity)}
		var velocity [3]float64
		switch p := d.rng.Float64(); {
		case p < 0.35:
			velocity = d.velocity(d.logUniform(0.2, 3))
			terms = append(terms, d.advection(f, velocity)...)
		case p < 0.5 && diffusivity > 0.1: // Burgers' term, at a low Reynolds number.
			terms = append(terms, text("%v*%s*%s", d.uniform(0.1, 0.5), f.scaled(), d.derivative("$"+f.name, 0)))
		}
		for i := range velocity {
			velocity[i] /= diffusivity
		}
		d.bound(f, velocity)
		if d.chance(0.5) {
			terms = append(terms, d.reaction(f, d.logUniform(0.1, 100)))
		}
		return terms
	})
	d.start(1)
}

// transport takes a condition only where it flows in.
func (d *draft) transport() {
	d.box(1, 0.3)
	d.addTime()
	d.addFields(1)
	d.manufacture(1e-2)
	direction := d.sign()
	d.equate(0, func(f field) []string {
		for _, w := range d.walls {
			if w.normal[0] != direction {
				d.give(f, w, "value", "@")
			}
		}
		terms := []string{d.rate(f, 1), d.coefficient(direction*d.logUniform(0.3, 3)*d.length) + "*diff($u, x)"}
		if d.chance(0.5) {
			terms = append(terms, d.reaction(f, d.logUniform(0.1, 10)))
		}
		return terms
	})
	d.start(1)
}

func (d *draft) waves(dimension int, narrowest float64) {
	d.space(dimension)
	d.addTime()
	d.addFields(1)
	d.manufacture(narrowest)
	d.equate(0, func(f field) []string {
		d.bound(f, [3]float64{})
		terms := []string{d.rate(f, 2), d.diffusion(f, d.logUniform(0.2, 10/float64(dimension*dimension)))}
		if d.chance(0.4) {
			terms = append(terms, text("%v*%s", d.logUniform(0.1, 5), d.rate(f, 1)))
		}
		if d.chance(0.4) {
			terms = append(terms, d.reaction(f, d.logUniform(0.1, 5)))
		}
		return terms
	})
	d.start(2)
}

func (d *draft) hyperdiffusion() {
	d.box(1, 0.3)
	d.addTime()
	d.addFields(1)
	d.manufacture(3e-2)
	d.equate(0, func(f field) []string {
		d.support(f)
		return []string{d.rate(f, 1), d.stiffness(f, d.logUniform(1e-4, 0.1)), d.reaction(f, d.logUniform(0.1, 10))}
	})
	d.start(1)
}
