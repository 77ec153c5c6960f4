package stages

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// Strategy is where an automatic stage stands in its search.
type Strategy struct {
	Attempt int
	// Reach is the share of the time that is being trained, and Stride its latest growth. Zero is all of the time.
	Reach, Stride float64
	Since         int  // The step at which the attempt, the reach or the network last changed.
	Chosen        bool // The attempts are over, and the best is being refined.
	Idle          int  // Widenings in a row that gained nothing.
	Best          Candidate
}

// Candidate is a model that the stage may end with.
type Candidate struct {
	Model *models.Model
	Sizes []models.Output
	Score float64 // Lower is better.
}

func (s Strategy) marching() bool { return s.Reach > 0 }

// narrow returns as much of a problem's time as has been reached.
func (s Strategy) narrow(p *pde.Problem) *pde.Problem {
	if !s.marching() {
		return p
	}
	axis := marchAxis(p)
	a := p.Domain.Axes[axis]
	return p.On(p.Domain.Narrow(axis, a.Low, a.Low+s.Reach*(a.High-a.Low)))
}

// marchAxis returns the coordinate along which a problem might be solved a piece at a time, or -1.
func marchAxis(p *pde.Problem) int {
	if len(p.Domain.Axes) == 1 {
		return 0
	}
	return p.Domain.Time()
}

const (
	// An attempt has this many steps to show its worth. Below promising it is kept at once; above lost it is no start.
	trialSteps = 80
	promising  = 1e-5
	lost       = 1e-2
	// mostGrown limits the parameters that widening may lead to.
	mostGrown = 2600
)

// steer is the automatic stage's review. It reports whether it changed or ended the round.
func (t *trainer) steer() bool {
	taken, stuck := t.Step-t.Strategy.Since, t.Optim.Stop != optim.Running || t.Pace.gain() < leastGain
	switch {
	case t.Strategy.marching():
		return t.march(taken, stuck)
	case !t.Strategy.Chosen:
		return (stuck || taken >= trialSteps) && t.choose()
	case stuck || taken >= 60 && t.Pace.gain() < tune("SLOW", 4):
		return t.grow(stuck)
	}
	return false
}

// attempts lists the networks to try, in order. What the file fixes stays fixed.
func (st *Stage) attempts() []models.Spec {
	first := st.spec()
	specs := []models.Spec{first}
	if st.Model.Activation == "" {
		fronts := first
		fronts.Activation = "tanh"
		specs = append(specs, fronts)
	}
	for _, scales := range [][]float64{{1, 2, 4, 8}, {1, 8, 16, 32}} {
		if st.Model.Kind == "" && first.Hidden[0] >= len(scales) {
			waves := first
			waves.Kind, waves.Scales = models.Mscale, scales
			specs = append(specs, waves)
		}
	}
	return specs
}

// keepIfBest scores the present model, and keeps it if none before was better.
func (t *trainer) keepIfBest() assessment {
	a := t.estimate()
	if best := &t.Strategy.Best; best.Model == nil || a.score() < best.Score {
		*best = Candidate{t.Model.Clone(), slices.Clone(t.Sizes), a.score()}
	}
	return a
}

func (a assessment) score() float64 {
	if a.unmet > 1e-3 { // No step would mend that, so the estimate does not see it.
		return max(a.sharpError, a.unmet)
	}
	return a.sharpError
}

// choose ends an attempt: it keeps it, makes the next, or goes on with the best of them.
func (t *trainer) choose() bool {
	s, specs := &t.Strategy, t.stage.attempts()
	score := t.keepIfBest().score()
	t.note("a %s network reached an estimated error of %.1e", describe(specs[s.Attempt]), score)
	if tune("MARCH", 0) == 1 {
		s.Best.Score, score, s.Attempt = 1, 1, len(specs)
	}
	if tune("MARCH", 0) == 2 {
		score = 0
	}
	if score < promising {
		s.Chosen = true
		return false
	}
	s.Attempt++
	// Finer scales are worth a try only while no network has found its way, or the last was the best.
	if s.Attempt < len(specs) && (s.Attempt < 3 || s.Best.Score > lost || s.Best.Score == score) {
		t.restart(specs[s.Attempt])
		return true
	}
	s.Chosen = true
	if s.Best.Score > lost && canMarch(t.stage.Problem) {
		t.note("none is near: growing the time instead")
		s.Reach, s.Stride = 1.0/16, 1.0/16
		t.restart(specs[0])
		return true
	}
	t.note("going on with the best")
	t.Model, t.Sizes = s.Best.Model.Clone(), slices.Clone(s.Best.Sizes)
	t.Round = t.stage.firstRound(t.stage.Problem, t.State)
	t.newPhase()
	return true
}

func describe(spec models.Spec) string {
	if spec.Kind == models.Mscale {
		return fmt.Sprintf("%v %s, scales %v,", spec.Hidden, spec.Activation, spec.Scales)
	}
	return fmt.Sprintf("%v %s", spec.Hidden, spec.Activation)
}

func (t *trainer) restart(spec models.Spec) {
	t.fresh(t.stage, t.Strategy.narrow(t.stage.Problem), spec)
	t.Pace.Resized = 0
	t.newPhase()
}

// newPhase begins a round that has little to do with the one before.
func (t *trainer) newPhase() {
	t.nextRound()
	t.Strategy.Since, t.Damping, t.Pace.Readings, t.Pace.EstimatedAt = t.Step, 0, nil, 0
}

// canMarch says that a problem's conditions all hold from its start, so that its early part can be solved alone.
func canMarch(p *pde.Problem) bool {
	axis := marchAxis(p)
	if axis < 0 || p.Domain.Axes[axis].Periodic {
		return false
	}
	start := p.Domain.Axes[axis]
	return !slices.ContainsFunc(p.Terms, func(t pde.Term) bool {
		if t.Kind == pde.Equation {
			return false
		}
		along := p.Sample(&t, 64, 0).X[axis]
		early := func(v float64) bool { return v < start.Low+(start.High-start.Low)/16 }
		// Along a lone coordinate, a condition anywhere but at the start makes a boundary-value problem.
		return !slices.ContainsFunc(along, early) || len(p.Domain.Axes) == 1 && t.Kind == pde.Condition && !early(slices.Max(along))
	})
}

// march extends the time once the part that has been reached is solved, or will get no better.
func (t *trainer) march(taken int, stuck bool) bool {
	s, solved := &t.Strategy, math.Sqrt(t.Pace.latest()) < tune("SOLVED", 1e-4)
	if !solved && !stuck && taken < int(tune("MSTEPS", 100)) {
		return false
	}
	if solved && taken <= 30 {
		s.Stride *= 2
	} else if !solved {
		t.widen()
	}
	source := t.Model.Clone()
	if s.Reach += s.Stride; s.Reach > 1-s.Stride/4 {
		s.Reach = 0
	}
	p := s.narrow(t.stage.Problem)
	axis := p.Domain.Axes[marchAxis(p)]
	t.note("adapting to %s = %.4g", axis.Name, axis.High)
	t.Model.MoveTo(p.Domain)
	old := t.Round
	t.Round = t.stage.firstRound(p, t.State)
	for i, term := range p.Terms { // The points that resampling found are still worth having.
		if first, points := t.Round.Points[i].Len(), old.Points[i]; term.Kind == pde.Equation && points.Len() > first {
			t.Round.Points[i] = pde.Join(t.Round.Points[i], points.Slice(first, points.Len()))
		}
	}
	if tune("TEACH", 1) > 0 {
		t.Round.Teacher = t.stage.lesson(p, source, t.Model)
	}
	t.newPhase()
	return true
}

// grow widens a network that is slow to improve, and ends the stage if it is stuck and that no longer helps.
func (t *trainer) grow(stuck bool) bool {
	s := &t.Strategy
	if !stuck && !t.canWiden() {
		return false
	}
	before := s.Best.Score
	if a := t.keepIfBest(); a.score() > before/2 {
		s.Idle++
	} else {
		s.Idle = 0
	}
	if stuck && (s.Idle >= 3 || !t.canWiden()) {
		t.stop("more steps no longer pay")
		return true
	}
	t.widen()
	t.nextRound()
	s.Since, t.Pace.Readings = t.Step, nil
	return true
}

func (t *trainer) canWiden() bool {
	return t.stage.Model.Hidden == nil && t.Model.Parameters()*3/2 <= mostGrown
}

// widen makes each hidden layer a quarter wider, with the new first-layer units where the equations miss most.
func (t *trainer) widen() {
	if !t.canWiden() {
		return
	}
	seed := seedOf(t.stage.Seed, "widen", t.Round.Number)
	held, more := t.heldOut.Residuals(t.Optim.Theta), t.Model.Networks[0].Hidden()[0]/4
	term := 0
	for i, candidate := range t.problem.Terms {
		if !t.problem.fixed(i) && floats.Sum(squares(t.heldOut.Of(held, i))) > floats.Sum(squares(t.heldOut.Of(held, term))) {
			term, _ = i, candidate
		}
	}
	centres := worst(t.heldOutPoints()[term], squares(t.heldOut.Of(held, term)), more, seed)
	sharpen(t.problem.Problem, t.Model, centres, tune("STEEP", 2), seed)
	rng := rand.New(rand.NewPCG(seed, 1))
	for i := range t.Model.Networks {
		n := &t.Model.Networks[i]
		for layer := 1; layer < len(n.Layers)-1; layer++ {
			n.Widen(rng, layer, slices.Repeat([][]float64{make([]float64, n.Layers[layer].In)}, more), 1)
		}
	}
	t.note("widened the network to %v", t.Model.Networks[0].Hidden())
}

// sharpen adds to each network a first-layer unit at each centre, that many times as steep as those that it has.
func sharpen(p *pde.Problem, m *models.Model, centres pde.Points, factor float64, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range m.Networks {
		n := &m.Networks[i]
		inputs, scaled := losses.Inputs(p, *n, centres), make([][]float64, centres.Len())
		for _, input := range inputs {
			for j, v := range input {
				scaled[j] = append(scaled[j], v)
			}
		}
		n.Widen(rng, 0, scaled, factor*n.Steepness())
	}
}

// settle ends the search on the whole domain, with the best model that it has seen there.
func (t *trainer) settle() {
	s := &t.Strategy
	if s.marching() {
		s.Reach = 0
		t.Model.MoveTo(t.stage.Problem.Domain)
		t.adopt(t.Model)
	}
	if s.Best.Model == nil || t.Pace.Estimate <= t.goal() {
		return
	}
	if t.keepIfBest().score() > s.Best.Score {
		t.Sizes = s.Best.Sizes
		t.adopt(s.Best.Model)
	}
}
