package pde

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// MeasurableNames returns the names that a column of measurements can have: the fields, then the definitions.
func (s Statement) MeasurableNames() []string {
	names := s.FieldNames()
	for _, d := range s.Defines {
		if names = append(names, d.Name); s.Complex != nil {
			names = append(names, PartsOf(d.Name)...)
		}
	}
	return names
}

// readData returns a term for each measured column of a data set.
func (r *reader) readData(s Statement, d DataStatement, p *Problem) (terms []Term) {
	if r.err != nil {
		return nil
	}
	if d.Columns == nil {
		return r.synthesise(d, p, s.Seed)
	}
	for _, name := range s.MeasurableNames() {
		if !slices.ContainsFunc(d.Columns[name], isMeasured) {
			continue
		}
		// A definition of the coordinates alone, such as a forcing, is known already.
		if e := r.measurable(d.key(), name); e.Has(expr.OpField, expr.OpUnknown) {
			t := d.term(name, "measured", e)
			r.note(under(d.key(), p.adopt(&t, d, r.dependence(e))))
			terms = append(terms, t)
		}
	}
	if terms == nil {
		r.refuse(d.key(), "%s has no values of any field, nor of a definition that holds one; name a column after one of %s", d.file(), r.fieldNames())
	}
	return terms
}

func isMeasured(v float64) bool { return !math.IsNaN(v) }

func (d DataStatement) key() string { return "data." + d.Name }

func (d DataStatement) file() string { return cmp.Or(d.File, "the file") }

// row says where a row is, for a message.
func (d DataStatement) row(i int) string {
	if i < len(d.Lines) {
		return fmt.Sprintf("%s, line %d", d.file(), d.Lines[i])
	}
	return fmt.Sprintf("%s, row %d", d.file(), i+1)
}

// term returns the term of one measured column, with no points yet.
func (d DataStatement) term(column, source string, e *expr.Expr) Term {
	return Term{
		Name: d.Name, Kind: Data, Column: column, Text: []string{column + " = " + source},
		Residuals: []*expr.Expr{expr.Sub(e, expr.Measured(0))}, Sigma: d.Sigma[column],
	}
}

// measurable returns the expression that a column of this name measures.
func (r *reader) measurable(key, name string) *expr.Expr {
	e := r.expression(key, name)
	if e.Has(expr.OpNormal) {
		r.refuse(key, "%s holds the normal, which a measured point does not have; define it with a derivative such as u_x", name)
	}
	if e.Has(expr.OpIntegral) {
		r.refuse(key, "%s holds an integral, which is not measured at a point; make it a field of time alone, with the equation \"%[1]s = integral(...)\"", name)
	}
	return e
}

// adopt gives a term the rows of a file in which its column was measured. The term varies along the needed axes.
func (p *Problem) adopt(t *Term, d DataStatement, needed []int) error {
	values := d.Columns[t.Column]
	var rows []int
	for i, v := range values {
		if isMeasured(v) {
			rows = append(rows, i)
		}
	}
	t.Data.Measured = [][]float64{values}
	for i, axis := range p.Domain.Axes {
		column, ok := d.Columns[axis.Name]
		if ok && len(column) != len(values) || t.Sigma != nil && len(t.Sigma) != len(values) {
			return Invalid("the columns of %s must be equally long", d.file())
		}
		gap := slices.IndexFunc(rows, func(row int) bool { return !ok || !isMeasured(column[row]) })
		switch {
		case gap < 0:
		case !slices.Contains(needed, i):
			column, t.unmeasured = slices.Repeat([]float64{axis.Low}, len(values)), append(t.unmeasured, i)
		case ok:
			return Invalid("%s: %s is measured, but the coordinate %s has a gap; fill it, or delete the row", d.row(rows[gap]), t.Column, axis.Name)
		default:
			return Invalid("%s has no column for the coordinate %s; add one", d.file(), axis.Name)
		}
		t.Data.X = append(t.Data.X, column)
	}
	*t = t.Take(rows)
	for _, column := range slices.Concat(t.Data.X, t.Data.Measured) {
		if i := slices.IndexFunc(column, func(v float64) bool { return !expr.Finite(v) }); i >= 0 {
			return Invalid("%s: %v is not a measurement; mend or delete the row", d.row(rows[i]), column[i])
		}
	}
	if i := slices.IndexFunc(t.Sigma, func(v float64) bool { return !expr.Finite(v) || v <= 0 }); i >= 0 {
		found := strings.Replace(fmt.Sprint(t.Sigma[i]), "NaN", "missing", 1)
		return Invalid("%s: %s is measured, and its sigma is %s; a standard deviation must be above 0", d.row(rows[i]), t.Column, found)
	}
	t.Data = p.Domain.Coordinates(t.Data)
	if i := slices.Index(p.Domain.Contains(t.Data), false); i >= 0 {
		return Invalid("%s: the point %s is outside the domain; check its units and digits, delete the row, or widen [domain]", d.row(rows[i]), p.Domain.DescribeDigits(t.Data, i, -1))
	}
	return nil
}

// synthesise makes a data set's points and values from expressions.
func (r *reader) synthesise(d DataStatement, p *Problem, seed uint64) (terms []Term) {
	switch {
	case len(d.Values) == 0:
		r.refuse(d.key(), "give a file, or an expression for a field, as in { u = \"sin(x)\", points = 100 }")
	case d.Points < 1 || d.Points > MaxData || d.Points*len(p.Domain.Axes) > 16*MaxData:
		r.refuse(d.key()+".points", "give from 1 to %d points, not %d", min(MaxData, 16*MaxData/len(p.Domain.Axes)), d.Points)
	case d.Noise < 0 || !expr.Finite(d.Noise):
		r.refuse(d.key()+".noise", "the noise is a share of the values' standard deviation, such as 0.01, and cannot be %g", d.Noise)
	}
	if r.err != nil {
		return nil
	}
	// Each data set, and each field in it, has its own stream, whatever else the file holds and in whatever order.
	stream := func(name string) *rand.Rand {
		h := fnv.New64a()
		_, _ = h.Write([]byte(d.Name + "." + name))
		return rand.New(rand.NewPCG(seed, h.Sum64()))
	}
	points := p.Domain.Sample(d.Points, stream("").Uint64())
	for _, v := range d.Values {
		key := d.key() + "." + v.Name
		e, measured := r.expression(key, v.Text), r.measurable(key, v.Name)
		if !measured.Has(expr.OpField, expr.OpUnknown) {
			r.refuse(key, "%q is neither a field nor a definition that holds one; the fields are %s", v.Name, r.fieldNames())
		} else if !e.OfCoordinates() {
			r.refuse(key, "synthetic data must be an expression of the coordinates and constants, with no field or unknown")
		}
		if r.err != nil {
			return nil
		}
		r.note(under(key, p.checkRanges(&Term{Residuals: []*expr.Expr{e}})))
		values := expr.Evaluate(expr.Values{Points: points}, r.mapped(e))[0]
		if i := slices.IndexFunc(values, func(v float64) bool { return !expr.Finite(v) }); i >= 0 {
			r.refuse(key, "%q is %v at %s; it must be defined on the whole domain", v.Text, values[i], p.Domain.Describe(points, i))
		}
		if d.Noise > 0 {
			spread, random := d.Noise*stat.PopStdDev(values, nil), stream(v.Name)
			for i := range values {
				values[i] += spread * random.NormFloat64()
			}
		}
		t := d.term(v.Name, v.Text, measured)
		t.Data = expr.Points{X: points.X, Measured: [][]float64{values}}
		terms = append(terms, t)
	}
	return terms
}

// HasData says that the problem has measurements.
func (p *Problem) HasData() bool {
	return slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Kind == Data })
}

// Measures returns the expression that a data term measures.
func (t Term) Measures() *expr.Expr {
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpMeasured {
			return expr.Number(0)
		}
		return nil
	}, t.Residuals[0])[0]
}

// Take returns a data term with only these rows of its Data and Sigma.
func (t Term) Take(rows []int) Term {
	if t.Data = t.Data.Take(rows); t.Sigma != nil {
		t.Sigma = expr.Points{X: [][]float64{t.Sigma}}.Take(rows).X[0]
	}
	return t
}

// Within returns a data term with only the rows that lie in a domain. Its Data are the points that Sample gives.
func (t Term) Within(d *geometry.Domain) Term {
	t.Data.X = slices.Clone(t.Data.X)
	for _, axis := range t.unmeasured {
		t.Data.X[axis] = slices.Repeat([]float64{d.Axes[axis].Low}, t.Data.Len())
	}
	var rows []int
	for i, inside := range d.Contains(t.Data) {
		if inside {
			rows = append(rows, i)
		}
	}
	return t.Take(rows)
}
