package pde

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// scope gives the names in a problem their meanings. It is only read once the problem is made.
type scope struct {
	symbols map[string]*symbol // By name, with Greek letters spelt out.
	names   []string           // As declared.
	domain  *geometry.Domain   // The experiment's whole domain.
	fields  []expr.Field
	shapes  []ShapeStatement
	complex bool // i is the imaginary unit.

	integrals []integralField
	growths   []growth
	limits    []limit
}

type symbolKind string

const (
	coordinateSymbol symbolKind = "a coordinate"
	ballSymbol       symbolKind = "a ball or a box"
	fieldSymbol      symbolKind = "a field"
	constantSymbol   symbolKind = "a constant"
	unknownSymbol    symbolKind = "an unknown"
	defineSymbol     symbolKind = "a definition"
	tableSymbol      symbolKind = "a table"
)

type symbol struct {
	kind    symbolKind
	name    string
	source  source // With a text for constants and definitions, whose value is worked out on first use.
	value   *value
	axes    []int // Of a coordinate or a ball.
	curve   *expr.Curve
	surface *expr.Surface
}

// value is a scalar or, if that is nil, a vector: a sum of multiples of gradients.
type value struct {
	scalar    *expr.Expr
	gradients []gradient
	imaginary *value // Nil for a real value. The rest is then the real part.
}

// gradient is factor * grad(potential).
type gradient struct{ factor, potential *expr.Expr }

// Names returns all the names that the problem declares.
func (p *Problem) Names() []string { return slices.Clone(p.scope.names) }

func (s *scope) find(name string) *symbol { return s.symbols[greek.Replace(name)] }

func (s *scope) declare(sym symbol) error {
	key, name := sym.source.key, sym.name
	switch other := s.find(name); {
	case name == "" || leadingName(name) != name:
		return invalidAt(key, "%q cannot be a name: start with a letter, and use only letters, digits and _", name)
	case slices.Contains([]string{"pi", "and", "or", "if", "boundary"}, greek.Replace(name)),
		sym.kind == tableSymbol && isFunction(name):
		return invalidAt(key, "%q already has a meaning; choose another name", name)
	case other != nil:
		return invalidAt(key, "%q is both %s and %s (%s); rename one of them", name, sym.kind, other.kind, other.source.key)
	}
	s.symbols[greek.Replace(name)] = &sym
	s.names = append(s.names, name)
	return nil
}

// axesOf returns the axes that a coordinate's or a ball's name stands for.
func (s *scope) axesOf(key, name string) ([]int, error) {
	if sym := s.find(name); sym != nil && sym.axes != nil {
		return sym.axes, nil
	}
	var known []string
	for _, a := range s.domain.Axes {
		known = append(known, a.Name)
	}
	return nil, invalidAt(key, "%q is not a coordinate in [domain]%s", name, Suggest(name, known))
}

// alongNormal stands for n among the axes of a derivative.
const alongNormal = -1

// direction returns the axis that a derivative by this name is taken along.
func (s *scope) direction(name string) (axis int, ok bool) {
	if sym := s.find(name); sym != nil && sym.kind == coordinateSymbol {
		return sym.axes[0], true
	}
	return alongNormal, name == "n"
}

// readSuffix reads the "xxt" of u_xxt as axes, and counts the ways in which it can be read, up to two.
func (s *scope) readSuffix(suffix string) (axes []int, readings int) {
	if len(suffix) > 256 {
		return nil, 0
	}
	ways, paths := make([]int, len(suffix)+1), make([][]int, len(suffix)+1)
	ways[0] = 1
	for from := range suffix {
		for to := from + 1; to <= len(suffix) && ways[from] > 0; to++ {
			if axis, ok := s.direction(suffix[from:to]); ok {
				ways[to], paths[to] = min(2, ways[to]+ways[from]), append(slices.Clone(paths[from]), axis)
			}
		}
	}
	return paths[len(suffix)], ways[len(suffix)]
}

func (s *scope) fieldNames() string {
	var names []string
	for _, f := range s.fields {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}
