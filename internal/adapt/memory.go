package adapt

import "math"

// Phase is what a network's stage is doing.
type Phase string

// The phases. A stage that is not automatic is Training until it is Ending.
const (
	Training Phase = "training"
	Trying   Phase = "trying"   // Each of a few networks has a short trial.
	Marching Phase = "marching" // The time grows by strides.
	Refining Phase = "refining" // The best network is widened whenever it slows.
	Ending   Phase = "ending"   // The steps are over, and the model to finish with is being chosen.
)

// Memory is all that the Network policy keeps from one review to the next.
type Memory struct {
	Phase     Phase
	Optimizer int // Which of the stage's optimisers is running.
	Reviewed  int // The step of the last review.
	Since     int // The step at which the optimiser, the network or the time last changed.

	Readings []Reading // Since the held-out loss last changed its meaning.
	// Estimate is the latest score, and EstimatedAt the held-out loss then, or 0 if the network or the time has changed.
	Estimate, EstimatedAt float64
	EstimateWork          float64 // Spent on estimates.

	Resizes            int
	DataWeightCuts     int
	EquationWeightCuts int

	// MostParameters is how many the memory has room for. It is measured once, so that a resume decides alike.
	MostParameters int
	Attempt        int
	IdleWidenings  int // How many in a row gained nothing.
	TriedSwish     bool
	Best           Candidate

	// Reach is the share of the time that is being trained, and Stride its latest growth. Zero is all of the time.
	Reach, Stride float64
	// Anchor is the model of the last reach that was solved.
	Anchor      Candidate
	AnchorReach float64

	// Why the stage is Ending, as End gave it.
	Why       string
	Abandoned bool
}

// Reading is the loss at a step on points that are not trained on.
type Reading struct {
	Step    int
	HeldOut float64
}

// Ended returns the memory of a stage that has ended. One that had already keeps its reason.
func (m Memory) Ended(e End) Memory {
	if m.Phase != Ending {
		m.Phase, m.Why, m.Abandoned = Ending, e.Why, e.Abandoned
	}
	return m
}

// HeldOut returns the last reading's loss, or NaN.
func (m Memory) HeldOut() float64 {
	if len(m.Readings) == 0 {
		return math.NaN()
	}
	return m.Readings[len(m.Readings)-1].HeldOut
}

// lastGain returns by what factor the held-out loss fell between the last two readings, of which there must be two.
func (m Memory) lastGain() float64 { return m.Readings[len(m.Readings)-2].HeldOut / m.HeldOut() }

// gain returns by what factor the held-out loss fell over the last window of steps.
func (m Memory) gain() float64 {
	if len(m.Readings) == 0 {
		return math.Inf(1)
	}
	last := m.Readings[len(m.Readings)-1].Step
	from := last - max((last-m.Readings[0].Step)/windowsPerRun, shortestWindow)
	before, now := math.Inf(1), math.Inf(1)
	for _, r := range m.Readings {
		if r.HeldOut < now {
			now = r.HeldOut
		}
		if r.Step <= from {
			before = now
		}
	}
	if math.IsInf(now, 1) && m.Readings[0].Step <= from {
		return 1
	}
	return before / now
}

// work returns all that the stage has spent.
func (m Memory) work(o Observation) float64 { return o.Work + m.EstimateWork }

// estimated returns the memory after an estimate of the present weights.
func (m Memory) estimated(o Observation, e *Estimate) Memory {
	m.Estimate, m.EstimatedAt, m.EstimateWork = e.Score, o.HeldOut, m.EstimateWork+e.Work
	return m
}

// scored returns a memory whose Estimate is of the present weights on the present domain, or false if that must be asked for.
func (m Memory) scored(o Observation) (Memory, bool) {
	switch {
	case m.EstimatedAt > 0 && m.EstimatedAt == o.HeldOut:
		return m, true
	case o.Estimate == nil:
		return m, false
	}
	return m.estimated(o, o.Estimate), true
}

// afresh forgets what was measured of a network or a time that has changed.
func (m Memory) afresh(o Observation) Memory {
	m.Since, m.Readings, m.EstimatedAt = o.Step, nil, 0
	return m
}
