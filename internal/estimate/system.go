package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopinn/gopinn/internal/lsq"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// system is a problem linearised about a model: r and J are the residuals and their Jacobian, and G = JᵀJ + μI.
type system struct {
	*pde.Problem
	loss *losses.Loss
	r    []float64

	jacobian lsq.Normal
	mu       float64
	invert   func([]float64) []float64 // The product with G⁻¹; nil if r or J is not finite.
	fields   *fields                   // Nil if r is not finite.
}

// newSystem linearises a problem's terms. The caller frees it.
func (c Estimator) newSystem(m *models.Model, terms []losses.Term) (_ *system, err error) {
	b := c.backend.Brief()
	s := &system{Problem: c.Problem, loss: losses.New(b, m, c.Problem, terms, false)}
	if s.r = s.loss.Residuals(m.Theta()); !expr.Finite(floats.Norm(s.r, 2)) {
		return s, nil
	}
	if s.fields, err = c.newFields(b, m); err == nil {
		s.jacobian, err = lsq.NewNormal(b, s.loss.Pattern())
	}
	if err != nil {
		s.free()
		return nil, err
	}
	s.jacobian.Load(s.loss.Jacobian(m.Theta()))
	s.damp(ridge * s.jacobian.Trace())
	return s, nil
}

// damp factors G with the first μ from this one on that rounding allows.
func (s *system) damp(mu float64) {
	for s.invert, s.mu = nil, mu; s.mu > 0 && s.mu < 1e20*mu; s.mu *= 4 {
		if s.invert = s.jacobian.Invert(s.mu); s.invert != nil {
			return
		}
	}
}

func (s *system) free() {
	if s.jacobian != nil {
		s.jacobian.Release()
	}
	s.loss.Free()
}

// work returns the cost of all that the system has computed.
func (s *system) work() float64 { return s.loss.Work() + s.jacobian.Work() + s.fields.work }

// step is a change δ of the parameters, and the change Jδ of the residuals.
type step struct{ theta, r []float64 }

// add adds a multiple of another step.
func (d step) add(factor float64, other step) {
	floats.AddScaled(d.theta, factor, other.theta)
	floats.AddScaled(d.r, factor, other.r)
}

// fit returns the step G⁻¹Jᵀw, whose change of the residuals is nearest to w.
func (s *system) fit(w []float64) step {
	theta := s.invert(s.jacobian.Pull(w))
	return step{theta, s.jacobian.Push(theta)}
}

// gaussNewton returns the undamped step. The ridge holds back the weakest directions, which are all that is left of a
// nine-digit solution's error, so a few conjugate steps undo it.
func (s *system) gaussNewton() step {
	total := step{make([]float64, s.loss.Pattern().Columns), make([]float64, len(s.r))}
	left := slices.Clone(s.r)
	var directions []step
	for range maxConjugateSteps {
		d := s.fit(left)
		for _, earlier := range directions {
			d.add(-floats.Dot(d.r, earlier.r), earlier)
		}
		length := floats.Norm(d.r, 2)
		if length == 0 {
			break
		}
		floats.Scale(1/length, d.theta)
		floats.Scale(1/length, d.r)
		along := floats.Dot(d.r, left)
		floats.AddScaled(left, -along, d.r)
		total.add(-along, d)
		directions = append(directions, d)
		if math.Abs(along) < minConjugateGain*floats.Norm(left, 2) {
			break
		}
	}
	return total
}

// balance returns what a Gauss-Newton step becomes if the mean of each equation and condition counts meanWeight times
// as much. Least squares does not conserve: it lets a flux leak where the model cannot follow the solution, as at a
// re-entrant corner, and the plain step sees nothing to gain. A leak shows in the means.
func (s *system) balance(plain step, means [][]float64) step {
	if len(means) == 0 {
		return plain
	}
	// With the means as the columns of A, this is Woodbury's formula for the rows meanWeight·AᵀJ.
	n, left := len(means), floats.AddTo(make([]float64, len(s.r)), s.r, plain.r)
	fits, coupling, missed := make([]step, n), mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i, mean := range means {
		fits[i] = s.fit(mean)
		for j := range i {
			coupling.SetSym(i, j, floats.Dot(means[j], fits[i].r))
		}
		coupling.SetSym(i, i, floats.Dot(mean, fits[i].r)+1/(meanWeight*meanWeight))
		missed.SetVec(i, floats.Dot(mean, left))
	}
	var factors mat.VecDense
	if err := factors.SolveVec(coupling, missed); err != nil {
		return plain
	}
	balanced := step{slices.Clone(plain.theta), slices.Clone(plain.r)}
	for i, d := range fits {
		balanced.add(-factors.AtVec(i), d)
	}
	return balanced
}
