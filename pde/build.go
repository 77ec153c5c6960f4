package pde

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// AxisNames returns the names of the coordinates, with each ball's written out.
func (s Statement) AxisNames() []string {
	var names []string
	for _, c := range s.Coordinates {
		names = append(names, c.axisNames()...)
	}
	return names
}

func (c CoordinateStatement) axisNames() []string {
	if c.Ball == "" && c.Dim == 0 {
		return []string{c.Name}
	}
	var names []string
	for i := range min(c.Dim, MaxAxes+1) {
		names = append(names, fmt.Sprint(c.Name, i+1))
	}
	return names
}

// FieldNames returns the names of the fields, with a complex one as its two parts.
func (s Statement) FieldNames() []string {
	var names []string
	for _, f := range s.fields() {
		names = append(names, f.Name)
	}
	return names
}

func (s Statement) typedFields() []FieldStatement {
	if len(s.Fields) == 0 {
		return []FieldStatement{{Name: "u"}}
	}
	return s.Fields
}

// fields returns the real fields.
func (s Statement) fields() (fields []FieldStatement) {
	for _, f := range s.typedFields() {
		for _, name := range s.realNames(f.Name) {
			fields = append(fields, FieldStatement{Name: name, Of: f.Of})
		}
	}
	return fields
}

// Problem understands the statement. Any error is an InputError that carries the key at fault.
func (s Statement) Problem() (*Problem, error) {
	s, err := s.inParts().WithShapes()
	if err != nil {
		return nil, err
	}
	names := &scope{symbols: map[string]*symbol{}, domain: &geometry.Domain{}}
	for _, declare := range []func(*scope) error{s.declareAxes, s.assignRoles, s.declareFields, s.declareShapes, s.declareRest, s.declareComplex} {
		if err := declare(names); err != nil {
			return nil, err
		}
	}
	r := newReader(names)
	p := &Problem{Domain: names.domain, Fields: names.fields, scope: names}
	r.readDomain(s)
	for _, name := range names.names {
		if sym := names.find(name); sym.kind == constantSymbol || sym.kind == defineSymbol {
			r.resolve(&syntax{}, sym)
		}
	}
	for _, u := range s.Unknowns {
		p.Unknowns = append(p.Unknowns, r.readUnknown(u))
	}
	if r.err == nil {
		r.readTerms(s, p)
	}
	r.checkJumps(p.Unknowns)
	r.mix(p)
	if r.mapTerms(p); r.err != nil {
		return nil, r.err
	}
	if err := cmp.Or(p.checkUse(), p.checkFittedJumps(), p.checkRealFields()); err != nil {
		return nil, err
	}
	if err := p.readOutputs(s.Outputs); err != nil {
		return nil, err
	}
	if p.Modes() > 0 {
		if _, err := p.Pencil(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (s Statement) declareAxes(names *scope) error {
	d := names.domain
	if len(s.Coordinates) == 0 {
		return invalidAt("domain", "there is no coordinate; give one, as in x = [0, 1]")
	}
	for _, c := range s.Coordinates {
		at := source{key: "domain." + c.Name}
		if c.Ball != "" && c.Dim < 1 {
			return invalidAt(at.key, "a ball needs a dimension of 1 or more, as in { ball = 1, dim = 10 }")
		}
		var axes []int
		for _, name := range c.axisNames() {
			i := len(d.Axes)
			if i == MaxAxes {
				return invalidAt(at.key, "a problem is limited to %d coordinates", MaxAxes)
			}
			if err := names.declare(symbol{kind: coordinateSymbol, name: name, source: at, value: &value{scalar: expr.Coordinate(i)}, axes: []int{i}}); err != nil {
				return err
			}
			d.Axes, axes = append(d.Axes, geometry.Axis{Name: name}), append(axes, i)
		}
		if c.Dim > 0 {
			if err := names.declare(symbol{kind: ballSymbol, name: c.Name, source: at, axes: axes}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Statement) assignRoles(names *scope) error {
	// interval finds a coordinate that is not part of a ball.
	interval := func(key, name string) (*geometry.Axis, error) {
		axes, err := names.axesOf(key, name)
		if err != nil {
			return nil, err
		}
		axis := &names.domain.Axes[axes[0]]
		if !slices.ContainsFunc(s.Coordinates, func(c CoordinateStatement) bool { return c.Ball == "" && c.Name == axis.Name }) {
			return nil, invalidAt(key, "%q belongs to a ball or a box; only an interval can be time, a parameter or periodic", name)
		}
		return axis, nil
	}
	for _, name := range s.Parameters {
		axis, err := interval("domain.parameters", name)
		if err != nil {
			return err
		}
		axis.Role = geometry.Parameter
	}
	for _, name := range s.Periodic {
		if i := slices.IndexFunc(s.Coordinates, func(c CoordinateStatement) bool { return c.Name == name }); i >= 0 && s.Coordinates[i].Ball == "" {
			for _, axis := range names.find(name).axes {
				names.domain.Axes[axis].Periodic = true
			}
			continue
		}
		axis, err := interval("domain.periodic", name)
		if err != nil {
			return err
		}
		axis.Periodic = true
	}
	if s.Time == "" {
		if axis, err := interval("", "t"); err == nil && axis.Role == geometry.Space {
			axis.Role = geometry.Time
		}
		return nil
	}
	axis, err := interval("domain.time", s.Time)
	if err != nil {
		return err
	}
	if axis.Role == geometry.Parameter {
		return invalidAt("domain.time", "%q is both time and a parameter; take it out of parameters", s.Time)
	}
	axis.Role = geometry.Time
	return nil
}

func (s Statement) declareFields(names *scope) error {
	for i, f := range s.fields() {
		if err := names.declare(symbol{kind: fieldSymbol, name: f.Name, source: source{key: "fields"}, value: &value{scalar: expr.FieldValue(i, "")}}); err != nil {
			return err
		}
		if f.Of == nil {
			f.Of = s.AxisNames()
		}
		field := expr.Field{Name: f.Name}
		for _, name := range f.Of {
			axes, err := names.axesOf("fields."+f.Name, name)
			if err != nil {
				return err
			}
			field.Axes = append(field.Axes, axes...)
		}
		if len(field.Axes) == 0 {
			return invalidAt("fields."+f.Name, "the field depends on no coordinate; a constant to be found belongs in [unknowns]")
		}
		slices.Sort(field.Axes)
		field.Axes = slices.Compact(field.Axes)
		names.fields = append(names.fields, field)
	}
	return nil
}

func (s Statement) declareRest(names *scope) error {
	var symbols []symbol
	for _, c := range s.Constants {
		symbols = append(symbols, symbol{kind: constantSymbol, name: c.Name, source: source{"constants." + c.Name, c.Text}})
	}
	for i, u := range s.Unknowns {
		symbols = append(symbols, symbol{kind: unknownSymbol, name: u.Name, source: source{key: "unknowns." + u.Name}, value: &value{scalar: expr.UnknownValue(i)}})
	}
	for _, d := range s.Defines {
		symbols = append(symbols, symbol{kind: defineSymbol, name: d.Name, source: source{"define." + d.Name, d.Text}})
	}
	for _, t := range s.Tables {
		sym, err := t.symbol()
		if err != nil {
			return err
		}
		symbols = append(symbols, sym)
	}
	for _, sym := range symbols {
		if err := names.declare(sym); err != nil {
			return err
		}
	}
	return nil
}

// readDomain gives the declared axes their bounds, and cuts the box.
func (r *reader) readDomain(s Statement) {
	d := r.domain
	for _, c := range s.Coordinates {
		key, axes := "domain."+c.Name, r.find(c.Name).axes
		var low, high float64
		if c.Ball == "" {
			if low, high = r.bound(key, c.Low), r.bound(key, c.High); c.Dim > 0 && !expr.Finite(high-low) {
				r.refuse(key, "a box is finite; give an infinite coordinate a line of its own")
			}
		} else {
			high = r.number(key, c.Ball)
			if low = -high; high <= 0 {
				r.refuse(key, "a ball's radius must be positive, and is %g", high)
			}
			if !slices.Contains([]string{"", "volume", "radius"}, c.Sampling) {
				r.refuse(key+".sampling", "%q is neither \"volume\" nor \"radius\"", c.Sampling)
			}
			if len(axes) > 1 {
				d.Balls = append(d.Balls, geometry.Ball{Name: c.Name, Axes: axes, Radius: high, ByRadius: c.Sampling == "radius"})
			}
		}
		if low >= high || expr.Finite(low) && expr.Finite(high) && !expr.Finite(high-low) {
			r.refuse(key, "the interval runs from %g to %g; give the lower bound first, and write inf for no bound", low, high)
		}
		for _, i := range axes {
			d.Axes[i].Low, d.Axes[i].High = low, high
		}
	}
	r.addTails(s)
	var inside []*expr.Expr
	for _, text := range s.Inside {
		r.within(source{"domain.inside", text}, func(tree *syntax) { inside = append(inside, r.walls(tree)...) })
	}
	if len(inside) > MaxWalls {
		r.refuse("domain.inside", "there are %d inequalities, and the limit is %d; state a regular pattern of holes as one, with sin or cos", len(inside), MaxWalls)
	}
	*d = *geometry.NewDomain(d.Axes, d.Balls, inside)
	if r.err == nil && len(d.Interior()) == 0 {
		r.refuse("domain.inside", "the inequalities leave nothing of the box, or too little to sample; they must all hold at once, so check their directions")
	}
}

func (r *reader) readUnknown(u UnknownStatement) Unknown {
	key := "unknowns." + u.Name
	out := Unknown{Name: u.Name, Min: math.Inf(-1), Max: math.Inf(1), Modes: u.Modes, Lowest: u.Modes > 0 && u.Start == ""}
	if u.Min != "" && u.Min != "-Inf" {
		out.Min = r.number(key+".min", u.Min)
	}
	if u.Max != "" && u.Max != "+Inf" {
		out.Max = r.number(key+".max", u.Max)
	}
	if out.Min >= out.Max {
		r.refuse(key, "min, %g, must be below max, %g", out.Min, out.Max)
	}
	if out.Start = min(max(1, out.Min), out.Max); !out.Lowest {
		out.Start = r.number(key, u.Start)
	}
	if out.Start < out.Min || out.Start > out.Max {
		r.refuse(key, "the first guess %g must lie between min and max, %g and %g", out.Start, out.Min, out.Max)
	}
	return out
}
