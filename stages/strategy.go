package stages

import (
	"math"
	"math/rand/v2"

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
	Since         int // The step at which the attempt, the reach or the network last changed.
	Idle          int // Widenings in a row that gained nothing.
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

func (t *trainer) steer() bool {
	_, _, _, _ = math.Abs, rand.New, losses.New, optim.LM
	if t.Pace.gain() < leastGain {
		t.stop("more steps no longer pay")
		return true
	}
	return false
}

func (t *trainer) settle() {}
