package outputs

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// sum is a weighted sum of an expression's values.
type sum struct {
	points expr.Points // Where it exists, with the weights.
	values []float64
	error  float64 // As an estimate of the integral or the extremum.
}

func (s sum) total() float64 { return floats.Dot(s.points.Weight, s.values) }

func (s sum) absolute() (total float64) {
	for i, v := range s.values {
		total += math.Abs(s.points.Weight[i] * v)
	}
	return total
}

// sums evaluates an expression on each of some rules, all at once.
func (s *Solution) sums(of *expr.Expr, rules []expr.Points) []sum {
	all := expr.Join(rules...)
	at, values, exists := s.evaluate(of, all)
	sums, from := make([]sum, len(rules)), 0
	for k, rule := range rules {
		to := from + rule.Len()
		if sums[k] = (sum{points: at.Slice(from, to), values: values[from:to]}); slices.Contains(exists[from:to], false) {
			sums[k].points = sums[k].points.Keep(exists[from:to])
			sums[k].values = expr.Points{X: [][]float64{values[from:to]}}.Keep(exists[from:to]).X[0]
		}
		from = to
	}
	return sums
}

func joined(sums []sum) (all sum) {
	sets := make([]expr.Points, len(sums))
	for k, s := range sums {
		sets[k], all.values, all.error = s.points, append(all.values, s.values...), all.error+s.error
	}
	all.points = expr.Join(sets...)
	return all
}

// overSpace returns a probe, an integral or a mean at a moment.
func (s *Solution) overSpace(r *pde.Reduction, moment []float64) (found sum) {
	section := s.section(r, moment)
	switch {
	case len(section.clauses) == 0:
		return sum{}
	case r.Kind == pde.Probe || section.pieces[0].Dimension == 0:
		found = s.sums(r.Of, []expr.Points{section.separate(moment, r.Kind == pde.Probe)})[0]
	case len(section.axes) > 3:
		found = s.randomly(r, section, moment)
	default:
		found = s.adaptively(r, section, moment)
	}
	if r.Kind == pde.Mean {
		share := 1 / floats.Sum(found.points.Weight)
		found.points.Weight, found.error = floats.ScaleTo(make([]float64, len(found.values)), share, found.points.Weight), share*found.error
	}
	return found
}

// adaptively integrates on the model's boxes, and halves those on which two rules differ most.
func (s *Solution) adaptively(r *pde.Reduction, section *section, moment []float64) sum {
	if section.parts == nil {
		check(section.divide(s.problem))
	}
	var cells, fresh []cell
	var sums []sum
	for _, p := range section.parts {
		fresh = append(fresh, p.cells(s.boxesOf(section.axes, moment))...)
	}
	budget := mostNodes
	if len(r.Axes) > 0 {
		budget /= curveShare
	}
	for round := 0; len(fresh) > 0; round++ {
		rules := s.rulesOf(fresh)
		for k := range rules {
			rules[k] = section.lift(rules[k], moment)
		}
		found := s.sums(r.Of, rules)
		for k, c := range fresh {
			coarse, fine := found[2*k], found[2*k+1]
			fine.error = math.Abs(fine.total() - coarse.total())
			if r.Kind == pde.Mean && len(fine.values) > 0 { // An error in the volume alone does not move it.
				fine.error = math.Abs(fine.total() - coarse.total() - stat.Mean(fine.values, fine.points.Weight)*(floats.Sum(fine.points.Weight)-floats.Sum(coarse.points.Weight)))
			}
			if fine.error > roughRule*fine.absolute() {
				fine.error *= roughMargin
			}
			cells, sums = append(cells, c), append(sums, fine)
		}
		if fresh = nil; round < mostHalvings {
			cells, sums, fresh = halveWorst(cells, sums, &budget)
		}
	}
	return joined(withoutFarNoise(s.problem.Domain, sums))
}

// halveWorst takes out the cells that have most of the error, as far as a budget of points goes, and returns their halves.
func halveWorst(cells []cell, sums []sum, budget *int) (kept []cell, keptSums []sum, halves []cell) {
	const share = 0.1
	var total, size, worst float64
	order := make([]int, len(sums))
	for i, s := range sums {
		order[i], total, size, worst = i, total+s.error, size+s.absolute(), max(worst, s.error)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sums[j].error, sums[i].error) })
	for _, i := range order {
		var own []cell
		if total > cells[i].closeEnough()*size && sums[i].error >= share*worst && *budget > 0 {
			own = cells[i].halves(sums[i].error)
		}
		if *budget -= 2 * len(own) * len(sums[i].values); own == nil {
			kept, keptSums = append(kept, cells[i]), append(keptSums, sums[i])
		}
		halves = append(halves, own...)
	}
	return kept, keptSums, halves
}

// rulesOf returns the two rules of each cell in turn. It keeps the latest, which the next moment or model mostly shares.
func (e *Evaluator) rulesOf(cells []cell) []expr.Points {
	const mostKept = 2_000_000
	if e.keptNodes > mostKept {
		e.rules, e.keptNodes = map[string][2]expr.Points{}, 0
	}
	rules, made := make([]expr.Points, 2*len(cells)), make([]string, len(cells))
	xla.Parallel(len(cells), func(i int) {
		key := cells[i].key()
		pair, known := e.rules[key]
		if !known {
			pair, made[i] = cells[i].rules(), key
		}
		copy(rules[2*i:], pair[:])
	})
	for i, key := range made {
		if key != "" {
			e.rules[key], e.keptNodes = [2]expr.Points(rules[2*i:]), e.keptNodes+rules[2*i].Len()+rules[2*i+1].Len()
		}
	}
	return rules
}

// randomly integrates over a region in many coordinates, by the mean of several quasi-Monte Carlo rules.
func (s *Solution) randomly(r *pde.Reduction, section *section, moment []float64) sum {
	nodes := randomNodes
	if len(r.Axes) > 0 {
		nodes /= curveShare
	}
	rules, totals := make([]expr.Points, randomRules), make([]float64, randomRules)
	for seed := range rules {
		rule := section.domain.Quadrature(geometry.Place{}, nil, nodes, uint64(seed))
		rule.Measured, rule.Group = nil, 0
		inside := make([]bool, rule.Len())
		for _, c := range section.clauses {
			for i, held := range holds(section.domain, c, nil, rule) {
				inside[i] = inside[i] || held
			}
		}
		rules[seed] = section.lift(rule.Keep(inside), moment)
		floats.Scale(1.0/randomRules, rules[seed].Weight)
	}
	sums := s.sums(r.Of, rules)
	all := joined(sums)
	for k, own := range sums {
		if totals[k] = own.total(); r.Kind == pde.Mean {
			totals[k] -= stat.Mean(all.values, all.points.Weight) * floats.Sum(own.points.Weight)
		}
	}
	all.error = 2 * math.Sqrt(randomRules) * stat.StdDev(totals, nil)
	return all
}
