package rundir

import (
	"fmt"
	"strconv"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// These types are what a checkpoint of format 1 holds. Those that format 2 kept are not repeated.

type checkpoint1 struct {
	Stages  []stage1
	Seconds float64
	Backend string
}

type stage1 struct {
	Name             string
	Settings         map[string]string
	Source           string
	Imported, Stored files2
	State            state1
	Accept           float64
	Rows             int
	Loss, Seconds    float64
}

type state1 struct {
	Model, Source                                  *model1
	Step, Tightened, Optimizer, Reported, Reviewed int
	Outcome                                        *outcome2
	Sizes                                          []size2
	Round                                          round2
	Optim                                          optim2
	Damping                                        float64

	Pace struct {
		Readings                    []reading2
		Work, Estimate, EstimatedAt float64
		Resized                     int
	}
	Strategy struct {
		Attempt, Since, Idle, Eased int
		Reach, Stride               float64
		Chosen, Gentle              bool
		Best, Waved, Anchor         candidate1
	}
}

type candidate1 struct {
	Model *model1
	Sizes []size2
	Score float64 // For the anchor, its reach.
}

type model1 struct {
	Networks  []network1
	Constants []unknown1
	Train     string
}

type unknown1 struct {
	Name         string
	Value, Scale float64
}

type network1 struct {
	Inputs      []input1
	Outputs     []size2
	Activation  string
	Layers      []layer1
	TrainScales bool
}

type input1 struct {
	Expression     string
	Centre, Radius float64
	Feature        bool
}

type layer1 struct {
	In, Out                          int
	Weight, Bias, Scale, U, Sigma, V []float64
}

func (c checkpoint1) migrate() (next checkpoint2, err error) {
	defer xla.Recover(&err) // A model with a scale that is not finite has no header.
	next = checkpoint2{Seconds: c.Seconds, Backend: c.Backend}
	for _, s := range c.Stages {
		old := s.State
		state := state2{Model: ifSet(old.Model, model1.migrate), Sizes: old.Sizes, Step: old.Step, Reported: old.Reported, Outcome: old.Outcome}
		if o := old.Outcome; o == nil {
			state.Network = old.network(s.Settings["automatic"] == "true" || s.Settings["the run's settings"] != "") // As verify's is.
		} else if o.Abandoned = o.Stopped == "the conditions do not determine the solution"; o.Verdict != nil && s.Settings["tolerance"] != "" {
			if o.Verdict.Tolerance, err = strconv.ParseFloat(s.Settings["tolerance"], 64); err != nil {
				return next, fmt.Errorf("stage %q: %w", s.Name, err)
			}
		}
		next.Stages = append(next.Stages, stage2{
			Name: s.Name, Settings: s.Settings, Source: s.Source, Imported: s.Imported, Stored: s.Stored,
			State: state, Accept: s.Accept, Rows: s.Rows, Loss: s.Loss, Seconds: s.Seconds,
		})
	}
	return next, nil
}

func (s state1) network(automatic bool) *network2 {
	search := s.Strategy
	if search.Waved.Model != nil && search.Waved.Score < search.Best.Score {
		search.Best = search.Waved
	}
	if automatic && s.Model != nil && s.Model.model().HasWaves() {
		// No search fits waves now, so they train on as in any stage. Their loss is another, whose weights do not fall with time.
		automatic, s.Optim, s.Pace.Readings, s.Pace.EstimatedAt = false, optim2{Step: s.Optim.Step}, nil, 0
	}
	m := memory2{
		Phase: s.phase(automatic), Optimizer: s.Optimizer, Reviewed: s.Reviewed, Since: search.Since,
		Readings: s.Pace.Readings, Estimate: s.Pace.Estimate, EstimatedAt: s.Pace.EstimatedAt,
		Resizes: s.Pace.Resized, DataWeightCuts: s.Tightened, EquationWeightCuts: search.Eased,
		MostParameters: stages.AffordableParameters(), Attempt: search.Attempt, IdleWidenings: search.Idle,
		TriedSwish: search.Gentle,
		Best:       search.Best.migrate(), Anchor: search.Anchor.migrate(),
		Reach: search.Reach, Stride: search.Stride, AnchorReach: search.Anchor.Score,
	}
	return &network2{Source: ifSet(s.Source, model1.migrate), Round: byColumn(s.Round), Optim: s.Optim, Damping: s.Damping, Work: s.Pace.Work, Memory: m}
}

// byColumn gives each measured column a term of its own. Format 1 had one for a whole data set.
func byColumn(r round2) round2 {
	if len(r.Points) != len(r.Weights) {
		return r
	}
	points, weights := r.Points, r.Weights
	r.Points, r.Weights = nil, nil
	for i, p := range points {
		if p.Group > 0 || len(p.Measured) != len(weights[i]) {
			r.Points, r.Weights = append(r.Points, p), append(r.Weights, weights[i])
			continue
		}
		for k, column := range p.Measured {
			r.Points = append(r.Points, points2{X: p.X, Measured: [][]float64{column}})
			r.Weights = append(r.Weights, weights[i][k:k+1])
		}
	}
	return r
}

// phase names what format 1 left to be inferred.
func (s state1) phase(automatic bool) string {
	switch {
	case !automatic:
		return "training"
	case s.Strategy.Reach > 0:
		return "marching"
	case s.Strategy.Chosen:
		return "refining"
	}
	return "trying"
}

func (c candidate1) migrate() candidate2 {
	return candidate2{ifSet(c.Model, model1.migrate), c.Sizes, c.Score}
}

func (m model1) migrate() model2 { return storeModel(m.model(), extent{}) }

func (m model1) model() *models.Model {
	return &models.Model{
		Train:     models.Train(m.Train),
		Constants: each(m.Constants, func(u unknown1) models.Unknown { return models.Unknown{Name: u.Name, Value: u.Value, Scale: u.Scale} }),
		Networks: each(m.Networks, func(n network1) models.Network {
			return models.Network{
				Activation: n.Activation, TrainScales: n.TrainScales, Outputs: each(n.Outputs, loadSize),
				Inputs: each(n.Inputs, func(in input1) models.Input {
					return models.Input{Expression: in.Expression, Centre: in.Centre, Radius: in.Radius, Feature: in.Feature}
				}),
				Layers: each(n.Layers, func(l layer1) models.Layer {
					return models.Layer{In: l.In, Out: l.Out, Weight: l.Weight, Bias: l.Bias, Scale: l.Scale, U: l.U, Sigma: l.Sigma, V: l.V}
				}),
			}
		}),
	}
}
