package optim

import "math"

// Objective is a sum of squares, loss = ‖r(θ)‖². Its methods neither keep nor change their arguments.
type Objective interface {
	Residuals(theta []float64) []float64
	// Gradient returns the loss and its gradient, 2Jᵀr.
	Gradient(theta []float64) (loss float64, gradient []float64)
	// Linearise returns the Jacobian at theta. The caller frees it.
	Linearise(theta []float64) Jacobian
	// Layout describes the entries of θ.
	Layout() Layout
}

// Layout says which entries of θ are special. Each slice is as long as θ.
type Layout struct {
	Low, High []float64 // Bounds, infinite where there is none.
	Singular  []bool    // Singular values, which may have an optimiser of their own.
}

// Jacobian is J = ∂r/∂θ at one θ. Whether it is dense, chunked or matrix-free is its own affair.
type Jacobian interface {
	// Push returns Jv.
	Push(v []float64) []float64
	// Pull returns Jᵀw.
	Pull(w []float64) []float64
	// Hold takes the marked entries of θ out of every later Damp: their steps are zero.
	Hold(held []bool)
	// Damp factors JᵀJ + μI, and returns nil if rounding leaves it indefinite. It ends the use of any earlier Solver.
	Damp(mu float64) Solver
	// Trace returns the trace of JᵀJ.
	Trace() float64
	Free()
}

// Solver returns the δ that minimises ‖r + Jδ‖² + μ‖δ‖² for a residual r.
type Solver func(r []float64) []float64

// State is all that a method's next step depends on. It is plain data, so a checkpoint can hold it.
type State struct {
	Theta []float64
	Loss  float64 // The loss at Theta.
	Step  int
	Stop  Reason

	Residuals []float64 // LM: the residuals at Theta.
	Damping   float64   // LM: the μ that the next step tries first; zero until the first step chooses it.

	Gradient     []float64 // Every method but LM: the gradient at Theta.
	Mean, Square []float64 // Adam and RMSProp: running means of the gradient and of its square.
	History      []Pair    // L-BFGS: the latest steps, oldest first.
}

// Method is an optimiser. It keeps nothing between calls: all is in the State.
type Method interface {
	// Init starts from a copy of theta, moved inside its bounds. A State belongs to one objective:
	// when the objective changes, call Init again.
	Init(obj Objective, theta []float64) State
	// Step advances the state by one step, or sets its Stop. The last step allowed does both.
	// It replaces the state's slices and never writes into them, so a shallow copy of a State stays whole.
	Step(obj Objective, s *State)
}

// Reason says why an optimiser stopped. It is empty while it runs.
type Reason string

// The reasons to stop.
const (
	Running   Reason = ""
	StepLimit Reason = "reached the step limit"
	Stalled   Reason = "no step lowers the loss any further"
	ZeroLoss  Reason = "the loss is zero"
	NotFinite Reason = "the loss or its gradient is not finite"
)

// New returns the method that the settings describe.
func New(settings Settings) (Method, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	switch settings = settings.WithDefaults(); settings.Method {
	case LM:
		return levenbergMarquardt{settings}, nil
	case LBFGS:
		return lbfgs{settings}, nil
	default:
		return firstOrder{settings}, nil
	}
}

// check sets Stop if the state is one that no method goes on from. A limit of zero is no limit.
func (s *State) check(limit int) {
	switch {
	case !finite(s.Loss) || !finite(s.Gradient...):
		s.Stop = NotFinite
	case s.Loss == 0:
		s.Stop = ZeroLoss
	case limit > 0 && s.Step >= limit:
		s.Stop = StepLimit
	}
}

// startWithGradient is Init for the methods that follow the gradient.
func startWithGradient(obj Objective, theta []float64, limit int) State {
	s := State{Theta: obj.Layout().project(theta)}
	s.Loss, s.Gradient = obj.Gradient(s.Theta)
	s.check(limit)
	return s
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
