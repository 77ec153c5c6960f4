package patches

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// gradient returns a functional's derivative by the columns.
func (y *system) gradient(f outputs.Functional) []float64 {
	g := make([]float64, y.pattern.Columns)
	for _, t := range f {
		found := map[int][][]int{} // By field.
		for k, leaf := range t.Leaves {
			if leaf.Op == expr.OpUnknown {
				g[y.firstUnknown()+leaf.Index] += floats.Sum(t.Slopes[k])
				continue
			}
			if found[leaf.Index] == nil {
				found[leaf.Index] = y.patches.Locate(t.Points, leaf.Index)
			}
			xla.Parallel(len(y.cells), func(i int) {
				if c, own := &y.cells[i], found[leaf.Index][i]; len(own) > 0 {
					table, slopes := legendre.NewTable(c.Frame, c.Degrees, t.Points.Take(own)), expr.Points{X: t.Slopes[k : k+1]}.Take(own).X[0]
					floats.Add(c.of(g, leaf.Index), table.MomentsOf(c.terms[leaf.Index], legendre.Orders(leaf.Derivative), slopes))
				}
			})
		}
	}
	return g
}

// measureOutputs finds the outputs of the richer model, with curves of so many points a side. It returns, by output and
// patch, how much of the output's relative error arises there. If there are more than most, it passes over those that the
// step changes least.
//
// With an output's gradient g and its dual solution z = (JᵀJ)⁻¹g, the step δ changes it by g·δ = Jz·Jδ. That sum over the
// rows lays the change on the patches, and each leaves its own remainder of its part.
func (a *Assessment) measureOutputs(side, most int) (shares [][]float64, err error) {
	l := a.rich
	if a.step == nil || len(l.problem.Outputs) == 0 {
		return nil, nil
	}
	mended := l.factor.Push(a.step)
	pulled := l.factor.Pull(mended)
	shares = expr.Zeros(len(l.problem.Outputs), len(l.cells))
	passed := make([]bool, len(shares))
	errorOf := func(output int, f outputs.Functional) (e outputs.Error, _ error) {
		if f == nil {
			return e, nil
		}
		g := l.gradient(f)
		if passed[output] {
			return outputs.Error{Numerical: math.Abs(floats.Dot(g, a.step))}, nil
		}
		z := l.factor.Solve(l.attached(g))
		dual, parts, left := l.factor.Push(z), make([]float64, len(l.cells)), make([]float64, len(l.cells))
		for i := range l.cells {
			c := &l.cells[i]
			parts[i] = math.Abs(floats.Dot(z[c.first[0]:][:c.size()], pulled[c.first[0]:][:c.size()]))
			// Where a patch is cut, or the coefficients differ widely, large parts may only cancel their neighbours'.
			bound := l.residualOf(c, mended) * l.residualOf(c, dual)
			parts[i] = min(max(parts[i], leastAlignment*bound), bound)
			left[i] = parts[i] * max(a.Indicators[i].remainder(), a.Indicators[i].Corner)
		}
		change := math.Abs(floats.Dot(g, a.step))
		if total := length(parts); total > 0 {
			e.Numerical = outputMargin * length(left) / total * max(change, total)
		}
		if a.apart != nil {
			e.Numerical += math.Abs(floats.Dot(g, a.apart))
		}
		floats.Scale(e.Numerical/max(length(left), math.SmallestNonzeroFloat64), left)
		for i, part := range left {
			shares[output][i] = max(shares[output][i], part)
		}
		worst := l.cells[floats.MaxIdx(left)].Box
		e.Where, e.Stuck = l.problem.Domain.Locate(worst.Centre(), appendRange(nil, 0, len(worst))), l.smallest(worst)
		e.Share = a.floor
		if a.Fit != nil {
			a.Fit.addTo(&e, g)
		}
		return e, nil
	}
	solution := l.outputs.On(a.Richer)
	if len(passed) > most {
		passed = slices.Repeat([]bool{true}, len(passed))
		changes, err := solution.Outputs(side, l.norm.sizes, errorOf)
		if err != nil {
			return nil, err
		}
		order := appendRange(nil, 0, len(passed))
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(changes[j].Relative, changes[i].Relative) })
		for _, output := range order[:most] {
			passed[output] = false
		}
	}
	a.Outputs, err = solution.Outputs(side, l.norm.sizes, errorOf)
	for k, o := range a.Outputs {
		if floats.Scale(min(1/o.Size, o.Relative/length(shares[k])), shares[k]); o.Stuck || !expr.Finite(floats.Sum(shares[k])) {
			clear(shares[k])
		}
	}
	return shares, err
}

// smallest says that a box is about as narrow as any may be.
func (s *Solver) smallest(b expr.Box) bool {
	return slices.ContainsFunc(appendRange(nil, 0, len(b)), func(axis int) bool { return b[axis].Width() < 4*s.geometry.LeastWidth(axis) })
}

// Aim measures the outputs, and has the indicators count each one's error beside the fields', times a weight.
func (a *Assessment) Aim(weight float64) error {
	const curvePoints, mostAimed = 5, 8
	shares, err := a.measureOutputs(min(curvePoints, outputs.Side(a.rich.problem)), mostAimed)
	if shares == nil || err != nil {
		return err
	}
	total := 0.0
	for _, in := range a.Indicators {
		total = math.Hypot(total, in.Error)
	}
	for _, share := range shares {
		own := weight * length(share)
		a.OutputError = max(a.OutputError, min(own, mostAimedLead*a.Score()))
		floats.Scale(weight*min(1, mostLead*a.Score()/max(own, math.SmallestNonzeroFloat64)), share)
	}
	for i := range a.Indicators {
		in := &a.Indicators[i]
		in.Error *= a.Score() / max(total, math.SmallestNonzeroFloat64)
		for _, share := range shares {
			in.Error = max(in.Error, share[i])
		}
	}
	return nil
}
