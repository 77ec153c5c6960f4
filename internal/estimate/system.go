package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

const (
	// Ridge is μ as a share of the trace of JᵀJ: just above rounding.
	Ridge = 1e-15
	// ghost is the weight of the rows of Jᵤ. They ride along in J, too light to change G, so that one Jacobian
	// gives products with Jᵤ and solves with Jᵤᵀ.
	ghost = 1e-30
	// ghostPoints is how many of those rows a field has.
	ghostPoints = 1536
)

// system is a problem linearised about a model: r and J are the residuals and their Jacobian, G = JᵀJ + μI, and Jᵤ is
// the Jacobian of the fields' values and of the unknowns.
type system struct {
	*pde.Problem
	loss   *losses.Loss
	inside pde.Points // Where the fields' values are taken.
	r      []float64  // With the ghost rows zero.
	values []float64  // The same with the ghost rows.

	jacobian optim.Jacobian
	mu       float64
	solve    optim.Solver // Nil if the residuals or their Jacobian are not finite.
}

// newSystem linearises a problem's terms. The caller frees it.
func newSystem(b *xla.Backend, p *pde.Problem, m *models.Model, sizes []models.Output, terms []losses.Term, seed uint64) *system {
	s := &system{Problem: p, inside: p.Domain.Sample(ghostPoints, seed)}
	s.inside.Measured = slices.Repeat([][]float64{make([]float64, s.inside.Len())}, len(sizes))
	terms = slices.Concat(terms, discretise.Misfit("", s.inside, sizes, ghost))
	for i, u := range m.Constants {
		terms = append(terms, losses.Term{
			Residuals: []*pde.Expr{pde.UnknownValue(i)}, Weights: []float64{ghost / (u.Scale * u.Scale)}, Points: s.inside.Slice(0, 1),
		})
	}
	s.loss = losses.New(discretise.BriefBackend(b, m), m, p, terms, false)
	s.values = s.loss.Residuals(m.Theta())
	s.r = slices.Clone(s.values)
	clear(s.r[s.loss.Start(len(p.Terms)):])
	if finite(floats.Norm(s.r, 2)) {
		s.jacobian = s.loss.Linearise(m.Theta())
		s.damp(Ridge * s.jacobian.Trace())
	}
	return s
}

// damp factors G with the first μ from this one on that rounding allows.
func (s *system) damp(mu float64) {
	for s.solve, s.mu = nil, mu; s.mu > 0 && s.mu < 1e20*mu; s.mu *= 4 {
		if s.solve = s.jacobian.Damp(s.mu); s.solve != nil {
			return
		}
	}
}

func (s *system) free() {
	if s.jacobian != nil {
		s.jacobian.Free()
	}
	s.loss.Free()
}

// field returns a field's ghost rows of a vector.
func (s *system) field(v []float64, field int) []float64 { return s.loss.Of(v, len(s.Terms)+field)[0] }

// corrected returns the ghost rows' points, with the fields' values there after a change.
func (s *system) corrected(change []float64, sizes []models.Output) pde.Points {
	points := s.inside
	points.Measured = nil
	for i, size := range sizes {
		values := floats.AddTo(make([]float64, points.Len()), s.field(s.values, i), s.field(change, i))
		floats.Scale(size.Scale*math.Sqrt(float64(points.Len())/ghost), values)
		points.Measured = append(points.Measured, values)
	}
	return points
}

// respond returns JG⁻¹Jᵀw.
func (s *system) respond(w []float64) []float64 {
	response := s.jacobian.Push(s.solve(w))
	floats.Scale(-1, response)
	return response
}

// step returns what an undamped Gauss-Newton step would do to every row. The ridge holds back the weakest directions,
// which are all that is left of a nine-digit solution's error, so a few conjugate steps undo it.
func (s *system) step() []float64 {
	left, change := slices.Clone(s.r), make([]float64, len(s.r))
	var directions [][]float64
	for range 16 {
		d := s.respond(left)
		for _, earlier := range directions {
			floats.AddScaled(d, -floats.Dot(d, earlier), earlier)
		}
		length := floats.Norm(d, 2)
		if length == 0 {
			break
		}
		floats.Scale(1/length, d)
		along := floats.Dot(d, left)
		floats.AddScaled(left, -along, d)
		floats.AddScaled(change, -along, d)
		directions = append(directions, d)
		if math.Abs(along) < 0.02*floats.Norm(left, 2) {
			break
		}
	}
	return change
}

// weakest finds the mode by power iteration. It is free only if it is at least that sensitive. The system's damping
// may change.
func (s *system) weakest(least float64) Mode {
	if s.solve == nil {
		return Mode{}
	}
	m := s.iterate()
	m.Unresolved = m.Sensitivity*m.Sensitivity*s.mu > 0.1
	// A solution that is merely sensitive is as sensitive under a far heavier ridge.
	if m.Sensitivity > least {
		s.damp(100 * s.mu)
		m.Free = m.Sensitivity > 2*s.iterate().Sensitivity
	}
	return m
}

func (s *system) iterate() Mode {
	rng, w := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.r))
	first, last := s.loss.Start(len(s.Terms)), s.loss.Start(len(s.Terms)+len(s.Fields))
	shape := w[first:last]
	for i := range shape {
		shape[i] = 1 + rng.NormFloat64()
	}
	for range 6 {
		floats.Scale(1/floats.Norm(shape, 2), shape)
		copy(shape, s.respond(w)[first:last])
	}
	byPoint, count := discretise.Squares([][]float64{shape}), s.inside.Len()
	peak := floats.MaxIdx(byPoint)
	// A mode that lives on a handful of points has only slipped between the residuals' points.
	slices.Sort(byPoint)
	broad := floats.Sum(byPoint[:len(byPoint)-8]) / floats.Sum(byPoint)
	return Mode{
		Sensitivity: math.Sqrt(broad * floats.Norm(shape, 2) / ghost),
		Field:       s.Fields[peak/count].Name, Point: s.Domain.Describe(s.inside, peak%count),
	}
}

// scatter returns how far each row would typically move with other noise in the data: the same residuals, with their
// signs drawn anew.
func (s *system) scatter() []float64 {
	const draws = 8
	rng, sum := rand.New(rand.NewPCG(0, 0)), make([]float64, len(s.r))
	for range draws {
		w := make([]float64, len(s.r))
		for _, j := range s.dataRows() {
			w[j] = s.r[j] * float64(2*rng.IntN(2)-1)
		}
		for j, moved := range s.respond(w) {
			sum[j] = math.Hypot(sum[j], moved/math.Sqrt(draws))
		}
	}
	return sum
}

func (s *system) dataRows() (rows []int) {
	for i, t := range s.Terms {
		for j := s.loss.Start(i); t.Kind == pde.Data && j < s.loss.Start(i+1); j++ {
			rows = append(rows, j)
		}
	}
	return rows
}

// unknowns returns the unknowns with their standard errors: the scatter of the data's residuals, carried through G, together with the
// change that the step would still make. An unknown that only the ridge holds in place has an infinite one.
func (s *system) unknowns(unknowns []models.Unknown, change []float64) (found []Unknown) {
	unit := 1 / math.Sqrt(ghost)
	for k, u := range unknowns {
		row := s.loss.Start(len(s.Terms) + len(s.Fields) + k)
		w := make([]float64, len(s.r))
		w[row] = unit
		influence := s.respond(w)
		deviation := math.Abs(change[row] * unit)
		for _, j := range s.dataRows() {
			deviation = math.Hypot(deviation, influence[j]*s.r[j])
		}
		// The unknown's entry of G⁻¹ is at most 1/μ, which it nears where nothing else holds it.
		if influence[row]*unit*s.mu > 1e-3 {
			deviation = math.Inf(1)
		}
		onBound := u.Value == s.Unknowns[k].Min || u.Value == s.Unknowns[k].Max
		found = append(found, Unknown{Name: u.Name, Value: u.Value, StandardError: u.Scale * deviation, OnBound: onBound})
	}
	return found
}
