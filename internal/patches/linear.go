package patches

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/pde/expr"
)

// linear is a system linearised about some columns x, with the weights that hold there.
type linear struct {
	*system
	x        []float64
	load     float64
	slopes   [][][][][]float64 // By cell, site, part, the form's slope and point.
	weights  []float64         // By block.
	contrast []float64         // By block, a further weight of its mean; nil at an instant.
	local    [][]float64       // By cell and field: the size that the weights assume.
	norm     *norm

	weighable bool // The slopes are finite.

	wanted, relative float64 // A part of a correction does not matter below this length, or this share of it.
	r                []float64
	factor           *frontal.Factor

	// Only a fit has these.
	deviation float64     // The standard deviation of a soft row.
	offset    []float64   // It is added to the rows, if it is not nil.
	detached  [][]float64 // The unknowns' columns, which the factor lacks.
}

// at returns the values of a cell's fields at one of its sites, for one goroutine.
func (y *system) at(c *cell, s *site, x []float64) expr.Values {
	table, known := legendre.NewTable(c.Frame, c.Degrees, s.points), map[leaf][]float64{}
	at := expr.Values{Points: s.points, Unknowns: x[y.firstUnknown():], Field: func(field int, d expr.Derivative) []float64 {
		l, of := leafOf(y.problem, field, d), x
		if l.rate > 0 {
			of = y.instant.Values[l.rate]
		}
		if known[l] == nil {
			from, points := s.source(c, l.field)
			own := table
			if from != c {
				own = legendre.NewTable(from.Frame, from.Degrees, points)
			}
			known[l] = own.Evaluate(from.terms[l.field], from.of(of, l.field), l.orders)
		}
		return known[l]
	}}
	if y.instant != nil {
		at.Points.Measured = y.instant.Measured(s.points.Len())
	} else if at.Points.Measured == nil {
		at.Points.Measured = (&Instant{Given: c.gapFactors}).Measured(s.points.Len())
	}
	return at
}

// slopesOf returns a form's. At an instant, a field moves its rate of change by Shift times as much.
func (y *system) slopesOf(f *form, at expr.Values) [][]float64 {
	slopes := f.slopes.Run(at)
	for k, leaf := range f.leaves {
		if leaf.rate > 0 {
			floats.Scale(y.instant.Shift, slopes[k])
		}
	}
	return slopes
}

// byPart returns, by cell, site and part, something of the part's form and the fields x at the site.
func byPart[T any](y *system, x []float64, measure func(*form, expr.Values) T) [][][]T {
	all := make([][][]T, len(y.cells))
	y.pattern.Each(func(i int) {
		c := &y.cells[i]
		all[i] = make([][]T, len(c.sites))
		for j, s := range c.sites {
			at := y.at(c, s, x)
			for _, p := range s.parts {
				all[i][j] = append(all[i][j], measure(p.form, at))
			}
		}
	})
	return all
}

// misses returns, by cell, site and part, the form's value at each point, less what the load leaves of the first guess's.
func (l *linear) misses(x []float64) [][][][]float64 {
	return byPart(l.system, x, func(f *form, at expr.Values) []float64 {
		values := f.value.Run(at)[0]
		if l.load < 1 && f.guessed != nil {
			floats.AddScaled(values, l.load-1, f.guessed.Run(at)[0])
		}
		return values
	})
}

// linearise finds the slopes, the weights and the residuals at x.
func (y *system) linearise(x []float64, load float64) *linear {
	l := &linear{system: y, x: x, load: load, relative: conjugateTolerance}
	if y.obstacles != nil {
		y.balanceGaps(x)
	}
	l.slopes = byPart(y, x, y.slopesOf)
	l.norm = l.newNorm()
	l.weigh()
	if l.fitting != nil {
		l.weighFit()
	}
	l.contrast = l.contrasts()
	l.norm.discount(x, l.local)
	l.r = l.residual(x)
	return l
}

// finite says that the residuals and their slopes are.
func (l *linear) finite() bool {
	return expr.Finite(floats.Sum(l.r)) && l.weighable
}

// residual returns the weighted rows at any x.
func (l *linear) residual(x []float64) []float64 {
	r := make([]float64, l.pattern.Rows)
	copy(r, l.offset)
	for i, bySite := range l.misses(x) {
		for j, s := range l.cells[i].sites {
			for k, p := range s.parts {
				values, rows, weight := bySite[j][k], l.rowsOf(r, p), s.sign*l.weights[p.block]
				if floats.Mul(values, s.roots); s.pointwise {
					floats.AddScaled(rows[:len(values)], weight, values)
					rows = rows[len(values):]
				}
				tests := l.tests(s, p)
				for t := range rows {
					rows[t] += weight * dense.Dot(frontal.Row(tests, t), values)
				}
			}
		}
	}
	return r
}

func (y *system) rowsOf(r []float64, p part) []float64 {
	return r[y.blocks[p.block].first:][:y.blocks[p.block].count]
}

// within returns so many rows and columns of a matrix, from these on.
func within(a blas64.General, row, rows, col, cols int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: a.Stride, Data: a.Data[min(row*a.Stride+col, len(a.Data)):]}
}

// factorise forms the Jacobian, with no column for the unknowns that are held, and factors it.
func (l *linear) factorise(held []bool) {
	l.factor = l.plan.Factor(l.backend, l.jacobian(l.slopes, held), nil)
}

// jacobian returns the weighted matrix of some slopes.
func (l *linear) jacobian(slopes [][][][][]float64, held []bool) *frontal.Matrix {
	jacobian := l.pattern
	jacobian.Elements = slices.Clone(l.pattern.Elements)
	l.pattern.Each(func(i int) {
		c, e := &l.cells[i], &jacobian.Elements[i]
		e.Transposed = frontal.NewGeneral(len(e.Columns), len(e.Rows))
		for j, s := range c.sites {
			table := legendre.NewTable(c.Frame, c.Degrees, s.points)
			for k, p := range s.parts {
				l.addPart(e.Transposed, c, s, p, table, slopes[i][j][k])
			}
		}
		for k := range held {
			if held[k] {
				clear(frontal.Row(e.Transposed, c.size()+k))
			}
		}
	})
	if l.fitting != nil {
		l.detach(&jacobian)
	}
	return &jacobian
}

// addPart adds a part's derivatives to the transpose of its cell's element, one field or unknown at a time.
func (l *linear) addPart(transposed blas64.General, c *cell, s *site, p part, table *legendre.Table, slopes [][]float64) {
	n := len(s.roots)
	scaled := func(slope []float64) []float64 {
		factor := floats.MulTo(make([]float64, n), slope, s.roots)
		floats.Scale(s.sign*l.weights[p.block], factor)
		return factor
	}
	add := func(first, count int, fill func(atPoints blas64.General)) {
		atPoints, tested := within(transposed, first, count, p.offset, n), p.offset+n
		if !s.pointwise {
			atPoints, tested = frontal.NewGeneral(count, n), p.offset
		}
		fill(atPoints)
		l.backend.Gemm(blas.NoTrans, blas.Trans, 1, atPoints, l.tests(s, p), within(transposed, first, count, tested, s.tests.Rows))
	}
	for field, terms := range c.terms {
		if !c.has[field] || !slices.ContainsFunc(p.leaves, func(f leaf) bool { return f.field == field }) {
			continue
		}
		add(c.first[field]-c.first[0], len(terms), func(atPoints blas64.General) {
			for k, f := range p.leaves {
				if f.field == field && slices.ContainsFunc(slopes[k], func(v float64) bool { return v != 0 }) {
					table.Add(func(term int) []float64 { return frontal.Row(atPoints, term) }, terms, f.orders, scaled(slopes[k]))
				}
			}
		})
	}
	for k, unknown := range p.unknowns {
		add(c.size()+unknown, 1, func(atPoints blas64.General) { copy(frontal.Row(atPoints, 0), scaled(slopes[len(p.leaves)+k])) })
	}
}

// correction returns the change of x that would best cancel these residuals.
func (l *linear) correction(r []float64) []float64 {
	return l.factor.Step(r, frontal.Tolerance{Norm: l.norm.of, Absolute: l.wanted, Relative: l.relative, Steps: maxConjugateSteps})
}

// gaussNewton factors the Jacobian and returns the step. An unknown that it would take beyond its bound stays there.
func (l *linear) gaussNewton() []float64 {
	held := make([]bool, len(l.problem.Unknowns))
	for {
		l.factorise(held)
		step, again := l.correction(l.r), false
		for k, u := range l.problem.Unknowns {
			if at := l.firstUnknown() + k; l.x[at] == u.Min && step[at] < 0 || l.x[at] == u.Max && step[at] > 0 {
				held[k], again = true, true
			}
		}
		if !again {
			return step
		}
	}
}
