package patches

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/dense"
	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/lsq/frontal"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Run is the coefficients of one field on one patch.
type Run struct {
	From, To     int
	Patch, Field int
	Terms        []legendre.Index
	// Root is that of the box's share of where the field exists, and Fill that of the patch's share of the box.
	Root, Fill float64
}

// Of returns the run's part of some lanes.
func (r *Run) Of(x []float64) []float64 { return lanes.Part(x, r.From, r.To) }

// basis relates the polynomials of a cut cell to ones that are orthonormal on it. Each of those has the place of the
// term that it adds to the terms of lower degree.
type basis struct {
	tests   blas64.General // Their values at the cell's points, times the roots of the weights.
	measure blas64.General // Their coefficients, from those of the polynomials,
	inverse blas64.General // and back.
}

func (s *Section) addRuns() {
	for i, c := range s.system.cells {
		for field, terms := range c.terms {
			s.Runs = append(s.Runs, Run{c.first[field], c.first[field+1], i, field, terms, math.Sqrt(c.shares[field]), 1})
		}
	}
	s.bases = make([]*basis, len(s.Runs))
	xla.Parallel(len(s.Runs), func(k int) {
		run := &s.Runs[k]
		if c := &s.system.cells[run.Patch]; !c.Whole {
			key := fmt.Sprint(c.Box, c.Sides, c.Degrees, s.system.patches.DegreesOf(c.Patch, run.Field))
			b, known := s.space.bases.Load(key)
			if !known {
				b, _ = s.space.bases.LoadOrStore(key, newBasis(c, run.Terms))
			}
			s.bases[k] = b.(*basis)
			run.Fill = s.bases[k].measure.Data[0]
		}
	})
}

// newBasis is Gram and Schmidt's process. Each polynomial but the constant has a little of its own beside its values,
// so that one that vanishes on the cell stays bounded.
func newBasis(c *cell, terms []legendre.Index) *basis {
	const own = 1e-9
	n, m := len(c.roots), len(terms)
	values := frontal.NewGeneral(m, n)
	legendre.NewTable(c.Frame, c.Degrees, c.Inside).Add(func(term int) []float64 { return frontal.Row(values, term) }, terms, legendre.Index{}, c.roots)
	order, all := appendRange(nil, 0, m), frontal.NewGeneral(m, n+m)
	slices.SortStableFunc(order, func(a, b int) int { return terms[a].Sum() - terms[b].Sum() })
	b := &basis{tests: within(all, 0, m, 0, n), measure: frontal.NewGeneral(m, m), inverse: frontal.NewGeneral(m, m)}
	var done [][]float64
	for k, term := range order {
		v := frontal.Row(all, term)
		copy(v, frontal.Row(values, term))
		v[n+term] = own
		orthonormalise(v, done)
		done = append(done, v)
		for _, other := range order[:k+1] {
			frontal.Row(b.inverse, other)[term] = v[n+other] / own
		}
		for other := min(k, 1); other < m; other++ {
			frontal.Row(b.measure, term)[other] = floats.Dot(v[:n], frontal.Row(values, other))
		}
	}
	return b
}

// Orthonormal returns the coefficients of some fields in polynomials that are orthonormal on each patch. It may return x.
func (s *Section) Orthonormal(x []float64) []float64 {
	if !slices.ContainsFunc(s.bases, func(b *basis) bool { return b != nil }) {
		return x
	}
	a := slices.Clone(x)
	for k, b := range s.bases {
		if run := &s.Runs[k]; b != nil {
			clear(run.Of(a))
			lanes.AddProduct(run.Of(a), 1, b.measure, run.Of(x))
		}
	}
	return a
}

// Fit returns the coefficients that best fit some fields, which it asks for at the points of the patches that are wanted.
func (s *Section) Fit(wanted func(patch int) bool, values func(patch int, points expr.Points) (byField [][]float64)) []float64 {
	x, fields := lanes.Make(s.Columns()), len(s.system.problem.Fields)
	xla.Parallel(len(s.system.cells), func(i int) {
		if !wanted(i) {
			return
		}
		c := &s.system.cells[i]
		table := legendre.NewTable(c.Frame, c.Degrees, c.Inside)
		for field, v := range values(i, c.Inside) {
			run, b := &s.Runs[i*fields+field], s.bases[i*fields+field]
			if !c.has[field] {
				continue
			}
			level := *lanes.At(v, 0) // Taken out, so that its rounding does not reach the other coefficients.
			dense.AddScaled(v, -1, slices.Repeat(level[:], len(c.roots)))
			if lanes.Scale(v, c.roots); b == nil {
				lanes.Scale(v, c.roots)
				lanes.AddProduct(run.Of(x), 1, tabulated(table, run.Terms, legendre.Index{}, len(c.roots)), v)
			} else {
				a := lanes.Make(len(run.Terms))
				lanes.AddProduct(a, 1, b.tests, v)
				lanes.AddProduct(run.Of(x), 1, b.inverse, a)
			}
			floats.Add(run.Of(x)[:lanes.Width], level[:])
		}
	})
	return x
}

// Transfer returns the coefficients that best fit some fields on another section.
func (s *Section) Transfer(from *Section, x []float64) []float64 {
	if from == s {
		return x
	}
	old, fields := from.system, len(s.system.problem.Fields)
	same, tree := make([]int, len(s.system.cells)), old.patches.Tree()
	var fresh []expr.Points
	for i, c := range s.system.cells {
		same[i] = -1
		tree.Meeting(c.Box, func(j int) {
			if slices.Equal(old.cells[j].Box, c.Box) && slices.Equal(old.cells[j].Sides, c.Sides) {
				same[i] = j
			}
		})
		if same[i] < 0 {
			fresh = append(fresh, c.Inside)
		}
	}
	owners := old.owners(fresh)
	first := make([]int, len(same)+1)
	for i, j := range same {
		if first[i+1] = first[i]; j < 0 {
			first[i+1] += s.system.cells[i].Inside.Len()
		}
	}
	y := s.Fit(func(i int) bool { return same[i] < 0 }, func(i int, points expr.Points) [][]float64 {
		return from.evaluate(x, points, owners[first[i]:first[i+1]])
	})
	for k := range s.Runs {
		if run := &s.Runs[k]; same[run.Patch] >= 0 {
			j := same[run.Patch]*fields + run.Field
			regrade(run, run.Of(y), &from.Runs[j], from.Runs[j].Of(x), from.bases[j])
		}
	}
	return y
}

// Points returns those at which the equations hold, cell after cell.
func (s *Section) Points() expr.Points {
	var sets []expr.Points
	for _, c := range s.system.cells {
		sets = append(sets, c.Collocation)
	}
	return expr.Join(sets...)
}

// Values returns each field there.
func (s *Section) Values(x []float64) [][]float64 {
	values := make([][]float64, len(s.system.problem.Fields))
	for i, c := range s.system.cells {
		for field, own := range s.evaluate(x, c.Collocation, slices.Repeat([]int{i}, c.Collocation.Len())) {
			values[field] = append(values[field], own...)
		}
	}
	return values
}

// owners returns the cell of each point of the sets in turn.
func (y *system) owners(sets []expr.Points) []int {
	if sets == nil {
		return nil
	}
	points := expr.Join(sets...)
	owners := make([]int, points.Len())
	for cell, indices := range y.patches.Locate(points) {
		for _, i := range indices {
			owners[i] = cell
		}
	}
	return owners
}

// evaluate returns, by field, its values at some points of these cells.
func (s *Section) evaluate(x []float64, points expr.Points, owners []int) [][]float64 {
	values := expr.Zeros(len(s.system.problem.Fields), points.Len()*lanes.Width)
	for _, owner := range slices.Compact(slices.Sorted(slices.Values(owners))) {
		var indices []int
		for i := range owners {
			if owners[i] == owner {
				indices = append(indices, i)
			}
		}
		c := &s.system.cells[owner]
		table := legendre.NewTable(c.Frame, c.Degrees, points.Take(indices))
		for field, terms := range c.terms {
			own := lanes.Make(len(indices))
			lanes.AddTransposed(own, 1, tabulated(table, terms, legendre.Index{}, len(indices)), x[c.first[field]*lanes.Width:])
			lanes.AddAt(values[field], indices, own)
		}
	}
	return values
}

// regrade sets a run to the best fit of another on the same patch.
func regrade(to *Run, y []float64, from *Run, x []float64, b *basis) {
	if b != nil && len(to.Terms) < len(from.Terms) {
		a, degree := make([]float64, len(x)), to.Terms[len(to.Terms)-1].Sum()
		lanes.AddProduct(a, 1, b.measure, x)
		for k, term := range from.Terms {
			if term.Sum() > degree {
				clear(lanes.At(a, k)[:])
			}
		}
		x = make([]float64, len(x))
		lanes.AddProduct(x, 1, b.inverse, a)
	}
	for i, j := 0, 0; i < len(to.Terms) && j < len(from.Terms); { // Both are in lexicographic order.
		switch order := slices.Compare(to.Terms[i][:], from.Terms[j][:]); {
		case order == 0:
			*lanes.At(y, i) = *lanes.At(x, j)
			i, j = i+1, j+1
		case order < 0:
			i++
		default:
			j++
		}
	}
}
