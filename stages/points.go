package stages

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// seedOf derives the seed of one random choice from the stage's.
func seedOf(seed uint64, purpose ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, seed, purpose) // A hash never fails to write.
	return h.Sum64()
}

// count returns how many points a term trains on at first.
func (st *Stage) count(p *pde.Problem, t *pde.Term) int {
	if given, ok := st.Points[t.Name]; ok {
		return given
	}
	return defaultCount(p, t)
}

func defaultCount(p *pde.Problem, t *pde.Term) int {
	dimension := p.Dimension(t)
	if t.Kind == pde.Equation {
		return 256 * []int{1, 1, 4, 8}[min(dimension, 3)] / min(len(p.Fields), max(dimension, 1), 2)
	}
	return []int{128, 128, 384, 768}[min(dimension, 3)]
}

// sampler draws the points of a problem's terms.
type sampler struct {
	*pde.Problem
	thin []pde.Thin
}

func newSampler(p *pde.Problem) sampler { return sampler{p, p.Thin()} }

// fixed says that a term has the points that it has, however many are asked for.
func (s sampler) fixed(term int) bool {
	t := &s.Terms[term]
	return t.Integral || s.Dimension(t) == 0
}

// draw returns n points spread evenly, and more on each feature of the term that is too thin for those.
func (s sampler) draw(term, n int, seed uint64) pde.Points {
	t := &s.Terms[term]
	points := s.Sample(t, n, seedOf(seed, term))
	if s.fixed(term) {
		return points
	}
	points.Weight = slices.Repeat([]float64{1}, points.Len())
	for i, thin := range s.thin {
		if thin.Term != t.Name {
			continue
		}
		more, share := s.SampleThin(thin, max(n/8, 32), seedOf(seed, term, i)), 1.0
		for axis, a := range s.Domain.Axes {
			if more.Len() > 0 && floats.Min(more.X[axis]) < floats.Max(more.X[axis]) {
				share *= min((thin.High[axis]-thin.Low[axis])/(a.High-a.Low), 1)
			}
		}
		// Weighted so, the term is still a mean over its place.
		more.Weight = slices.Repeat([]float64{math.Sqrt(share * float64(n) / float64(max(more.Len(), 1)))}, more.Len())
		points = pde.Join(points, more)
	}
	return points
}

// drawAll draws for every term.
func (s sampler) drawAll(seed uint64, count func(term int) int) (points []pde.Points) {
	for i := range s.Terms {
		points = append(points, s.draw(i, count(i), seed))
	}
	return points
}

// drawTelling draws for every term from a pool several times larger, half of the points by their squared residuals.
// Their weights make up for that, so each term is still a mean, and a far surer one where the residual is peaked.
func (s sampler) drawTelling(b *xla.Backend, m *models.Model, weights [][]float64, seed uint64, count func(term int) int) []pde.Points {
	const poolSize = 8
	points := s.drawAll(seed, func(i int) int { return poolSize * count(i) })
	loss := losses.New(brief(b, m), m, s.Problem, termsOf(s.Problem, points, weights), false)
	defer loss.Free()
	r := loss.Residuals(m.Theta())
	for i, pool := range points {
		byPoint := squares(loss.Of(r, i))
		total := floats.Sum(byPoint)
		if s.fixed(i) || total == 0 || !finite(total) {
			continue
		}
		// Systematic sampling: a point is taken each time that the chances add up to one more.
		var chosen []int
		var chances []float64
		rng := rand.New(rand.NewPCG(seed, 0))
		sum := rng.Float64()
		for _, j := range rng.Perm(pool.Len()) {
			chance := min(1, float64(count(i))*(0.5/float64(pool.Len())+0.5*byPoint[j]/total))
			if sum += chance; sum >= 1 {
				sum, chosen, chances = sum-1, append(chosen, j), append(chances, chance)
			}
		}
		points[i] = pool.Take(chosen)
		for j, chance := range chances {
			points[i].Weight[j] *= math.Sqrt(float64(len(chosen)) / (chance * float64(pool.Len())))
		}
	}
	return points
}

// firstRound returns the round that training on a problem begins with.
func (st *Stage) firstRound(p *pde.Problem, s *State) Round {
	return Round{
		Number:  s.Round.Number + 1,
		Points:  newSampler(p).drawAll(seedOf(st.Seed, "training"), func(i int) int { return st.count(p, &p.Terms[i]) }),
		Weights: st.weights(p, s),
	}
}

// termsOf returns a problem's terms at these points.
func termsOf(p *pde.Problem, points []pde.Points, weights [][]float64) (terms []losses.Term) {
	for i, t := range p.Terms {
		terms = append(terms, losses.Term{Name: t.Name, Residuals: t.Residuals, Weights: weights[i], Points: points[i]})
	}
	return terms
}

// squares returns, for each point, the sum of the squares of a term's residuals.
func squares(residuals [][]float64) (sum []float64) {
	for _, r := range residuals {
		if sum == nil {
			sum = make([]float64, len(r))
		}
		for i, v := range r {
			sum[i] += v * v
		}
	}
	return sum
}

// spread returns at most n of the points, evenly by index.
func spread(points pde.Points, n int) pde.Points {
	if points.Len() <= n {
		return points
	}
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i * points.Len() / n
	}
	return points.Take(indices)
}
