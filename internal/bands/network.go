package bands

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// correct takes for a network's deviation the correction that a Gauss-Newton step would make.
func (e *Errors) correct() error {
	var sizes []models.Output
	for _, f := range e.problem.Fields {
		sizes = append(sizes, e.model.Output(f.Name))
	}
	c, err := estimate.New(e.host, discretise.NewSampler(e.problem), sizes, discretise.Seed(0, "bands")).Correct(e.model)
	if err != nil {
		return err
	}
	correction := func(points expr.Points, leaves []*expr.Expr) ([][]float64, error) {
		changes, err := e.evaluate(c.Ahead, points, leaves)
		if err != nil {
			return nil, err
		}
		behind, err := e.evaluate(c.Behind, points, leaves)
		for k := range behind {
			floats.Sub(changes[k], behind[k])
			floats.Scale(c.Factor, changes[k])
		}
		return changes, err
	}
	e.local = []deviation{correction}
	if !math.IsNaN(e.relative) {
		return nil
	}
	changes, err := correction(e.sample, discretise.FieldValues(e.problem))
	e.relative = 0
	for field, change := range changes {
		e.relative = max(e.relative, rootMeanSquare(e.problem.Existing(field, e.sample, change))/e.variations[field])
	}
	return err
}

// ripple returns the crest of a wave that has the estimated error's size, and is just so short that it would leave
// the residuals which the equations have.
func (e *Errors) ripple() (deviation, error) {
	wavenumber := 1.0
	for _, t := range e.problem.Terms {
		if t.Kind != pde.Equation || t.Integral {
			continue
		}
		// All in one evaluation, as each has a graph to compile.
		var es []*expr.Expr
		for _, r := range t.Residuals {
			es = append(es, r)
			for _, leaf := range expr.Leaves(expr.OpField, r) {
				es = append(es, expr.PartialBy(r, leaf))
			}
		}
		values, err := e.evaluate(e.model, e.sample.Keep(e.problem.Within(e.sample, t.Region())), es)
		if err != nil {
			return nil, err
		}
		for _, r := range t.Residuals {
			leaves := expr.Leaves(expr.OpField, r)
			left := func(wavenumber float64) (total float64) {
				for k, leaf := range leaves {
					total = math.Hypot(total, rootMeanSquare(values[1+k])*e.crest(leaf, wavenumber))
				}
				return total
			}
			for left(wavenumber) < rootMeanSquare(values[0]) && left(2*wavenumber) > left(wavenumber) && wavenumber < mostWavenumber {
				wavenumber *= 1.2
			}
			values = values[1+len(leaves):]
		}
	}
	return func(points expr.Points, leaves []*expr.Expr) (changes [][]float64, _ error) {
		for _, leaf := range leaves {
			changes = append(changes, slices.Repeat([]float64{e.crest(leaf, wavenumber)}, points.Len()))
		}
		return changes, nil
	}, nil
}

// crest returns a leaf's amplitude in a ripple that has so many radians in half of each axis.
func (e *Errors) crest(leaf *expr.Expr, wavenumber float64) (amplitude float64) {
	if leaf.Op != expr.OpField {
		return 0
	}
	for _, partial := range expr.Leaves(expr.OpField, e.problem.Partials(leaf)...) {
		term := e.smooth() * e.variations[leaf.Index]
		for _, axis := range partial.Derivative.Axes() {
			a := e.problem.Domain.Axes[axis]
			term *= 2 * wavenumber / (a.High - a.Low)
		}
		amplitude += term
	}
	return amplitude
}
