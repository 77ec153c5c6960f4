package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Witness is an independent solution of a network's problem, by patches.
type Witness struct {
	Measurements // Its own.
	// Apart is how far the network's worst field is from it, in the unit of an error, and Where that is most.
	Apart float64
	Where string
}

// Sound says that the witness has solved the whole problem.
func (w Witness) Sound() bool { return w.Ended == "" && w.Score() < soundWitness }

// Noisy says that the witness has fitted the data well enough to tell their noise, and what that leaves open.
func (w Witness) Noisy() bool {
	return w.Findings != nil && w.Sound() && !w.Undetermined() && !(w.Noise < witnessDoubt*w.Error)
}

// WitnessTolerance returns the error that a witness need not go below.
func WitnessTolerance(accept float64) float64 { return witnessShare * min(accept, mostWitnessed) }

// Compare sets Apart and Where, over as much of the domain as the witness has reached.
func (w *Witness) Compare(p *pde.Problem, sizes []models.Output, network, witness func(expr.Points) ([][]float64, error)) error {
	points := p.SampleFields(witnessPoints, 0)
	truth, err := witness(points)
	if err != nil {
		return err
	}
	reached := make([]bool, points.Len())
	for i := range reached {
		reached[i] = slices.ContainsFunc(truth, func(values []float64) bool { return expr.Finite(values[i]) })
	}
	if points = points.Keep(reached); points.Len() == 0 {
		return nil
	}
	found, err := network(points)
	if err != nil {
		return err
	}
	reach, variations := 0.0, make([]float64, len(sizes))
	for field, size := range sizes {
		truth[field] = p.Existing(field, points, expr.Points{X: truth[field : field+1]}.Keep(reached).X[0])
		mean, deviation := stat.PopMeanStdDev(truth[field], nil)
		variations[field], reach = deviation, max(reach, math.Hypot(mean-size.Shift, deviation)/size.Scale)
	}
	if reach < flatWitness { // Nothing varies, and only the natural size is left.
		reach = 1
	}
	for field, size := range sizes {
		apart, own := p.Existing(field, points, found[field]), points.Keep(p.Within(points, p.Fields[field].Region))
		floats.Sub(apart, truth[field])
		share := floats.Norm(apart, 2) / math.Sqrt(float64(len(apart))) / max(variations[field], MinVariation*min(reach, 1)*size.Scale)
		if share > w.Apart {
			farthest := max(slices.Max(apart), -slices.Min(apart))
			w.Apart = share
			w.Where = p.Fields[field].Name + " is furthest off near " + p.Domain.Describe(own, slices.IndexFunc(apart, func(v float64) bool { return math.Abs(v) == farthest }))
		}
	}
	return nil
}

// Witnessed returns a network's measurements with what a witness adds to them, or corrects.
func (m Measurements) Witnessed(w Witness) Measurements {
	switch {
	case !expr.Finite(m.Residual) || !expr.Finite(w.Residual):
		return m
	case w.Undetermined():
		m.Mode = w.Mode
		return m
	case w.Contradicted():
		m.Unmet, m.Error, m.Settled, m.WorstTerm, m.WorstPoint = w.Unmet, w.Error, true, w.WorstTerm, w.WorstPoint
		return m
	case w.Impassable:
		m.Ended, m.Advice = w.Ended, w.Advice
	}
	if w.Noisy() {
		m = m.refitted(w)
	}
	if least := w.Apart - witnessDoubt*w.Score(); least > m.Error {
		m.Error, m.Where = w.Apart, w.Where
	}
	if w.Sound() {
		// The problem has a solution and the conditions determine it, so all that is left to judge is the distance.
		m.Mode, m.Unmet = Mode{Sensitivity: m.Mode.Sensitivity, Bounded: true}, 0
		m.Error = min(m.Error, w.Apart+witnessDoubt*w.Score()+m.Noise)
	}
	return m
}
