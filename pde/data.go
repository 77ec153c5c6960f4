package pde

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

func (r *reader) readData(d DataStatement, p *Problem, seed uint64) Term {
	t := Term{Name: d.Name, Kind: Data}
	switch {
	case r.err != nil:
	case d.Columns != nil:
		r.note(under(t.key(), p.adopt(&t, d)))
	default:
		r.synthesise(&t, d, p, seed)
	}
	return t
}

// measure adds a field's measurements to a data term.
func (t *Term) measure(field int, text string, values []float64) {
	t.Text = append(t.Text, text)
	t.Residuals = append(t.Residuals, expr.Sub(expr.FieldValue(field, ""), expr.Measured(len(t.Residuals))))
	t.Data.Measured = append(t.Data.Measured, values)
}

// adopt takes a data term's points and values from a file's columns.
func (p *Problem) adopt(t *Term, d DataStatement) error {
	file := d.File
	if file == "" {
		file = "the file"
	}
	row := func(i int) string {
		if i < len(d.Lines) {
			return fmt.Sprintf("%s, line %d", file, d.Lines[i])
		}
		return fmt.Sprintf("%s, row %d", file, i+1)
	}
	var needed []int
	for i, f := range p.Fields {
		if values, ok := d.Columns[f.Name]; ok {
			t.measure(i, f.Name+" = measured", values)
			needed = append(needed, f.Axes...)
		}
	}
	if len(needed) == 0 || len(t.Data.Measured[0]) == 0 {
		return Invalid("%s has no values of any field; name a column after one of %s", file, p.scope.fieldNames())
	}
	n := len(t.Data.Measured[0])
	for i, axis := range p.Domain.Axes {
		column, ok := d.Columns[axis.Name]
		if !ok && slices.Contains(needed, i) {
			return Invalid("%s has no column for the coordinate %s; add one", file, axis.Name)
		} else if !ok {
			column, t.unmeasured = slices.Repeat([]float64{axis.Low}, n), append(t.unmeasured, i)
		}
		t.Data.X = append(t.Data.X, column)
	}
	for _, column := range slices.Concat(t.Data.X, t.Data.Measured) {
		if len(column) != n {
			return Invalid("%s has columns of %d and of %d rows; they must be equally long", file, n, len(column))
		}
		if i := slices.IndexFunc(column, func(v float64) bool { return !expr.Finite(v) }); i >= 0 {
			return Invalid("%s: %v is not a measurement; mend or delete the row", row(i), column[i])
		}
	}
	if i := slices.Index(p.Domain.Contains(t.Data), false); i >= 0 {
		return Invalid("%s: the point %s is outside the domain; check its units and digits, delete the row, or widen [domain]", row(i), p.Domain.DescribeDigits(t.Data, i, -1))
	}
	return nil
}

// synthesise makes a data term's points and values from expressions.
func (r *reader) synthesise(t *Term, d DataStatement, p *Problem, seed uint64) {
	switch {
	case len(d.Values) == 0:
		r.refuse(t.key(), "give a file, or an expression for a field, as in { u = \"sin(x)\", points = 100 }")
	case d.Points < 1 || d.Points > MaxData || d.Points*len(p.Domain.Axes) > 16*MaxData:
		r.refuse(t.key()+".points", "give from 1 to %d points, not %d", min(MaxData, 16*MaxData/len(p.Domain.Axes)), d.Points)
	case d.Noise < 0 || !expr.Finite(d.Noise):
		r.refuse(t.key()+".noise", "the noise is a share of the values' standard deviation, such as 0.01, and cannot be %g", d.Noise)
	}
	if r.err != nil {
		return
	}
	// Each data set, and each field in it, has its own stream, whatever else the file holds and in whatever order.
	stream := func(name string) *rand.Rand {
		h := fnv.New64a()
		_, _ = h.Write([]byte(d.Name + "." + name))
		return rand.New(rand.NewPCG(seed, h.Sum64()))
	}
	t.Data = p.Domain.Sample(d.Points, stream("").Uint64())
	for _, v := range d.Values {
		key, sym := t.key()+"."+v.Name, r.find(v.Name)
		e := r.expression(key, v.Text)
		if sym == nil || sym.kind != fieldSymbol {
			r.refuse(key, "%q is not a field; the fields are %s", v.Name, r.fieldNames())
		} else if !e.OfCoordinates() {
			r.refuse(key, "synthetic data must be an expression of the coordinates and constants, with no field or unknown")
		}
		if r.err != nil {
			return
		}
		r.note(under(key, p.checkRanges(&Term{Residuals: []*expr.Expr{e}})))
		values := expr.Evaluate(expr.Values{Points: t.Data}, e)[0]
		if i := slices.IndexFunc(values, func(v float64) bool { return !expr.Finite(v) }); i >= 0 {
			r.refuse(key, "%q is %v at %s; it must be defined on the whole domain", v.Text, values[i], p.Domain.Describe(t.Data, i))
		}
		if d.Noise > 0 {
			spread, random := d.Noise*stat.PopStdDev(values, nil), stream(v.Name)
			for i := range values {
				values[i] += spread * random.NormFloat64()
			}
		}
		t.measure(sym.value.scalar.Index, v.Name+" = "+v.Text, values)
	}
}

// measurements returns those of a data term's points that lie in the domain.
func (t *Term) measurements(d *geometry.Domain) expr.Points {
	points := t.Data
	points.X = slices.Clone(points.X)
	for _, axis := range t.unmeasured {
		points.X[axis] = slices.Repeat([]float64{d.Axes[axis].Low}, points.Len())
	}
	return points.Keep(d.Contains(points))
}
