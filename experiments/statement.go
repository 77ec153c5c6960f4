package experiments

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// domainKeys are the keys of [domain] that are not coordinates.
func domainKeys() []string { return []string{"time", "parameters", "periodic", "inside"} }

// statement reads the problem as it was typed.
func (l *loader) statement(seed uint64) pde.Statement {
	s := pde.Statement{Seed: seed}
	l.domain(&s, l.need(l.root, "domain", "[domain] x = [0, 1]"))
	if n := l.root.get("complex"); n != nil {
		s.Complex = append([]string{}, l.texts(n)...)
	}
	l.declareUnits(s)
	l.shapes(&s)
	s.Fields = l.fields(s.Complex)
	s.Constants = l.constants(l.root.get("constants"))
	s.Defines = l.named(l.root.get("define"), l.expression)
	for _, n := range l.entries(l.root.get("equations")) {
		if n.isTable() {
			s.Regional = append(s.Regional, l.condition(n, `{ at = "y < 0", equation = "laplace(u) = 0" }`))
		} else {
			s.Equations = append(s.Equations, pde.Named{Name: n.key, Text: l.text(n)})
		}
	}
	l.termNames()
	l.knowNames(s)
	for _, n := range l.entries(l.root.get("unknowns")) {
		s.Unknowns = append(s.Unknowns, l.unknown(n))
	}
	for _, n := range l.entries(l.root.get("conditions")) {
		s.Conditions = append(s.Conditions, l.condition(n, `{ at = "x = 0", equation = "u = 0" }`))
	}
	for _, n := range l.entries(l.root.get("tables")) {
		s.Tables = append(s.Tables, l.curves(n)...)
	}
	for _, n := range l.entries(l.root.get("data")) {
		s.Data = append(s.Data, l.data(n, s))
	}
	s.Outputs = l.outputs()
	return s
}

// constants reads a table of them. A list c stands for c1, c2 and so on.
func (l *loader) constants(table *node) (all []pde.Named) {
	for _, n := range l.entries(table) {
		if !n.isList() {
			all = append(all, pde.Named{Name: n.key, Text: l.expression(n)})
			continue
		}
		for i, item := range n.children {
			all = append(all, pde.Named{Name: n.key + strconv.Itoa(i+1), Text: l.expression(item)})
		}
	}
	return all
}

func (l *loader) named(table *node, read func(*node) string) []pde.Named {
	var all []pde.Named
	for _, n := range l.entries(table) {
		all = append(all, pde.Named{Name: n.key, Text: read(n)})
	}
	return all
}

func (l *loader) domain(s *pde.Statement, domain *node) {
	if time := domain.get("time"); time.isList() {
		l.fail(time, `this key only names the coordinate that is time, as in time = "tau"; call the interval t`)
	}
	s.Time = l.text(domain.get("time"))
	s.Parameters = l.texts(domain.get("parameters"))
	s.Periodic = l.texts(domain.get("periodic"))
	s.Inside = l.texts(domain.get("inside"))
	for _, n := range l.entries(domain) {
		if slices.Contains(domainKeys(), n.key) {
			continue
		}
		c := pde.CoordinateStatement{Name: n.key}
		switch hint := pde.Suggest(n.key, domainKeys()); {
		case n.get("box") != nil:
			l.only(n, "box", "dim")
			c.Low, c.High = l.interval(n.get("box"))
			c.Dim = l.count(l.need(n, "dim", "{ box = [0, 1], dim = 10 }"), pde.MaxAxes)
		case n.isTable():
			const example = "{ ball = 1, dim = 10 }"
			l.only(n, "ball", "box", "dim", "sampling")
			c.Ball = l.expression(l.need(n, "ball", example))
			c.Dim = l.count(l.need(n, "dim", example), pde.MaxAxes)
			c.Sampling = l.choice(n.ensure("sampling", "volume"), "volume", "radius")
		case hint != "" && len(n.key) > 3 && !slices.ContainsFunc(n.items(), func(n *node) bool { return n.string() == "" }):
			l.fail(n, "unknown key%s", hint)
		default:
			c.Low, c.High = l.interval(n)
		}
		s.Coordinates = append(s.Coordinates, c)
	}
}

// fields reads the fields. Unless they are given, they are the complex ones, or else u.
func (l *loader) fields(complexNames []string) []pde.FieldStatement {
	if l.root.get("fields") == nil {
		names := slices.DeleteFunc(slices.Clone(complexNames), func(name string) bool { return l.root.get("unknowns", name) != nil })
		if len(names) == 0 {
			names = []string{"u"}
		}
		list := l.root.ensure("fields", isList{})
		for _, name := range names {
			list.children = append(list.children, &node{value: name, origin: l.root.origin, parent: list})
		}
	}
	n := l.root.get("fields")
	var fields []pde.FieldStatement
	if n.isTable() {
		for _, field := range n.children {
			if len(field.items()) == 0 {
				l.fail(field, "the field depends on no coordinate; list some, or make it one of the [unknowns]")
			}
			fields = append(fields, pde.FieldStatement{Name: field.key, Of: l.texts(field)})
		}
	} else {
		for _, name := range l.texts(n) {
			fields = append(fields, pde.FieldStatement{Name: name})
		}
	}
	if len(fields) == 0 {
		l.expected(n, `one name or more, such as ["u"]`)
	}
	return fields
}

func (l *loader) unknown(n *node) pde.UnknownStatement {
	if !n.isTable() {
		return pde.UnknownStatement{Name: n.key, Start: l.expression(n)}
	}
	bound := func(key string, sign int) string {
		if b := n.get(key); b != nil && math.IsInf(b.number(), sign) {
			return ""
		}
		return l.expression(n.get(key))
	}
	l.only(n, "start", "min", "max", "modes")
	modes := l.count(n.get("modes"), pde.MaxModes)
	if modes == 0 {
		l.need(n, "start", "{ start = 0.5, min = 0 }")
	}
	return pde.UnknownStatement{Name: n.key, Start: l.expression(n.get("start")), Min: bound("min", -1), Max: bound("max", 1), Modes: modes}
}

func (l *loader) condition(n *node, example string) pde.ConditionStatement {
	if !n.isTable() {
		l.expected(n, "a place and an equation, such as "+example)
	}
	l.only(n, "at", "equation")
	return pde.ConditionStatement{Name: n.key, At: l.texts(n.get("at")), Equations: l.texts(l.need(n, "equation", example))}
}

// termNames checks the names that become columns of history.csv.
func (l *loader) termNames() {
	taken := map[string]string{stages.Teacher: "the teacher term of an adapt stage"}
	for _, column := range []string{"stage", "step", "seconds", "loss", "rel_l2"} {
		taken[column] = "a column of history.csv"
	}
	for _, section := range []string{"equations", "conditions", "data"} {
		for _, n := range l.entries(l.root.get(section)) {
			if owner, clash := taken[n.key]; clash {
				l.fail(n, "the name is already that of %s; choose another", owner)
			}
			if !isTermName(n.key) {
				l.fail(n, "a name begins with a letter, a digit or _, goes on with those, spaces, dots and -, "+
					"and has at most %d characters; choose another", maxName)
			}
			taken[n.key] = n.path()
		}
	}
}

// isTermName admits nothing that a spreadsheet would take for a formula or for the end of a cell.
func isTermName(name string) bool {
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && (i == 0 || !strings.ContainsRune(" .-", r)) {
			return false
		}
	}
	return len(runes) > 0 && len(runes) <= maxName
}
