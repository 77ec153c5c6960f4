package stages

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// assessment is what one undamped Gauss-Newton step, on points that were not trained on, says of a solution.
// With r and J the residuals and their Jacobian there, G = JᵀJ + μI, and Jᵤ the Jacobian of the solution's values,
// the step changes the solution by JᵤG⁻¹Jᵀr.
type assessment struct {
	// error is that change relative to the field, for the worst field. sharpError leaves out of the field's size a
	// constant level, such as the 273 of a temperature in kelvins.
	error, sharpError float64
	// unmet is the largest residual of any equation or condition that the step would leave, in natural units.
	unmet float64
	// sensitivity is how far the solution can move for a unit of residual: the largest singular value of JᵤG^(-1/2).
	sensitivity    float64
	standardErrors map[string]float64

	worstTerm, worstPoint  string // Where the residual is largest.
	looseField, loosePoint string // Where the solution is most sensitive.
	work                   float64
}

const (
	// ridge is μ as a share of the trace of JᵀJ: just above rounding.
	ridge = 1e-15
	// ghost is the weight of the rows of Jᵤ. They ride along in J, too light to change G, so that one Jacobian
	// gives products with Jᵤ and solves with Jᵤᵀ.
	ghost = 1e-30
	// mostAssessed limits the parameters that the step may move.
	mostAssessed = 4096
)

// linearised is a solution's residuals, values and unknowns, linearised together.
type linearised struct {
	sampler
	loss     *losses.Loss
	points   []pde.Points
	weights  [][]float64
	inside   pde.Points // Where the fields' values are taken.
	r        []float64  // With the ghost rows zero.
	values   []float64  // The ghost rows.
	jacobian optim.Jacobian
	solve    optim.Solver
}

// assess estimates a model's error. With thorough it also finds the sensitivity and the unknowns' standard errors.
func assess(b *xla.Backend, p sampler, m *models.Model, sizes []models.Output, seed uint64, count func(term int) int, thorough bool) assessment {
	m = m.Dense()
	// What is left of the error is what the network is poor at, so the step may use steeper units than it has.
	if k := int(tune("ENRICH", 12)); k > 0 {
		sharpen(p.Problem, m, p.Domain.Sample(k, seed), tune("ESTEEP", 3), seed)
	}
	for _, train := range []models.Train{models.Frozen, models.Last} {
		if len(m.Theta()) > mostAssessed {
			m.Train = train
		}
	}
	theta := m.Theta()
	l := linearised{sampler: p, inside: p.Domain.Sample(2048, seed), weights: naturalWeights(p.Problem, m.Constants, sizes)}
	l.points = p.drawTelling(b, m, l.weights, seed, func(i int) int {
		if p.Terms[i].Kind == pde.Equation { // With too few rows the step would fit them, and run wild in between.
			return max(count(i), 3*len(theta)/len(p.Fields))
		}
		return count(i)
	})
	l.inside.Measured = slices.Repeat([][]float64{make([]float64, l.inside.Len())}, len(sizes))
	terms := append(termsOf(p.Problem, l.points, l.weights), misfit("", l.inside, sizes, ghost)...)
	for i, u := range m.Constants {
		terms = append(terms, losses.Term{Residuals: []*pde.Expr{pde.UnknownValue(i)}, Weights: []float64{ghost / (u.Scale * u.Scale)}, Points: l.inside.Slice(0, 1)})
	}
	l.loss = losses.New(b.Brief(), m, p.Problem, terms, false)
	defer l.loss.Free()
	l.values = l.loss.Residuals(theta)
	l.r = slices.Clone(l.values)
	for i := len(p.Terms); i < len(terms); i++ {
		clear(l.loss.Of(l.r, i)[0])
	}

	inf := math.Inf(1)
	a := assessment{error: inf, sharpError: inf, unmet: inf, sensitivity: inf}
	a.worstTerm, a.worstPoint = l.worst()
	if !finite(floats.Norm(l.r, 2)) {
		return a
	}
	l.jacobian = l.loss.Linearise(theta)
	defer l.jacobian.Free()
	trace := l.jacobian.Trace()
	mu := ridge * trace
	for ; l.solve == nil && mu > 0 && mu < trace; mu *= 4 {
		l.solve = l.jacobian.Damp(mu)
	}
	if l.solve == nil {
		return a
	}
	change := l.step()
	a.work = 3 * l.loss.Work() // With the choice of points, and on the slower backend.
	a.error, a.sharpError = l.relative(change, sizes)
	a.unmet = l.unmet(b, m, sizes, change)
	if thorough {
		a.sensitivity, a.looseField, a.loosePoint = l.sensitivity(seed)
		a.standardErrors = l.standardErrors(m.Constants, change, mu/4)
	}
	return a
}

// step returns what the undamped step would do to every row. The ridge holds back the weakest directions, which are
// all that is left of a nine-digit solution's error, so a few conjugate steps undo it.
func (l *linearised) step() []float64 {
	left, change := slices.Clone(l.r), make([]float64, len(l.r))
	var directions [][]float64
	for range 16 {
		d := l.respond(left)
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
	}
	return change
}

// field returns a field's ghost rows of a vector.
func (l *linearised) field(v []float64, field int) []float64 {
	return l.loss.Of(v, len(l.Terms)+field)[0]
}

// relative returns the largest change of any field as a share of its norm, and as a share of its norm about its level.
func (l *linearised) relative(change []float64, sizes []models.Output) (plain, sharp float64) {
	norms, varies := make([]float64, len(sizes)), make([]float64, len(sizes))
	for i, size := range sizes {
		values := slices.Clone(l.field(l.values, i))
		norms[i] = floats.Norm(values, 2)
		floats.AddConst(-size.Shift/size.Scale*math.Sqrt(ghost/float64(len(values))), values)
		varies[i] = floats.Norm(values, 2)
	}
	for i := range sizes {
		// A field that is all but zero beside the others is measured against them.
		moved, floor := floats.Norm(l.field(change, i), 2), 0.01*min(floats.Max(norms), math.Sqrt(ghost))
		norm := max(norms[i], floor)
		plain, sharp = max(plain, moved/norm), max(sharp, moved/min(norm, max(varies[i], 0.1*math.Sqrt(ghost))))
	}
	if math.IsNaN(plain) {
		return math.Inf(1), math.Inf(1)
	}
	return plain, sharp
}

// unmet returns the largest mean absolute residual that a change would leave, as a share of its natural size or of
// the size of its parts, whichever is more. A contradiction shows in that mean, and a singular corner does not.
func (l *linearised) unmet(b *xla.Backend, m *models.Model, sizes []models.Output, change []float64) (largest float64) {
	left := floats.AddTo(make([]float64, len(change)), l.r, change)
	for i, t := range l.Terms {
		points := l.points[i]
		if t.Kind == pde.Data || points.Len() == 0 {
			continue
		}
		for k, r := range l.loss.Of(left, i) {
			missed, parts := floats.Norm(r, 1)/math.Sqrt(float64(len(r))), 0.0
			if !l.fixed(i) {
				missed = 0
				for j, part := range must(losses.Predict(b.Host(), m, l.Problem, points, partsOf(t.Residuals[k], sizes)))[0] {
					missed += points.Weight[j] * math.Abs(r[j]) / math.Sqrt(float64(len(r)))
					parts += points.Weight[j] * points.Weight[j] * part * math.Sqrt(l.weights[i][k]) / float64(len(r))
				}
			}
			if finite(parts) {
				missed /= max(1, parts)
			}
			largest = max(largest, missed)
		}
	}
	return largest
}

// partsOf returns the sum of the absolute values of what each derivative of a field adds to a residual.
func partsOf(residual *pde.Expr, sizes []models.Output) *pde.Expr {
	sum := pde.Number(0)
	for _, leaf := range pde.Leaves(pde.OpField, residual) {
		varying := leaf
		if leaf.Derivative == "" {
			varying = pde.Sub(leaf, pde.Number(sizes[leaf.Index].Shift))
		}
		sum = pde.Add(sum, pde.Call("abs", pde.Mul(pde.PartialBy(residual, leaf), varying)))
	}
	return sum
}

// worst names the equation or condition with the largest residual, and the point where it is largest.
func (l *linearised) worst() (term, point string) {
	largest := -1.0
	for i, t := range l.Terms {
		byPoint := squares(l.loss.Of(l.r, i))
		if t.Kind == pde.Data || len(byPoint) == 0 {
			continue
		}
		if bad := slices.IndexFunc(byPoint, func(v float64) bool { return !finite(v) }); bad >= 0 {
			return t.Name, l.Domain.Describe(l.points[i], bad)
		}
		if sum := floats.Sum(byPoint); sum > largest {
			largest, term, point = sum, t.Name, l.Domain.Describe(l.points[i], floats.MaxIdx(byPoint))
		}
	}
	return term, point
}

// respond returns JG⁻¹Jᵀw.
func (l *linearised) respond(w []float64) []float64 {
	response := l.jacobian.Push(l.solve(w))
	floats.Scale(-1, response)
	return response
}

// sensitivity finds the largest eigenvalue of JᵤG⁻¹Jᵤᵀ by power iteration, and where its eigenvector peaks.
func (l *linearised) sensitivity(seed uint64) (sensitivity float64, field, point string) {
	rng, w := rand.New(rand.NewPCG(seed, 0)), make([]float64, len(l.r))
	first, last := l.loss.Start(len(l.Terms)), l.loss.Start(len(l.Terms)+len(l.Fields))
	mode := w[first:last]
	for i := range mode {
		mode[i] = 1 + rng.NormFloat64()
	}
	for range 8 {
		floats.Scale(1/floats.Norm(mode, 2), mode)
		copy(mode, l.respond(w)[first:last])
	}
	peak := floats.MaxIdx(squares([][]float64{mode}))
	return math.Sqrt(floats.Norm(mode, 2) / ghost), l.Fields[peak/l.inside.Len()].Name, l.Domain.Describe(l.inside, peak%l.inside.Len())
}

// standardErrors returns each unknown's: the scatter of the data's residuals, carried through G, together with the
// change that the step would still make. An unknown that only the ridge holds in place has an infinite one.
func (l *linearised) standardErrors(unknowns []models.Unknown, change []float64, mu float64) map[string]float64 {
	errors, unit := map[string]float64{}, 1/math.Sqrt(ghost)
	for k, u := range unknowns {
		row := l.loss.Start(len(l.Terms) + len(l.Fields) + k)
		w := make([]float64, len(l.r))
		w[row] = unit
		influence := l.respond(w)
		variance := math.Pow(change[row]*unit, 2)
		for i, t := range l.Terms {
			for j := l.loss.Start(i); t.Kind == pde.Data && j < l.loss.Start(i+1); j++ {
				variance += math.Pow(influence[j]*l.r[j], 2)
			}
		}
		errors[u.Name] = u.Scale * math.Sqrt(variance)
		// The unknown's entry of G⁻¹ is the square of its own sensitivity, and at most 1/μ.
		if own := influence[row] * unit; own*mu > 1e-3 {
			errors[u.Name] = math.Inf(1)
		}
	}
	return errors
}
