package stages

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/sampleuv"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// resample adds points where the residual is large, to each term that fits its own points much better than others.
// A term whose count is given keeps it, and gives up its oldest points, if the stage asks for resampling at all.
func (t *trainer) resample(held []float64) bool {
	trained, total := t.residuals(), floats.Dot(held, held)
	_, _, every := t.intervals()
	var terms []int
	for i, term := range t.problem.Terms {
		_, given := t.stage.Points[term.Name]
		if t.problem.Fixed(i) || t.Round.Points[i].Len() == 0 || given && !t.stage.Resample {
			continue
		}
		outside, inside := floats.Sum(discretise.Squares(t.heldOut.Of(held, i))), floats.Sum(discretise.Squares(t.loss.Of(trained, i)))
		asked := t.stage.Resample && term.Kind == pde.Equation && t.Step-t.Round.Began >= every
		overfitted := outside > 2*inside && outside > 0.1*total
		if asked || overfitted && t.settings().Method == optim.LM {
			terms = append(terms, i)
		}
	}
	if terms == nil || t.Step == t.Round.Began {
		return false
	}
	seed := discretise.Seed(t.stage.Seed, "resample", t.Round.Number)
	pool := t.problem.Draw(seed, func(i int) int { return 2 * t.heldOutCount(i) })
	loss := t.lossAt(pool)
	defer loss.Free()
	r := loss.Residuals(t.Optim.Theta)
	t.Round.Points = slices.Clone(t.Round.Points)
	for _, i := range terms {
		term, points := &t.problem.Terms[i], t.Round.Points[i]
		first := t.stage.count(t.problem.Problem, term)
		most := first * min(max(len(t.Optim.Theta)/512, 4), 8)
		if _, given := t.stage.Points[term.Name]; given {
			most = first
		} else if t.waving() { // They begin with more than that, and end soon.
			most = 2 * points.Len()
		} else if len(t.Optim.Theta) > estimate.MaxParameters { // Then the points set the cost of a step.
			most = 2 * first
		}
		points = pde.Join(points, worst(pool[i], discretise.Squares(loss.Of(r, i)), max(first/8, 1), seed))
		// The first half of the even points stays, so that no region is left bare.
		if extra := points.Len() - most; extra > 0 {
			points = pde.Join(points.Slice(0, first/2), points.Slice(first/2+extra, points.Len()))
		}
		t.Round.Points[i] = points
	}
	t.nextRound()
	return true
}

// worst draws n of the points without replacement, each with odds in proportion to its squared residual.
func worst(points pde.Points, squares []float64, n int, seed uint64) pde.Points {
	odds := slices.Clone(squares)
	for i, v := range odds {
		if !finite(v) {
			odds[i] = 0
		}
	}
	urn := sampleuv.NewWeighted(odds, rand.NewPCG(seed, 0))
	var chosen []int
	for range n {
		if i, ok := urn.Take(); ok {
			chosen = append(chosen, i)
		}
	}
	return points.Take(chosen)
}
