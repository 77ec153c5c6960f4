package pde

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/shapes"
)

// ShapeStatement is a named polygon or polyhedron.
type ShapeStatement struct {
	Name string
	// Surfaces are its boundary and then its groups, as shapes.Shape.Surfaces gives them.
	Surfaces []*shapes.Surface
}

const shapeSymbol symbolKind = "a shape"

var shapeAxes = []string{"x", "y", "z"}

// WithShapes returns the statement with those of x, y and z that its shapes need and it leaves out. They have the bounds
// of the shapes that the domain is inside.
func (s Statement) WithShapes() (Statement, error) {
	dimension := 0
	for _, shape := range s.Shapes {
		dimension = max(dimension, shape.Surfaces[0].Dimension)
	}
	declared := s.AxisNames()
	space := slices.DeleteFunc(slices.Clone(declared), func(name string) bool {
		return name == s.Time || s.Time == "" && name == "t" || slices.Contains(s.Parameters, name)
	})
	if len(space) >= dimension {
		return s, nil
	}
	s.Coordinates = slices.Clone(s.Coordinates)
	for axis, name := range shapeAxes[:dimension] {
		if slices.Contains(declared, name) {
			continue
		}
		span := everywhere()
		for _, text := range s.Inside {
			tree, err := source{"domain.inside", text}.parse()
			if err != nil {
				return s, err
			}
			own, err := s.extent(source{"domain.inside", text}, tree, axis)
			if err != nil {
				return s, err
			}
			span = expr.Span{Low: max(span.Low, own.Low), High: min(span.High, own.High)}
		}
		if !expr.Finite(span.Width()) {
			return s, invalidAt("domain", "no shape bounds %s; give its interval, as in %[1]s = [0, 1], or say inside = [%q]", name, s.Shapes[0].Name)
		} else if span.Width() <= 0 {
			return s, invalidAt("domain.inside", "the shapes have no %s in common; the domain is inside all of them at once, so join them with \"or\"", name)
		}
		s.Coordinates = slices.Insert(s.Coordinates, min(axis, len(s.Coordinates)),
			CoordinateStatement{Name: name, Low: strconv.FormatFloat(span.Low, 'g', -1, 64), High: strconv.FormatFloat(span.High, 'g', -1, 64)})
	}
	return s, nil
}

func everywhere() expr.Span { return expr.Span{Low: math.Inf(-1), High: math.Inf(1)} }

// extent returns the interval of an axis to which the shapes in a test confine it.
func (s Statement) extent(at source, test *syntax, axis int) (expr.Span, error) {
	if test.kind == "and" || test.kind == "or" {
		a, err := s.extent(at, test.args[0], axis)
		if err != nil {
			return a, err
		}
		b, err := s.extent(at, test.args[1], axis)
		if test.kind == "or" {
			return a.Hull(b), err
		}
		return expr.Span{Low: max(a.Low, b.Low), High: min(a.High, b.High)}, err
	}
	if test.kind != "name" {
		return everywhere(), nil
	}
	surface, fault := findSurface(s.Shapes, test.text)
	if fault != "" {
		return expr.Span{}, at.errorAt(test.column, "%s", fault)
	} else if axis >= surface.Dimension || !surface.Closed {
		return everywhere(), nil
	}
	return expr.Span{Low: surface.Bounds.Low[axis], High: surface.Bounds.High[axis]}, nil
}

// findSurface returns the shape or group of a name, or says why there is none.
func findSurface(all []ShapeStatement, name string) (_ *shapes.Surface, fault string) {
	base, _, _ := strings.Cut(name, ".")
	var known []string
	for _, shape := range all {
		if known = append(known, shape.Name); greek.Replace(shape.Name) != greek.Replace(base) {
			continue
		}
		var groups []string
		for _, surface := range shape.Surfaces {
			if groups = append(groups, surface.Name); greek.Replace(surface.Name) == greek.Replace(name) {
				return surface, ""
			}
		}
		if len(groups) == 1 {
			return nil, "there is no group " + strconv.Quote(name) + ": " + base + " has none; in gmsh, name them as physical groups"
		}
		return nil, "there is no group " + strconv.Quote(name) + "; the groups are " + strings.Join(groups[1:], ", ")
	}
	return nil, "there is no shape " + strconv.Quote(base) + "; the shapes are " + strings.Join(known, ", ")
}

func (s Statement) declareShapes(names *scope) error {
	names.shapes = s.Shapes
	for _, shape := range s.Shapes {
		if err := names.declare(symbol{kind: shapeSymbol, name: shape.Name, source: source{key: "shapes." + shape.Name}}); err != nil {
			return err
		}
	}
	return nil
}

// Shapes returns the distance from each shape and each group.
func (p *Problem) Shapes() (distances []*expr.Expr) {
	for _, shape := range p.scope.shapes {
		for _, surface := range shape.Surfaces {
			distances = append(distances, p.scope.distance(surface))
		}
	}
	return distances
}

// distance returns that from a surface. Its coordinates are x, y and z, or else the first of space.
func (s *scope) distance(surface *shapes.Surface) *expr.Expr {
	space := s.domain.Space()
	var named, first []*expr.Expr
	for k, name := range shapeAxes[:surface.Dimension] {
		if i := slices.IndexFunc(space, func(axis int) bool { return s.domain.Axes[axis].Name == name }); i >= 0 {
			named = append(named, expr.Coordinate(space[i]))
		}
		first = append(first, expr.Coordinate(space[min(k, len(space)-1)]))
	}
	if len(named) < surface.Dimension {
		named = first
	}
	return expr.Distance(surface, named...)
}

// namesShape says that a tree can only be meant as a shape, or as its outside.
func (r *reader) namesShape(s *syntax) bool {
	if s.kind == "not" {
		s = s.args[0]
	}
	sym := r.find(s.text)
	return s.kind == "name" && s.text != "boundary" && r.shapes != nil && (sym == nil || sym.kind == shapeSymbol)
}

// shape returns the distance from the shape or group that a name stands for.
func (r *reader) shape(s *syntax) *expr.Expr {
	surface, fault := findSurface(r.shapes, s.text)
	if fault != "" {
		return r.fail(s, "%s", fault)
	} else if len(r.space) < surface.Dimension {
		return r.fail(s, "%s has %d dimensions, and the domain has %d of space", s.text, surface.Dimension, len(r.space))
	}
	return r.distance(surface)
}

// shapeTest is inequality for a shape's name, or for "not" and one. A surface holds the points within the tolerance of it.
func (r *reader) shapeTest(s *syntax) (lesser, greater *expr.Expr, orEqual bool) {
	if s.kind == "not" {
		lesser, greater, _ = r.shapeTest(s.args[0])
		return greater, lesser, false
	}
	e := r.shape(s)
	if r.err == nil && !e.Shape.Closed {
		r.fail(s, "%s is a surface, and has no inside; it can only be a place, as in at = %[1]q", s.text)
	}
	return e, r.zero, true
}

// shapeClause reads a name in a place, or "not" and one. A region is a limit until onShapes has seen its whole clause.
func (r *reader) shapeClause(s *syntax) *geometry.Clause {
	if s.kind == "not" {
		return &geometry.Clause{Limits: []geometry.Limit{{Level: geometry.NewLevel(expr.Neg(r.shape(s.args[0]))), Strict: true}}}
	}
	e := r.shape(s)
	if r.err == nil && !e.Shape.Closed {
		return &geometry.Clause{Equations: r.innerSurface(e)}
	}
	return &geometry.Clause{Limits: []geometry.Limit{{Level: geometry.NewLevel(e)}}}
}

// onShapes returns the clauses with a shape as its boundary, unless a clause names a surface that the shape only narrows,
// as in "y = 0 and part.copper". Beside "boundary", one that bounds the domain is its own part of that. Where a place
// may be a region, only a shape that holds all of the domain, or none of it, is a boundary.
func (r *reader) onShapes(clauses []*geometry.Clause, regions bool) []*geometry.Clause {
	clauses = slices.Clone(clauses)
	for k, c := range clauses {
		i := slices.IndexFunc(c.Limits, func(l geometry.Limit) bool {
			if l.Expr.Op == expr.OpShape && regions && !c.Boundary {
				return slices.ContainsFunc(r.domain.Inside(), func(wall *expr.Expr) bool { return wall.ID() == l.Expr.ID() || expr.Neg(wall).ID() == l.Expr.ID() })
			}
			return l.Expr.Op == expr.OpShape && (!c.Boundary || r.bounds(l.Expr))
		})
		if i >= 0 && len(c.Equations) == 0 {
			clauses[k] = &geometry.Clause{Boundary: c.Boundary, Equations: []*expr.Expr{c.Limits[i].Expr}, Limits: slices.Delete(slices.Clone(c.Limits), i, i+1)}
		}
	}
	return clauses
}

// innerSurface returns the equations of a group that is a surface. Within the domain, the first is that of a region
// that it bounds, so that it has two sides.
func (r *reader) innerSurface(group *expr.Expr) []*expr.Expr {
	own := []*expr.Expr{group}
	pieces := r.domain.Pieces(geometry.Place{Clauses: []*geometry.Clause{{Equations: own}}})
	if len(pieces) == 0 || pieces[0].OnBoundary() {
		return own
	}
	for _, region := range (&Problem{scope: r.scope}).Shapes() {
		s := region.Shape
		if s.Closed && s.Conforms(group.Shape) && !slices.ContainsFunc(group.Shape.Vertices, func(x shapes.Vector) bool { return !s.Touches(x, geometry.Tolerance*s.Size()) }) {
			return []*expr.Expr{region, group}
		}
	}
	return own
}

// bounds says that a shape is among the domain's walls.
func (r *reader) bounds(shape *expr.Expr) bool {
	return slices.ContainsFunc(expr.Shapes(r.domain.Inside()...), func(e *expr.Expr) bool { return e.ID() == shape.ID() })
}

// negated returns the opposite of a test, in which "not" stands only before what is no inequality.
func negated(not token, test *syntax) *syntax {
	opposite, known := map[string]string{"and": "or", "or": "and", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}[test.kind]
	switch {
	case test.kind == "not":
		return test.args[0]
	case !known:
		return &syntax{token: not, args: []*syntax{test}}
	case test.kind == "and" || test.kind == "or":
		return &syntax{token: token{opposite, opposite, test.column}, args: []*syntax{negated(not, test.args[0]), negated(not, test.args[1])}}
	}
	return &syntax{token: token{opposite, opposite, test.column}, args: test.args}
}
