package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gopinn/gopinn/pde/geometry"
)

// Misfit is the part of a column's distance from the model that is clearly not its noise.
type Misfit struct {
	Share float64 // Of the measurements' spread; 0 if there is none.
	Text  string
}

// systematic returns the misfit that neighbouring measurements share. It puts them in ever smaller bins, and compares the
// variance between the bins with that within them, by Fisher's test.
func (c Column) systematic(d *geometry.Domain) (found Misfit) {
	n, squares := float64(len(c.Misfit)), floats.MulTo(make([]float64, len(c.Misfit)), c.Misfit, c.Misfit)
	total := floats.Sum(squares)
	if !(total > 0) {
		return found
	}
	// Where a few rows have most of the noise, the others hardly count.
	effective := min(3*math.Pow(total/floats.Norm(squares, 2), 2)/n, 1)
	bins := c.oneBin()
	for depth, before := 0, 0; len(bins) > before && float64(len(bins)) <= 0.7*n; depth++ {
		between, peak, at := 0.0, 0.0, 0
		for _, bin := range bins {
			sum := 0.0
			for _, i := range bin {
				sum += c.Misfit[i]
			}
			part := sum * sum / float64(len(bin))
			if between += part; part > peak {
				peak, at = part, bin[len(bin)/2]
			}
		}
		count := float64(len(bins))
		within := max(total-between, 1e-15*total) / (n - count)
		f := distuv.F{D1: max(effective*count, 1), D2: max(effective*(n-count), 1)}
		share := math.Sqrt((between-count*within)/n) / Spread(c.Points)
		if share > found.Share && f.Survival(between/count/within) < byChance {
			found = Misfit{share, fmt.Sprintf("%s in data set %s departs from it systematically, by %.3g%% of its spread, most near %s",
				c.Term.Column, c.Term.Name, 100*share, d.Describe(c.Points, at))}
		}
		before, bins = len(bins), halves(bins, c.Points.X, depth)
	}
	return found
}

func (c Column) oneBin() [][]int {
	all := make([]int, len(c.Misfit))
	for i := range all {
		all[i] = i
	}
	return [][]int{all}
}

// halves splits each bin at its median along an axis, or the next along which it has any width. Measurements at one
// point stay together.
func halves(bins [][]int, x [][]float64, axis int) (halved [][]int) {
	for _, bin := range bins {
		cut := 0
		for k := 0; k < len(x) && cut == 0; k++ {
			along := x[(axis+k)%len(x)]
			slices.SortFunc(bin, func(a, b int) int { return cmp.Or(cmp.Compare(along[a], along[b]), a-b) })
			for i := 1; i < len(bin); i++ {
				if along[bin[i]] > along[bin[i-1]] && min(i, len(bin)-i) > min(cut, len(bin)-cut) {
					cut = i
				}
			}
		}
		if halved = append(halved, bin[cut:]); cut > 0 {
			halved = append(halved, bin[:cut])
		}
	}
	return halved
}

// beyondSigma returns how many times its given sigma a column's misfit clearly is, or 0.
func (c Column) beyondSigma() float64 {
	variance, spare := pooled(c)
	if c.Term.Sigma == nil || spare < leastSpare || (distuv.ChiSquared{K: spare}).Survival(variance*spare) > byChance {
		return 0
	}
	return math.Sqrt(variance)
}

// misfit returns the column's, whether it is systematic or only far above its sigma.
func (c Column) misfit(d *geometry.Domain) Misfit {
	found := c.systematic(d)
	if times := c.beyondSigma(); found.Share == 0 && times > farAboveSigma {
		return Misfit{times / Spread(c.Points), fmt.Sprintf("%s in data set %s departs from it by %.2g times its sigma of %.2g, which may be too small",
			c.Term.Column, c.Term.Name, times, stat.Mean(c.Points.Measured[1], nil))}
	}
	return found
}
