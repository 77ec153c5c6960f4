package optim

import "math"

const (
	meanMemory       = 0.9   // Adam's β₁.
	adamSquareMemory = 0.999 // Adam's β₂.
	rmsSquareMemory  = 0.99  // RMSProp's counterpart.
	epsilon          = 1e-8  // Keeps both from dividing by zero.
)

// firstOrder is Adam, RMSProp or gradient descent, clipped to the bounds.
type firstOrder struct{ Settings }

func (m firstOrder) Init(obj Objective, theta []float64) State {
	s := startWithGradient(obj, theta, m.Steps)
	s.Mean, s.Square = make([]float64, len(theta)), make([]float64, len(theta))
	return s
}

func (m firstOrder) Step(obj Objective, s *State) {
	if s.Stop != Running {
		return
	}
	layout, n := obj.Layout(), len(s.Theta)
	common := m.rule(m.Method, m.Rate, s.Step)
	singular := common
	if m.Sigma != nil {
		singular = m.rule(m.Sigma.Method, m.Sigma.Rate, s.Step)
	}
	next := State{Step: s.Step + 1, Mean: make([]float64, n), Square: make([]float64, n)}
	descent := make([]float64, n)
	for i, g := range s.Gradient {
		update := common
		if layout.Singular[i] {
			update = singular
		}
		descent[i], next.Mean[i], next.Square[i] = update(g, s.Mean[i], s.Square[i])
	}
	next.Theta = layout.move(s.Theta, -1, descent)
	next.Loss, next.Gradient = obj.Gradient(next.Theta)
	if next.check(m.Steps); next.Stop == NotFinite || !finite(next.Theta...) {
		s.Stop = NotFinite
		return
	}
	*s = next
}

// A rule turns one entry's gradient and running means into what to subtract from it, and the new means.
type rule func(g, mean, square float64) (descent, newMean, newSquare float64)

// rule returns a method's rule for the step that follows the given number of steps.
func (m firstOrder) rule(method string, rate float64, done int) rule {
	if m.Decay != 0 {
		rate *= math.Pow(m.Decay, float64(done/m.DecayEvery))
	}
	switch method {
	case Adam:
		// The means start from zero, and so fall short by these factors.
		meanShare := 1 - math.Pow(meanMemory, float64(done+1))
		squareShare := 1 - math.Pow(adamSquareMemory, float64(done+1))
		return func(g, mean, square float64) (float64, float64, float64) {
			mean = meanMemory*mean + (1-meanMemory)*g
			square = adamSquareMemory*square + (1-adamSquareMemory)*g*g
			return rate * mean / meanShare / (math.Sqrt(square/squareShare) + epsilon), mean, square
		}
	case RMSProp:
		return func(g, _, square float64) (float64, float64, float64) {
			square = rmsSquareMemory*square + (1-rmsSquareMemory)*g*g
			return rate * g / (math.Sqrt(square) + epsilon), 0, square
		}
	default:
		return func(g, _, _ float64) (float64, float64, float64) { return rate * g, 0, 0 }
	}
}
