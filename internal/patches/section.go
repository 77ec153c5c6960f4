package patches

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// jobEntries is how many entries of tables one core takes at a time.
const jobEntries = 100_000

// Section is the rows of a Space on some patches, at lanes.Width instants at once. It is for one goroutine.
type Section struct {
	Runs []Run

	space   *Space
	system  *system
	bases   []*basis // By run; nil where the polynomials are orthonormal as they are.
	jobs    [][]*batch
	rows    [][]float64 // By cell: its element's part of the residual.
	entries int
	tables  sync.Map
}

// batch is some sites that have the same forms, with room for their values.
type batch struct {
	sites    []tabled
	leaves   []leaf
	values   [][]float64 // By leaf.
	given    [][]float64
	columns  *expr.Bound // What the fields do not change.
	timed    bool        // They depend on what is given.
	formulas *expr.Bound
}

// tabled is a site with its polynomials.
type tabled struct {
	*site
	cell, first int              // Its first point among the batch's.
	tables      []blas64.General // By leaf: on the box [-1, 1]ⁿ, by term and point.
	factors     []float64        // By leaf: what takes that to the cell's frame.
	columns     []int            // By leaf: the first of its coefficients.
}

// Section returns that on some patches.
func (s *Space) Section(list []models.Patch) (*Section, error) {
	p := *s.Header
	p.List = list
	y, err := s.solver.newSystem(&p)
	if err != nil {
		return nil, err
	}
	sec := &Section{space: s, system: y}
	sec.addRuns()
	firsts, entries := []int{0}, 0
	for i, c := range y.cells {
		sec.rows = append(sec.rows, lanes.Make(len(y.pattern.Elements[i].Rows)))
		for _, site := range c.sites {
			for _, p := range site.parts {
				for _, l := range p.leaves {
					entries += len(c.terms[l.field]) * len(site.roots)
				}
			}
		}
		if entries > jobEntries || i == len(y.cells)-1 {
			firsts, sec.entries, entries = append(firsts, i+1), sec.entries+entries, 0
		}
	}
	sec.jobs = make([][]*batch, len(firsts)-1)
	xla.Parallel(len(sec.jobs), func(j int) { sec.jobs[j] = sec.batches(firsts[j], firsts[j+1]) })
	return sec, nil
}

// Columns returns the number of coefficients.
func (s *Section) Columns() int { return s.system.pattern.Columns }

// Cost returns that of a linearisation.
func (s *Section) Cost() Cost {
	const perCell, perEntry = 1.5e6, 50
	return s.system.costWith(perCell, perEntry)
}

// batches groups the sites of some cells.
func (s *Section) batches(from, to int) (batches []*batch) {
	byForm := map[string]*batch{}
	for i := from; i < to; i++ {
		for _, site := range s.system.cells[i].sites {
			if len(site.parts) == 0 || len(site.roots) == 0 {
				continue
			}
			first := keyOf(site.parts)
			if byForm[first] == nil {
				byForm[first] = &batch{}
				batches = append(batches, byForm[first])
			}
			byForm[first].sites = append(byForm[first].sites, tabled{site: site, cell: i})
		}
	}
	for _, b := range batches {
		s.bind(b)
		for k := range b.sites {
			s.tabulate(&b.sites[k], b.leaves)
		}
	}
	return batches
}

// keyOf is equal for parts with the same residuals.
func keyOf(parts []part) string {
	var key []byte
	for _, p := range parts {
		id := p.residual.ID()
		key = append(key, id[:]...)
	}
	return string(key)
}

// compiled is the residuals of some forms, parted into what the fields change and what they do not.
type compiled struct {
	columns, formulas *expr.Program
	given             int
}

func (s *Space) compile(parts []part) *compiled {
	if c, known := s.programs.Load(keyOf(parts)); known {
		return c.(*compiled)
	}
	var residuals []*expr.Expr
	for _, p := range parts {
		residuals = append(residuals, p.residual)
	}
	formulas, columns := expr.Split(residuals...)
	c := &compiled{columns: expr.Compile(columns...), formulas: expr.Compile(formulas...)}
	for _, e := range expr.Leaves(expr.OpMeasured, columns...) {
		c.given = max(c.given, e.Index+1)
	}
	s.programs.Store(keyOf(parts), c)
	return c
}

// bind gives a batch its programs, on each of its points lanes.Width times.
func (s *Section) bind(b *batch) {
	var sets []expr.Points
	n := 0
	for k := range b.sites {
		sets, b.sites[k].first, n = append(sets, b.sites[k].points), n, n+len(b.sites[k].roots)
	}
	c, joined, points := s.space.compile(b.sites[0].parts), expr.Join(sets...), expr.Points{}
	for axis := range joined.X {
		if points.X = append(points.X, lanes.Repeat(joined.X[axis])); joined.Normal != nil {
			points.Normal = append(points.Normal, lanes.Repeat(joined.Normal[axis]))
		}
	}
	b.given, b.timed = expr.Zeros(c.given, points.Len()), c.given > 0
	points.Measured = b.given
	if b.columns = c.columns.Bind(expr.Values{Points: points}); !b.timed {
		b.columns.Run()
	}
	b.formulas = c.formulas.Bind(expr.Values{Points: points, Columns: b.columns.Out, Field: func(field int, d expr.Derivative) []float64 {
		b.leaves, b.values = append(b.leaves, leafOf(s.system.problem, field, d)), append(b.values, lanes.Make(n))
		return b.values[len(b.values)-1]
	}})
}

// tabulate finds a site's tables. Most sites lie alike in their boxes, and share them, so that they stay in the cache.
func (s *Section) tabulate(t *tabled, leaves []leaf) {
	const grain = 0x1p42 // Points are moved by less than its inverse, to hide their rounding.
	type key struct {
		points          string
		degrees, orders legendre.Index
	}
	var c *cell
	var all *legendre.Table
	var name string
	for _, l := range leaves {
		if from, at := t.source(&s.system.cells[t.cell], l.field); from != c {
			points, bits := expr.Points{X: expr.Zeros(len(from.Frame), len(t.roots))}, []byte{}
			for axis, span := range from.Frame {
				for i, x := range at.X[axis] {
					points.X[axis][i] = math.Round((2*(x-span.Low)/span.Width()-1)*grain) / grain
					bits = binary.LittleEndian.AppendUint64(bits, math.Float64bits(points.X[axis][i]))
				}
			}
			c, all, name = from, legendre.NewTable(slices.Repeat(expr.Box{{Low: -1, High: 1}}, len(from.Frame)), from.Degrees, points), string(bits)
		}
		k := key{name, s.system.patches.DegreesOf(c.Patch, l.field), l.orders}
		table := once(&s.tables, k, func() blas64.General { return tabulated(all, c.terms[l.field], l.orders, len(t.roots)) })
		factor := 1.0
		for _, axis := range l.orders.Axes() {
			factor *= 2 / c.Frame[axis].Width()
		}
		t.tables, t.factors, t.columns = append(t.tables, table), append(t.factors, factor), append(t.columns, c.first[l.field])
	}
}

// tabulated returns a derivative of some terms, by term and point.
func tabulated(table *legendre.Table, terms []legendre.Index, orders legendre.Index, points int) blas64.General {
	a := frontal.NewGeneral(len(terms), points)
	table.Add(func(term int) []float64 { return frontal.Row(a, term) }, terms, orders, nil)
	return a
}

// each visits the batches, on all cores if there are enough.
func (s *Section) each(visit func(*batch)) {
	xla.Parallel(len(s.jobs), func(j int) {
		for _, b := range s.jobs[j] {
			visit(b)
		}
	})
}

// Give sets Instant.Given for each of the instants.
func (s *Section) Give(given []float64) {
	s.each(func(b *batch) {
		for k, column := range b.given {
			for i := range len(column) / lanes.Width {
				*lanes.At(column, i) = *lanes.At(given, k)
			}
		}
		if b.timed {
			b.columns.Run()
		}
	})
}

// Residual returns the rows, with no weights, for the coefficients of the fields and of their rates of change.
func (s *Section) Residual(r []float64, values [][]float64) []float64 {
	y := s.system
	for _, rows := range s.rows {
		clear(rows)
	}
	s.each(func(b *batch) {
		for k, l := range b.leaves {
			clear(b.values[k])
			for i := range b.sites {
				t := &b.sites[i]
				lanes.AddTransposed(b.values[k][t.first*lanes.Width:], t.factors[k], t.tables[k], values[l.rate][t.columns[k]*lanes.Width:])
			}
		}
		for k, all := range b.formulas.Run() {
			for i := range b.sites {
				t := &b.sites[i]
				t.addRows(s.rows[t.cell][t.parts[k].offset*lanes.Width:], lanes.Part(all, t.first, t.first+len(t.roots)))
			}
		}
	})
	r = append(r[:0], lanes.Make(y.pattern.Rows)...)
	for i, e := range y.pattern.Elements {
		lanes.AddAt(r, e.Rows, s.rows[i])
	}
	return r
}

// addRows adds the rows of a form that has these values, which it overwrites.
func (s *site) addRows(rows, values []float64) {
	if lanes.Scale(values, s.roots); s.pointwise {
		dense.AddScaled(rows[:len(values)], s.sign, values)
		rows = rows[len(values):]
	}
	lanes.AddProduct(rows, s.sign, s.tests, values)
}
