package fit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn/pde"
)

// Findings are what a fit says of its measurements.
type Findings struct {
	Noise  map[string]float64 // Each column's standard deviation, by Column.Name, if it can be told.
	Misfit Misfit             // The largest.
	Rows   int
	// Absorbed is the factor by which the fit has made the misfit smaller than the noise; NaN if it has left none.
	Absorbed float64
	Remarks  []string // What a reader of the standard errors should know.
}

// Find returns the findings on a problem's columns, beside a model that has this relative numerical error.
func Find(p *pde.Problem, columns []Column, numerical float64) Findings {
	f, spare := Findings{Noise: map[string]float64{}, Absorbed: math.NaN()}, math.Inf(1)
	var estimated []Column
	for i, level := range Noise(columns) {
		c := columns[i]
		if f.Rows += len(c.Misfit); !math.IsNaN(level) {
			f.Noise[c.Name()] = level * stat.Mean(c.Points.Measured[1], nil)
		}
		misfit := c.misfit(p.Domain)
		if misfit.Share > max(f.Misfit.Share, aboveNumerical*numerical) && numerical < mostNumerical {
			f.Misfit = misfit
		}
		if misfit.Share == 0 && level > max(leastNoise, aboveNumerical*numerical)*Spread(c.Points) && c.uneven() {
			f.Remarks = append(f.Remarks, fmt.Sprintf("the noise of %s is uneven, or has outliers; the standard errors allow for that, and a column of sigma would sharpen the fit", c.Name()))
		}
		if times := c.beyondSigma(); times > aboveSigma {
			f.Remarks = append(f.Remarks, fmt.Sprintf("%s scatters %.2g times as much as its sigma, and the standard errors may be as much too small", c.Name(), times))
		}
		if c.Term.Sigma == nil {
			estimated = append(estimated, c)
			_, spare = pooled(estimated...)
		}
	}
	if _, left := pooled(columns...); left >= leastSpare {
		f.Absorbed = math.Sqrt(float64(f.Rows) / left)
	}
	switch {
	case spare < leastSpare && len(estimated) == len(columns):
		f.Remarks = append(f.Remarks, "the fit takes every measurement, and leaves none to tell their noise, so there are no standard errors: give sigma, or add rows")
	case spare < fewSpare:
		f.Remarks = append(f.Remarks, fmt.Sprintf("the measurements outnumber what is fitted by only %.0f, so the standard errors may be several times too small: give sigma, or add rows", spare))
	}
	return f
}

// Correlated returns a remark on each pair of unknowns that the data hardly tell apart.
func Correlated(names []string, covariance map[string]map[string]float64) (remarks []string) {
	for i, a := range names {
		for _, b := range names[:i] {
			if c := Correlation(covariance, a, b); math.Abs(c) > strongCorrelation {
				remarks = append(remarks, fmt.Sprintf("the data hardly tell %s from %s: their correlation is %.4f", b, a, c))
			}
		}
	}
	return remarks
}

// Correlation returns that of two unknowns.
func Correlation(covariance map[string]map[string]float64, a, b string) float64 {
	return covariance[a][b] / math.Sqrt(covariance[a][a]) / math.Sqrt(covariance[b][b])
}
