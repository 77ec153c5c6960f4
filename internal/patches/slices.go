package patches

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// line is a rule along one axis.
type line struct{ nodes, weights []float64 }

func gauss(span expr.Span, n int) line {
	l := line{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(l.nodes, l.weights, span.Low, span.High)
	return l
}

// product returns the rule that has one along each axis.
func product(rules []line) expr.Points {
	n := 1
	for _, l := range rules {
		n *= len(l.nodes)
	}
	points := expr.Points{X: expr.Zeros(len(rules), n), Weight: slices.Repeat([]float64{1}, n)}
	for i := range n {
		rest := i
		for axis, l := range rules {
			k := rest % len(l.nodes)
			points.X[axis][i], points.Weight[i], rest = l.nodes[k], points.Weight[i]*l.weights[k], rest/len(l.nodes)
		}
	}
	return points
}

// addSliceIntegrals adds integrals over space at as many times and parameters as the patches have freedom along those, by
// rules that follow the patches. It reports false, and adds nothing, if some box is cut.
func (y *system) addSliceIntegrals(forms []*form) bool {
	if slices.ContainsFunc(y.cells, func(c cell) bool { return !c.Whole }) {
		return false
	}
	d, moments := y.problem.Domain, product(y.momentRules())
	for m := range moments.Len() {
		var rules []expr.Points
		var cells []*cell
		volume := 0.0
		for i := range y.cells {
			c, own := &y.cells[i], []line{}
			for axis, span := range c.Box {
				if at := moments.X[axis][m]; d.Axes[axis].Role == geometry.Space {
					own = append(own, gauss(span, c.Degrees[axis]+2))
				} else if span.Low < at && at < span.High {
					own = append(own, line{[]float64{at}, []float64{1}})
				}
			}
			if len(own) == len(c.Box) {
				rules, cells = append(rules, product(own)), append(cells, c)
				volume += floats.Sum(rules[len(rules)-1].Weight)
			}
		}
		if cells == nil {
			continue
		}
		parts := y.newBlocks(forms, 1)
		for k, rule := range rules {
			rule.Measured = [][]float64{slices.Repeat([]float64{1 / volume}, rule.Len())}
			cells[k].add(integral(rule.Weight), rule, 1, parts)
		}
	}
	return true
}

// momentRules returns, along time and each parameter, Gauss's nodes between any two faces. Along space it has one node.
func (y *system) momentRules() []line {
	rules := make([]line, len(y.whole))
	for axis, a := range y.problem.Domain.Axes {
		if a.Role == geometry.Space {
			rules[axis] = line{[]float64{0}, []float64{1}}
			continue
		}
		var faces []float64
		degree := 0
		for _, c := range y.cells {
			faces, degree = append(faces, c.Box[axis].Low, c.Box[axis].High), max(degree, c.Degrees[axis])
		}
		slices.Sort(faces)
		faces = slices.CompactFunc(faces, func(a, b float64) bool { return max(a-b, b-a) < y.geometry.LeastWidth(axis)/4 })
		for k, low := range faces[:len(faces)-1] {
			l := gauss(expr.Span{Low: low, High: faces[k+1]}, degree+1)
			rules[axis] = line{append(rules[axis].nodes, l.nodes...), append(rules[axis].weights, l.weights...)}
		}
	}
	return rules
}
