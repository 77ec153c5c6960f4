package experiments

import (
	"maps"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/internal/units"
	"github.com/gopinn/gopinn/pde"
)

// declareUnits reads [units].
func (l *loader) declareUnits(s pde.Statement) {
	l.units.Declared = map[string]string{}
	for _, n := range l.entries(l.root.get("units")) {
		names := []string{n.key}
		if s.Complex != nil {
			names = append(names, pde.PartsOf(n.key)...)
		}
		if i := slices.IndexFunc(s.Coordinates, func(c pde.CoordinateStatement) bool { return c.Name == n.key }); i >= 0 {
			names = pde.Statement{Coordinates: s.Coordinates[i : i+1]}.AxisNames() // A ball has several.
		}
		for _, name := range append(names, n.key) {
			l.units.Declared[name] = l.text(n)
		}
	}
}

// knowNames notes what the columns of files can be, and refuses a unit for anything else.
func (l *loader) knowNames(s pde.Statement) {
	l.measurable = slices.Concat(s.AxisNames(), s.MeasurableNames())
	l.symbols = slices.Concat(l.measurable, s.Complex, l.coordinates())
	for _, section := range []string{"constants", "unknowns", "tables"} {
		l.symbols = append(l.symbols, l.root.get(section).keys()...)
	}
	names := slices.Concat(l.symbols, l.root.get("outputs").keys())
	for _, t := range l.entries(l.root.get("tables")) {
		for _, column := range slices.Concat(t.get("of").items(), t.get("column").items()) {
			names = append(names, table.PlainName(column.string()))
		}
	}
	for _, n := range l.entries(l.root.get("units")) {
		if !slices.Contains(names, n.key) {
			l.fail(n, "the problem has no such name%s", choices(n.key, l.symbols))
		}
	}
	if l.time = s.Time; l.time == "" && slices.Contains(s.AxisNames(), "t") {
		l.time = "t"
	}
}

// convert brings the columns of a file to the problem's units. A column of sigmas is left to its measured column.
func (l *loader) convert(file *node, path string, t *table.Table) {
	owner := file.parent
	for _, header := range slices.Sorted(maps.Keys(t.Units)) {
		c := units.Column{File: path, Header: table.PlainName(header), Name: table.PlainName(header), Unit: t.Units[header]}
		_, isTime := units.Convert(c.Unit, "s")
		declared, symbol := l.units.Declared[c.Name] != "", slices.Contains(l.symbols, c.Name)
		switch inTables := owner.parent.key == "tables"; {
		case inTables && !slices.Contains(l.texts(owner.get("of")), header):
			if !declared || l.units.Declared[owner.key] != "" {
				c.Name = owner.key
			}
		case inTables:
			if c.Spans = true; isTime && !declared && !symbol && l.time != "" {
				c.Name = l.time
			}
		case owner.parent.key == "data" && !slices.Contains(l.measurable, c.Name):
			continue
		}
		values, err := l.units.Read(c, t.Values[header])
		if l.check(file, err); err != nil {
			return
		}
		t.Values[header] = values
		if c = l.units.Columns[len(l.units.Columns)-1]; c.Converted() && owner.key != "reference" {
			l.converted[owner.path()+"."+c.Header] = c.Unit + " to " + c.To
		}
	}
}

// deviations returns a column of sigmas in the unit that its measured column has come to. With no unit of its own it
// has that column's.
func (l *loader) deviations(n *node, t *table.Table, measured string) []float64 {
	header := n.string()
	from, to := t.Units[header], l.units.Declared[measured]
	if from == "" {
		from = t.Units[measured]
	}
	if to == "" {
		to = t.Units[measured]
	}
	if from == "" || to == "" && from != "%" {
		return t.Values[header]
	}
	conversion, ok := units.Convert(from, to)
	if !ok || to == "" {
		l.fail(n, "the column %s is in %q, which cannot be converted to the unit of %s; give standard deviations in that unit, and not relative ones", header, from, measured)
		return nil
	}
	conversion.Shift = 0
	return conversion.Of(t.Values[header])
}

// unitsHint ends a message about rows that do not suit the domain with the units that may be the cause.
func (l *loader) unitsHint(s pde.Statement) string {
	var found []string
	for _, c := range l.units.Columns {
		if c.To == "" && slices.Contains(s.AxisNames(), c.Name) {
			found = append(found, c.File+" gives "+c.Header+" in "+c.Unit)
		}
	}
	if found == nil {
		return ""
	}
	return " (" + strings.Join(found, ", and ") + ": if the problem uses another unit, say which under [units], and the column is converted)"
}

// CheckUnits refuses a unit in a file that may well not be the problem's. Loading does not, so that a run that was
// made in spite of one still opens.
func (e *Experiment) CheckUnits() error { return e.Units.Doubt(e.Problem.Domain, 0) }
