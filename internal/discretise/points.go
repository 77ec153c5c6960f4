package discretise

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
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// Seed derives the seed of one random choice from the stage's.
func Seed(seed uint64, purpose ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, seed, purpose) // A hash never fails to write.
	return h.Sum64()
}

// DefaultCount returns how many points a term trains on unless told.
func DefaultCount(p *pde.Problem, t *pde.Term) int {
	dimension := p.Dimension(t)
	if t.Kind == pde.Equation {
		return 256 * []int{1, 1, 4, 8}[min(dimension, 3)] / min(len(p.Fields), max(dimension, 1), 2)
	}
	return []int{128, 128, 384, 768}[min(dimension, 3)]
}

// Sampler draws the points of a problem's terms.
type Sampler struct {
	*pde.Problem
	thin []pde.Thin
}

// NewSampler finds the thin features of a problem, which each draw then covers.
func NewSampler(p *pde.Problem) Sampler { return Sampler{p, p.Thin()} }

// Fixed says that a term has the points that it has, however many are asked for.
func (s Sampler) Fixed(term int) bool {
	t := &s.Terms[term]
	return t.Integral || s.Dimension(t) == 0
}

// draw returns n points spread evenly, and more on each feature of the term that is too thin for those.
func (s Sampler) draw(term, n int, seed uint64) expr.Points {
	t := &s.Terms[term]
	points := s.Sample(t, n, Seed(seed, term))
	if t.Sigma != nil {
		points.Weight = rowWeights(s.Problem, t)
	}
	if s.Fixed(term) {
		return points
	}
	points.Weight = slices.Repeat([]float64{1}, points.Len())
	for i, thin := range s.thin {
		if thin.Term != t.Name {
			continue
		}
		more, share := s.SampleThin(thin, max(n/8, 32), Seed(seed, term, i)), 1.0
		for axis, a := range s.Domain.Axes {
			if more.Len() > 0 && floats.Min(more.X[axis]) < floats.Max(more.X[axis]) {
				share *= min((thin.High[axis]-thin.Low[axis])/(a.High-a.Low), 1)
			}
		}
		// Weighted so, the term is still a mean over its place.
		more.Weight = slices.Repeat([]float64{math.Sqrt(share * float64(n) / float64(max(more.Len(), 1)))}, more.Len())
		points = expr.Join(points, more)
	}
	return points
}

// Draw draws for every term.
func (s Sampler) Draw(seed uint64, count func(term int) int) (points []expr.Points) {
	for i := range s.Terms {
		points = append(points, s.draw(i, count(i), seed))
	}
	return points
}

// ImportanceSample draws for every term from a pool several times larger, half of the points by their squared residuals.
// Their weights make up for that, so each term is still a mean, and a far surer one where the residual is peaked.
func (s Sampler) ImportanceSample(b *xla.Backend, m *models.Model, weights [][]float64, seed uint64, count func(term int) int) []expr.Points {
	const poolSize = 8
	points := s.Draw(seed, func(i int) int { return poolSize * count(i) })
	loss := losses.New(b.Brief(), m, s.Problem, Terms(s.Problem, points, weights), false)
	defer loss.Free()
	r := loss.Residuals(m.Theta())
	for i, pool := range points {
		byPoint := Squares(loss.Of(r, i))
		total := floats.Sum(byPoint)
		if s.Fixed(i) || !(total > 0) || math.IsInf(total, 1) {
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
