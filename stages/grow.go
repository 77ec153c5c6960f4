package stages

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
)

// mostGrown limits the parameters that widening may lead to.
const mostGrown = 2900

// grow widens a network that is slow to improve, and ends the stage if it is stuck and that no longer helps.
func (t *trainer) grow(stuck bool) bool {
	s := &t.Strategy
	// While the error is large and the problem seems sound, even slow progress is worth having.
	hopeful := s.Best.Score > promising && s.Best.Score < lost && !t.noisy()
	if !t.canWiden() && t.Optim.Stop == optim.Running && (!stuck || hopeful && t.Pace.gain() > 1.05) {
		return false
	}
	if before := s.Best.Score; t.keepIfBest().Score() > before/1.5 {
		s.Idle++
	} else {
		s.Idle = 0
	}
	if s.Idle > 0 && !s.Rippled && s.Best.Score > promising && s.Best.Score < lost {
		if s.Rippled = true; t.tryWaves() {
			return true
		}
	}
	if stuck && (s.Idle >= 2 && !hopeful || !t.canWiden()) {
		if !t.tryGentle() {
			t.stop("more steps no longer pay")
		}
		return true
	}
	t.widen()
	// A rough condition is fitted only at some cost to the equations, whose fine-grained residual does less harm.
	if s.Eased < 2 && t.share(pde.Condition) > 0.3 && !t.stage.plainWeights() {
		t.note("the conditions miss most: weighting them ten times more")
		s.Eased++
		t.Round.Weights = t.stage.weights(t.problem.Problem, t.State)
	}
	t.nextRound()
	s.Since, t.Pace.Readings, t.Pace.EstimatedAt = t.Step, nil, 0
	return true
}

func (t *trainer) canWiden() bool {
	widened := t.Model.Parameters() * 3 / 2
	return t.stage.Model.Hidden == nil && widened <= mostGrown && affords(widened)
}

// widen makes each hidden layer a quarter wider, with the new first-layer units where the worst term misses most.
func (t *trainer) widen() {
	if !t.canWiden() {
		return
	}
	seed := discretise.Seed(t.stage.Seed, "widen", t.Round.Number)
	held, more := t.heldOut.Residuals(t.Optim.Theta), t.Model.Networks[0].Hidden()[0]/4
	term := 0
	for i := range t.problem.Terms {
		if !t.problem.Fixed(i) && floats.Sum(discretise.Squares(t.heldOut.Of(held, i))) > floats.Sum(discretise.Squares(t.heldOut.Of(held, term))) {
			term = i
		}
	}
	centres := worst(t.heldOutPoints()[term], discretise.Squares(t.heldOut.Of(held, term)), more, seed)
	discretise.Sharpen(t.problem.Problem, t.Model, centres, 3, seed)
	rng := rand.New(rand.NewPCG(seed, 1))
	for i := range t.Model.Networks {
		n := &t.Model.Networks[i]
		for layer := 1; layer < len(n.Layers)-1; layer++ {
			n.Widen(rng, layer, slices.Repeat([][]float64{make([]float64, n.Layers[layer].In)}, more), 1)
		}
	}
	t.note("widened the network to %v", t.Model.Networks[0].Hidden())
}
