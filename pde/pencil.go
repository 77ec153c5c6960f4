package pde

import (
	"math"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// Pencil is a linear eigenvalue problem Au + μBu = 0, where μ is a power of the eigenvalue.
type Pencil struct {
	Problem    *Problem // Its one unknown is μ. It lacks the condition of Size.
	Eigenvalue Unknown
	Power      float64
	Size       *Size      // Nil if no condition gives a mode its size.
	Squares    *expr.Expr // Its integral over the coordinates is that of the sum of the fields' squares.
	// Complex says that i times a mode is the same mode, which the real parts would count twice.
	Complex bool
}

// Size is a condition that only scales a mode: Part + Rest = 0, where Part is homogeneous in the fields.
type Size struct {
	Term       *Term
	Part, Rest *expr.Expr
	Degree     float64
}

// Mu returns μ for an eigenvalue. Each power keeps the sign, so a negative root stands for an imaginary one.
func (e *Pencil) Mu(eigenvalue float64) float64 {
	return math.Copysign(math.Pow(math.Abs(eigenvalue), e.Power), eigenvalue)
}

// Value is the inverse of Mu.
func (e *Pencil) Value(mu float64) float64 {
	return math.Copysign(math.Pow(math.Abs(mu), 1/e.Power), mu)
}

// Count returns how many real vectors the wanted modes have.
func (e *Pencil) Count() int {
	if e.Complex {
		return 2 * max(e.Eigenvalue.Modes, 1)
	}
	return max(e.Eigenvalue.Modes, 1)
}

// Modes returns how many modes the problem asks for, or 0.
func (p *Problem) Modes() (modes int) {
	for _, u := range p.Unknowns {
		modes = max(modes, u.Modes)
	}
	return modes
}

// Pencil returns the problem as a linear eigenvalue problem, or says why it is none. One that does not ask for modes
// needs a condition that gives a size.
func (p *Problem) Pencil() (*Pencil, error) {
	if err := p.checkPencil(); err != nil {
		return nil, err
	}
	e := &Pencil{Problem: new(*p), Eigenvalue: p.Unknowns[0]}
	e.Problem.Terms = nil
	for i, t := range p.Terms {
		t.Residuals = nil
		for k, residual := range p.Terms[i].Residuals {
			if kept, err := e.admit(p, &p.Terms[i], k); err != nil {
				return nil, err
			} else if kept {
				t.Residuals = append(t.Residuals, residual)
			}
		}
		if t.Residuals != nil {
			e.Problem.Terms = append(e.Problem.Terms, t)
		}
	}
	key := "unknowns." + e.Eigenvalue.Name
	switch u := e.Eigenvalue; {
	case e.Power == 0:
		return nil, invalidAt(key, "it multiplies no field, so it is no eigenvalue; write the equation as in \"-u_xx = %s*u\"", u.Name)
	case u.Modes == 0 && e.Size == nil:
		return nil, invalidAt(key, "no condition gives the solution a size")
	case u.Modes == 0 && e.Problem.pinned():
		return nil, invalidAt(key, "a condition inside the domain may choose among the modes")
	case e.Power != 1 && !u.Lowest && (u.Start < 0 || u.Start == 0 && e.Power < 0):
		return nil, invalidAt(key, "it stands to the power %g, so start must be above 0", e.Power)
	}
	var squares []*expr.Expr
	for field := range p.Declared() {
		squares = append(squares, expr.Square(expr.FieldValue(field, "")))
	}
	e.Squares = p.scope.perCoordinates(expr.Sum(squares), p.Domain.All())
	e.linearise()
	e.Complex = e.Problem.commutesWithI()
	return e, nil
}

func (p *Problem) checkPencil() error {
	if len(p.Unknowns) == 0 {
		return Invalid("there is no unknown")
	}
	u := p.Unknowns[max(slices.IndexFunc(p.Unknowns, func(u Unknown) bool { return u.Modes > 0 }), 0)]
	if name, part := strings.CutSuffix(u.Name, "_re"); part && len(p.Unknowns) > 1 {
		return invalidAt("unknowns."+name, "only real eigenvalues are listed; take %s out of complex, or give it a first guess in place of modes", name)
	}
	if len(p.Unknowns) > 1 {
		return invalidAt("unknowns."+u.Name, "modes need the eigenvalue to be the only unknown; make the others constants")
	}
	for _, axis := range p.Domain.Axes {
		if axis.Role == geometry.Parameter {
			return invalidAt("unknowns."+u.Name, "modes would change with the parameter %s; make that a constant, and use gopinn sweep", axis.Name)
		}
		if axis.Role == geometry.Time && len(p.Domain.Axes) > 1 {
			return invalidAt("unknowns."+u.Name, "modes have no time; take %s out of [domain], and write -%s*u for its derivative", axis.Name, u.Name)
		}
	}
	return nil
}

// admit checks a term's residual, and says whether it is a row of the pencil.
func (e *Pencil) admit(p *Problem, t *Term, k int) (bool, error) {
	if t.Kind == Data {
		return false, invalidAt(t.key(), "modes are not fitted to data; take the data out, or give %s a first guess in place of modes", e.Eigenvalue.Name)
	}
	residual, text := t.Residuals[k], t.Typed(k)
	if rest := replaced(residual, expr.OpField, 0); !rest.IsZero() {
		if e.Size == nil {
			if e.Size = p.size(t, residual, rest); e.Size != nil {
				return false, nil
			}
		}
		return false, invalidAt(t.key(), "modes need homogeneous equations and conditions, and %q does not hold where the fields are 0; "+
			"take out its source, or make its value 0", text)
	}
	for _, leaf := range expr.Leaves(expr.OpField, residual) {
		if expr.PartialBy(residual, leaf).Has(expr.OpField) {
			return false, invalidAt(t.key(), "modes need linear equations and conditions, and %q is not linear in %s; "+
				"linearise it, or give %s a first guess and add a condition such as \"integral(u^2) = 1\"", text, p.Format(leaf), e.Eigenvalue.Name)
		}
	}
	if !residual.Has(expr.OpUnknown) {
		return true, nil
	}
	slope, found := p.degree(t, expr.PartialBy(residual, expr.UnknownValue(0)), expr.OpUnknown)
	if !found || slope == -1 || e.Power != 0 && e.Power != slope+1 {
		return false, invalidAt(t.key(), "modes need one power of %[1]s throughout, as in %[1]s*u or %[1]s^2*u, and %[2]q has another form; "+
			"for both of those, add a field v = %[1]s*u", e.Eigenvalue.Name, text)
	}
	e.Power = slope + 1
	return true, nil
}

// linearise rewrites the residuals as Au + μBu. If the eigenvalue multiplies the highest derivatives, μ is its inverse,
// so that the modes do not crowd towards zero.
func (e *Pencil) linearise() {
	absent, mu := 0.0, expr.UnknownValue(0)
	if e.Power < 0 {
		absent = math.Inf(1)
	}
	split := func(residual *expr.Expr) (a, b *expr.Expr) {
		return replaced(residual, expr.OpUnknown, absent), expr.Div(replaced(expr.PartialBy(residual, mu), expr.OpUnknown, 1), expr.Number(e.Power))
	}
	excess := 0
	for _, t := range e.Problem.Terms {
		for _, residual := range t.Residuals {
			if t.Kind == Equation && residual.Has(expr.OpUnknown) && e.Problem.Fluxes == nil {
				a, b := split(residual)
				excess += b.Order() - a.Order()
			}
		}
	}
	linear := func(residuals []*expr.Expr) []*expr.Expr {
		residuals = slices.Clone(residuals)
		for k, residual := range residuals {
			if residual.Has(expr.OpUnknown) {
				a, b := split(residual)
				if excess > 0 {
					a, b = b, a
				}
				residuals[k] = expr.Add(a, expr.Mul(mu, b))
			}
		}
		return residuals
	}
	e.Problem.Fluxes = linear(e.Problem.Fluxes)
	for i, t := range e.Problem.Terms {
		e.Problem.Terms[i].Residuals, e.Problem.Terms[i].Mixed = linear(t.Residuals), linear(t.Mixed)
	}
	if excess > 0 {
		e.Power = -e.Power
	}
	e.Problem.Unknowns = []Unknown{{Name: e.Eigenvalue.Name, Start: 1, Min: math.Inf(-1), Max: math.Inf(1)}}
}

// replaced returns an expression with a number for each leaf of one kind.
func replaced(e *expr.Expr, op expr.Op, value float64) *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == op {
			return expr.Number(value)
		}
		return nil
	}, e)[0]
}
