package predict

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopinn/gopinn/internal/bands"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

// nameBands names a column of standard errors for each after the coordinates.
func (p *Prediction) nameBands() error {
	for _, name := range p.Names[p.Axes:] {
		if slices.Contains(p.Names, name+"_se") {
			return pde.Invalid("the standard error of %[1]s is called %[1]s_se, and so is another column: ask for that as (%[1]s_se), or rename it", name)
		}
		p.Names = append(p.Names, name+"_se")
	}
	return nil
}

// errors returns the model of the numerical error, which is refined if its bands are wanted.
func (s source) errors(refined bool) (*bands.Errors, error) {
	if e := s.numerical[refined]; e != nil {
		return e, nil
	}
	e, err := bands.New(s.host, s.Model, s.Problem, s.EstimatedError)
	if err == nil && refined {
		err = e.Refine()
	}
	if err == nil {
		s.numerical[refined] = e
	}
	return e, err
}

// addNoise adds to the expressions' errors what the noise of any measurements causes.
func (s source) addNoise(errors [][]float64, points expr.Points, es []*expr.Expr) error {
	evaluator := outputs.New(s.host, s.Problem)
	return bands.AddNoise(errors, s.Model, func(m *models.Model) ([][]float64, error) {
		points, err := evaluator.On(m).Measure(points, es...)
		if err != nil {
			return nil, err
		}
		return losses.Predict(s.host, m, s.Problem, points, es...)
	})
}

// remarks names the columns that are mostly no larger than their errors. It looks at a sample of the rows, and makes the
// model of the errors if none is given.
func (p *Prediction) remarks(s source, e *bands.Errors, es []*expr.Expr) (remarks []string, err error) {
	const sampled, mostNamed = 512, 5
	var rows []int
	for _, i := range sampleRows(p.Len(), 8*sampled) {
		solved := slices.ContainsFunc(p.Columns[p.Axes:], func(column []float64) bool { return !math.IsNaN(column[i]) })
		if solved && len(rows) < sampled {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return nil, nil
	}
	if e == nil {
		if e, err = s.errors(false); err != nil {
			return nil, err
		}
	}
	columns := expr.Points{X: p.Columns[:p.Axes+len(es)]}.Take(rows).X
	lost, err := e.FindLost(s.Problem.Domain.Coordinates(expr.Points{X: columns[:p.Axes]}), columns[p.Axes:], es...)
	for _, l := range lost[:min(len(lost), mostNamed)] {
		remarks = append(remarks, fmt.Sprintf("at %.0f%% of the points %s is smaller than its numerical error, about %.0e, and cannot be told from zero",
			100*l.Share, p.Names[p.Axes+l.Index], l.Error))
	}
	if len(lost) > mostNamed {
		remarks = append(remarks, fmt.Sprintf("the same holds for %d more of the columns", len(lost)-mostNamed))
	}
	return remarks, err
}

// sampleRows returns at most so many of n rows, in no order. A stride could fall in with a grid's.
func sampleRows(n, most int) []int {
	rng := rand.New(rand.NewPCG(0, 0))
	if n <= most {
		return rng.Perm(n)
	}
	rows := make([]int, most)
	for i := range rows {
		rows[i] = rng.IntN(n)
	}
	return rows
}
