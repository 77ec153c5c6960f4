package experiments

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/pde"
)

// data reads one set of measurements, from a file or synthetic.
func (l *loader) data(n *node, s pde.Statement) pde.DataStatement {
	d := pde.DataStatement{Name: n.key}
	if l.err != nil {
		return d
	}
	names, own := s.MeasurableNames(), []string{"points", "noise", "file", "sigma"}
	// Of these keys, only sigma is a likely name for a field. With no file it then gives that field's values.
	sigmaIsField := n.get("file") == nil && slices.Contains(s.FieldNames(), "sigma")
	valued := slices.DeleteFunc(slices.Concat(names, s.Complex), func(name string) bool {
		return slices.Contains(own, name) && (name != "sigma" || !sigmaIsField)
	})
	l.only(n, slices.Concat(valued, own)...)
	sigma := n.get("sigma")
	if sigmaIsField {
		sigma = nil
	}
	if file := l.fileOr(n, append(valued, "points", "noise")); file != nil {
		d.File = file.string()
		t := l.measurements(file, s, table.Columns{Required: l.sigmaColumns(sigma, s), Optional: names, Gaps: true})
		d.Columns, d.Lines = t.Values, t.Lines
		measured := slices.DeleteFunc(names, func(name string) bool { return t.Values[name] == nil })
		d.Sigma = l.sigma(sigma, measured, t.Len(), t)
		return d
	}
	valued = slices.DeleteFunc(valued, func(name string) bool { return n.get(name) == nil })
	for _, name := range valued {
		d.Values = append(d.Values, pde.Named{Name: name, Text: l.expression(n.get(name))})
	}
	const example = `{ u = "sin(x)", points = 100 }`
	if len(d.Values) == 0 {
		l.expected(n, `a file, as in { file = "probes.csv" }, or synthetic values, as in `+example)
	}
	d.Points = l.count(l.need(n, "points", example), pde.MaxData)
	d.Noise = l.nonNegative(n.ensure("noise", int64(0)))
	for _, name := range s.Complex {
		if slices.Contains(valued, name) {
			valued = append(valued, pde.PartsOf(name)...)
		}
	}
	d.Sigma = l.sigma(sigma, valued, d.Points, &table.Table{})
	return d
}

// sigmaColumns returns the columns that a data set's sigma names.
func (l *loader) sigmaColumns(sigma *node, s pde.Statement) (columns []string) {
	given := sigma.items()
	if sigma.isTable() {
		given = sigma.children
	}
	for _, n := range given {
		name := n.string()
		if slices.Contains(slices.Concat(s.AxisNames(), s.MeasurableNames()), table.PlainName(name)) {
			l.fail(n, "%s is a coordinate, a field or a definition; give the column of standard deviations a name of its own", name)
		}
		if name != "" && !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns
}

// sigma returns the standard deviation of each row, by measured column.
func (l *loader) sigma(n *node, measured []string, rows int, t *table.Table) map[string][]float64 {
	if n == nil || l.err != nil {
		return nil
	}
	sigma := map[string][]float64{}
	for _, key := range n.keys() {
		if !slices.ContainsFunc(measured, func(name string) bool { return l.entryOf(n, name) == n.get(key) }) {
			l.fail(n.get(key), "no measured column has this name%s", choices(key, measured))
		}
	}
	for _, name := range measured {
		given := n
		if n.isTable() {
			given = l.entryOf(n, name)
		}
		switch {
		case given == nil:
		case t.Values[given.string()] != nil:
			sigma[name] = l.deviations(given, t, name)
		default:
			const what = `a standard deviation above 0, the name of the file's column of them, or a table such as { u = 0.1, v = "dv" }`
			sigma[name] = slices.Repeat([]float64{l.number(given, what, isPositive)}, rows)
		}
	}
	return sigma
}

// measurements reads a file of the coordinates and some of the optional columns.
func (l *loader) measurements(file *node, s pde.Statement, columns table.Columns) *table.Table {
	values := columns.Optional
	if slices.ContainsFunc(s.Fields, func(f pde.FieldStatement) bool { return f.Of != nil }) {
		// Which coordinates are needed depends on which fields the file has.
		columns.Optional = slices.Concat(s.AxisNames(), values)
	} else {
		columns.Required = slices.Concat(s.AxisNames(), columns.Required)
	}
	path := file.string()
	t := l.table(file, columns)
	if !slices.ContainsFunc(values, func(name string) bool { return t.Values[name] != nil }) {
		remedy := ""
		if columns.Gaps {
			remedy = `, list the field that it measures in fields = [...], or give what it measures that column's name under [define]`
		}
		l.fail(file, "%s has no column for any field; call the column of values %s%s", path, strings.Join(s.FieldNames(), " or "), remedy)
	}
	return t
}
