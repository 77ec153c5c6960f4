// Package vectors finds the fields that are the components of a velocity or a displacement, from the structure of the equations.
package vectors

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Kind is what a vector stands for.
type Kind string

// The kinds of vector.
const (
	Velocity     Kind = "velocity"     // An equation holds its divergence, or it advects something.
	Displacement Kind = "displacement" // Its components are coupled at second order, as in Navier's equations.
)

// Vector has a field for each axis of space.
type Vector struct {
	Kind   Kind
	Fields []int
}

// Find returns the vectors of a problem in two or three axes of space, given its unknowns. It leaves out any that is unclear.
func Find(p *pde.Problem, unknowns []float64) []Vector {
	space := p.Domain.Space()
	if len(space) < 2 || len(space) > 3 {
		return nil
	}
	var found []Vector
	add := func(kind Kind, fields []int) {
		if len(fields) == len(space) && complete(p, fields) && !slices.ContainsFunc(found, func(v Vector) bool { return slices.Equal(v.Fields, fields) }) {
			found = append(found, Vector{kind, fields})
		}
	}
	equations := equationsOf(p, unknowns)
	elastic := displacements(equations, len(space))
	for _, e := range equations {
		// A divergence that equals a pressure is that of a solid, where the equations are a solid's.
		if fields := e.divergence(); !slices.Equal(fields, elastic) || !e.holdsValueBut(fields) {
			add(Velocity, fields)
		}
		for field := range p.Declared() {
			add(Velocity, e.advection(field))
		}
	}
	add(Displacement, elastic)
	return slices.DeleteFunc(slices.Clone(found), func(v Vector) bool {
		return slices.ContainsFunc(found, func(w Vector) bool {
			shared := slices.ContainsFunc(v.Fields, func(field int) bool { return slices.Contains(w.Fields, field) })
			return shared && !slices.Equal(v.Fields, w.Fields) && (!usual(p, v) || usual(p, w))
		})
	})
}

// complete says that some fields are distinct, and that each is real or a real part, and depends on all of space.
func complete(p *pde.Problem, fields []int) bool {
	for k, field := range fields {
		if field < 0 || field >= len(p.Declared()) || slices.Contains(fields[:k], field) || p.Fields[field].Imaginary ||
			slices.ContainsFunc(p.Domain.Space(), func(axis int) bool { return !slices.Contains(p.Fields[field].Axes, axis) }) {
			return false
		}
	}
	return true
}

// usual says that the components are named as u and v are, or by one stem and then each axis's name or number.
func usual(p *pde.Problem, v Vector) bool {
	stem := p.Fields[v.Fields[0]].Name
	stem = strings.TrimSuffix(strings.TrimSuffix(stem, p.Domain.Axes[p.Domain.Space()[0]].Name), "1")
	for k, axis := range p.Domain.Space() {
		name := p.Fields[v.Fields[k]].Name
		if strings.ToLower(name) != "uvw"[k:k+1] && name != stem+p.Domain.Axes[axis].Name && name != stem+strconv.Itoa(k+1) {
			return false
		}
	}
	return true
}

// equation is a residual, and a state at which to compare its coefficients.
type equation struct {
	residual *expr.Expr
	leaves   []*expr.Expr
	space    []int
	state    expr.Values
}

func equationsOf(p *pde.Problem, unknowns []float64) (equations []equation) {
	for i := range p.Terms {
		if t := &p.Terms[i]; t.Kind == pde.Equation && !t.Integral && len(p.Declared()) > 1 {
			state := expr.Values{Points: p.Sample(t, 1, 0), Unknowns: unknowns, Field: func(_ int, d expr.Derivative) []float64 {
				return []float64{0.7 * math.Pow(1e-3, float64(d.Order()))} // Strains are small.
			}}
			for _, residual := range p.Partials(t.Residuals...) {
				if state.Points.Len() > 0 {
					state.Points = state.Points.Slice(0, 1)
					equations = append(equations, equation{residual, expr.Leaves(expr.OpField, residual), p.Domain.Space(), state})
				}
			}
		}
	}
	return equations
}

// coefficient returns the residual's derivative by a field's derivative along some axes.
func (e equation) coefficient(field int, axes ...int) *expr.Expr {
	return expr.PartialBy(e.residual, expr.FieldValue(field, expr.Partial(axes...)))
}

func (e equation) value(x *expr.Expr) float64 { return expr.Evaluate(e.state, x)[0][0] }

// alike says that some coefficients are equal, and not zero.
func (e equation) alike(coefficients []*expr.Expr) bool {
	first := e.value(coefficients[0])
	return !slices.ContainsFunc(coefficients, func(c *expr.Expr) bool { return !(math.Abs(e.value(c)-first) < 1e-9*math.Abs(first)) })
}

// holdsValueBut says that the equation holds the value of a field other than these.
func (e equation) holdsValueBut(fields []int) bool {
	return slices.ContainsFunc(e.leaves, func(l *expr.Expr) bool { return l.Derivative == "" && !slices.Contains(fields, l.Index) })
}

// divergence returns the fields of a term c (u_x + v_y), if the equation has no other derivative of them, and no diffusion.
func (e equation) divergence() (fields []int) {
	if slices.ContainsFunc(e.leaves, func(l *expr.Expr) bool { return l.Derivative == expr.Partial(e.space[0], e.space[0]) }) {
		return nil
	}
	var coefficients []*expr.Expr
	for k, axis := range e.space {
		for _, leaf := range e.leaves {
			another := func(l *expr.Expr) bool { return l.Index == leaf.Index && l.Derivative != "" && l != leaf }
			if leaf.Derivative == expr.Partial(axis) && !slices.ContainsFunc(e.leaves, another) {
				fields, coefficients = append(fields, leaf.Index), append(coefficients, e.coefficient(leaf.Index, axis))
			}
		}
		if len(fields) != k+1 {
			return nil
		}
	}
	if !e.alike(coefficients) {
		return nil
	}
	return fields
}

// advection returns the fields of a term c (u f_x + v f_y), for a field f.
func (e equation) advection(f int) (fields []int) {
	var speeds, factors []*expr.Expr
	for _, axis := range e.space {
		speeds = append(speeds, e.coefficient(f, axis))
	}
	for k, speed := range speeds {
		others := expr.Leaves(expr.OpField, speeds[(k+1)%len(speeds)])
		for _, leaf := range expr.Leaves(expr.OpField, speed) {
			if leaf.Derivative == "" && !slices.ContainsFunc(others, func(l *expr.Expr) bool { return l.ID() == leaf.ID() }) {
				fields, factors = append(fields, leaf.Index), append(factors, expr.PartialBy(speed, leaf))
			}
		}
		if len(fields) != k+1 {
			return nil
		}
	}
	if !e.alike(factors) {
		return nil
	}
	return fields
}

// displacements returns the field that each axis's balance of forces governs, or -1 where there is not just one.
func displacements(equations []equation, axes int) []int {
	fields := slices.Repeat([]int{-1}, axes)
	for _, e := range equations {
		if field, k := e.stiffest(); k >= 0 && fields[k] >= 0 && fields[k] != field {
			return nil
		} else if k >= 0 {
			fields[k] = field
		}
	}
	return fields
}

// stiffest returns the field and the axis of space whose balance of forces the equation is, or -1 for both. A solid is
// stiffer in extension than in shear, and couples the field to the others through their mixed derivatives.
func (e equation) stiffest() (field, along int) {
	largest := 0.0
	for _, leaf := range e.leaves {
		for k, axis := range e.space {
			if leaf.Derivative == expr.Partial(axis, axis) {
				if c := e.value(e.coefficient(leaf.Index, axis, axis)); math.Abs(c) > math.Abs(largest) {
					field, along, largest = leaf.Index, k, c
				}
			}
		}
	}
	other := func(axes ...int) bool {
		return slices.ContainsFunc(e.leaves, func(l *expr.Expr) bool { return l.Index != field && l.Derivative == expr.Partial(axes...) })
	}
	for k, axis := range e.space {
		if shear := e.value(e.coefficient(field, axis, axis)) / largest; k != along && !(shear > 0 && shear < 1 && other(axis, e.space[along])) {
			return -1, -1
		}
	}
	// The rotations of a thick plate obey such equations too, with a term in the rotation plus the slope of the deflection.
	x, spring := e.space[along], math.Abs(e.value(e.coefficient(field)))
	if spring > 0 && slices.ContainsFunc(e.leaves, func(l *expr.Expr) bool { return math.Abs(e.value(e.coefficient(l.Index, x))) == spring }) {
		return -1, -1
	}
	return field, along
}
