package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// Column is one measured column of a data set, beside a model.
type Column struct {
	Term   *pde.Term
	Points expr.Points // As Readings gives them, in any order.
	Misfit []float64   // The model less the measurement, over any sigma.
	Used   float64     // How many degrees of freedom the model has taken from it: the sum of its leverages.
}

// Readings returns the points of a data term. They have two measured columns: the values, and their sigma or else 1.
func Readings(p *pde.Problem, t *pde.Term) expr.Points {
	within := t.Within(p.Domain)
	points := within.Data
	if points.Measured = [][]float64{points.Measured[0], within.Sigma}; within.Sigma == nil {
		points.Measured[1] = slices.Repeat([]float64{1}, points.Len())
	}
	return points
}

// Name is that of the set and the column.
func (c Column) Name() string { return c.Term.Name + "." + c.Term.Column }

// Spread returns how much some Readings vary, in the units of a Misfit.
func Spread(points expr.Points) float64 {
	if points.Len() == 0 {
		return 1
	}
	mean, deviation := stat.PopMeanStdDev(points.Measured[0], nil)
	if deviation <= 1e-12*math.Abs(mean) {
		deviation = cmp.Or(math.Abs(mean), 1)
	}
	return deviation / stat.HarmonicMean(points.Measured[1], nil)
}

func (c Column) spare() float64 { return max(float64(len(c.Misfit))-c.Used, 0) }

// pooled returns the mean square misfit of some columns, and its degrees of freedom.
func pooled(columns ...Column) (variance, spare float64) {
	for _, c := range columns {
		for _, v := range c.Misfit {
			variance += v * v
		}
		spare += c.spare()
	}
	return variance / spare, spare
}

// Noise returns each column's standard deviation, in the units of its Misfit: 1 where sigma is given, and NaN where no
// rows are left to tell it. A data set has one level, unless its columns clearly differ.
func Noise(columns []Column) []float64 {
	levels, worst := make([]float64, len(columns)), math.NaN()
	for i, c := range columns {
		set := slices.DeleteFunc(slices.Clone(columns), func(o Column) bool { return o.Term.Name != c.Term.Name || o.Term.Sigma != nil })
		if differ(set, differing) {
			set = columns[i : i+1]
		}
		variance, spare := pooled(set...)
		switch {
		case c.Term.Sigma != nil:
			levels[i] = 1
		case spare < leastSpare:
			levels[i] = math.NaN()
			continue
		default:
			levels[i] = math.Sqrt(variance)
		}
		if share := levels[i] / Spread(c.Points); !(share <= worst) {
			worst = share
		}
	}
	for i, c := range columns {
		if math.IsNaN(levels[i]) { // It is taken for as noisy as the worst of the others.
			levels[i] = worst * Spread(c.Points)
		}
	}
	return levels
}

// differ says that the columns' levels of noise do, by more than they would with this chance. It is Bartlett's test.
func differ(columns []Column, chance float64) bool {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c Column) bool { return c.spare() < leastSpare })
	if len(columns) < 2 {
		return false
	}
	all, spare := pooled(columns...)
	statistic, inverses, freedom := 0.0, -1/spare, float64(len(columns)-1)
	for _, c := range columns {
		own, spare := pooled(c)
		statistic, inverses = statistic+spare*math.Log(all/own), inverses+1/spare
	}
	return statistic/(1+inverses/(3*freedom)) > distuv.ChiSquared{K: freedom}.Quantile(1-chance)
}

// uneven says that the column's noise is clearly larger in some places than in others, beyond what any sigma says.
func (c Column) uneven() bool {
	bins := c.oneBin()
	for depth := 0; depth < unevenDepth && len(c.Misfit) >= 2*len(bins)*leastBin; depth++ {
		bins = halves(bins, c.Points.X, depth)
	}
	var parts []Column
	for _, bin := range bins {
		parts = append(parts, Column{Misfit: expr.Points{X: [][]float64{c.Misfit}}.Take(bin).X[0], Used: c.Used / float64(len(bins))})
	}
	return c.Term.Sigma == nil && differ(parts, unevenByChance)
}

// NoiseByRow returns the standard deviation of each row of a column that has this Noise. Where that is uneven, each row's
// own misfit stands for it (White, Econometrica 48, 1980).
func (c Column) NoiseByRow(noise float64) []float64 {
	if !c.uneven() {
		return slices.Repeat([]float64{noise}, len(c.Misfit))
	}
	return floats.ScaleTo(make([]float64, len(c.Misfit)), math.Sqrt(float64(len(c.Misfit))/c.spare()), c.Misfit)
}

// Weights returns the levels by which the columns should be divided, from their Noise. Measurements that are nearly exact
// must not leave the others no weight at all.
func Weights(columns []Column, noise []float64) []float64 {
	worst, weights := leastNoise/widestNoise, make([]float64, len(columns))
	for i, c := range columns {
		if share := noise[i] / Spread(c.Points); share > worst {
			worst = share
		}
	}
	for i, c := range columns {
		if weights[i] = noise[i]; c.Term.Sigma == nil && !(noise[i] > widestNoise*worst*Spread(c.Points)) {
			weights[i] = widestNoise * worst * Spread(c.Points)
		}
	}
	return weights
}
