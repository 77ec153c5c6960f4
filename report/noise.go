package report

import (
	"image/color"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/gopinn/gopinn/internal/bands"
	fitted "github.com/gopinn/gopinn/internal/fit"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// noisy says that the solution is a fit, with bands.
func (v *view) noisy() bool { return v.model.Fit != nil && v.model.Fit.Deviations != nil }

// noise returns the standard error that the measurements' noise leaves in a quantity.
func (v *view) noise(q quantity, points expr.Points) []float64 {
	return v.within(points, func(p expr.Points) []float64 {
		errors := expr.Zeros(1, p.Len())
		if err := bands.AddNoise(errors, v.model, func(m *models.Model) ([][]float64, error) {
			return losses.Predict(v.host, m, v.Problem, p, q.expr)
		}); err != nil {
			v.err = err
		}
		return errors[0]
	})
}

// band returns half the height of a quantity's 95% band, or nil if it has none.
func (v *view) band(q quantity, points expr.Points) []float64 {
	const standardErrors = 1.96
	if !v.noisy() || q.signed {
		return nil
	}
	noise := v.noise(q, points)
	return floats.ScaleTo(noise, standardErrors, noise)
}

// noiseMap draws a quantity's standard error on its first plane, if it has one.
func (v *view) noiseMap(s *section, q quantity) {
	const cells = 48 // Each deviation takes a pass over them.
	if !v.noisy() {
		return
	}
	p := v.planes(q.axes)[0]
	m, centres := v.blankMap(q, p, cells)
	m.values = v.noise(q, centres)
	shareScale(false, &m.colouring)
	s.show("standard error of "+q.name+v.where(p.at, q.axes, p.a, p.b), "It is what the noise of the measurements leaves open.", m)
}

// misfit draws the solution less the measurements, with its sign, so that any pattern shows.
func (v *view) misfit(s *section, q quantity, points expr.Points, values []float64) {
	if len(q.axes) != 1 {
		v.scattered(s, q, points, values, "at each point")
		return
	}
	axis, cloud := v.domain.Axes[q.axes[0]], series{colour: distinct(1)[0], style: dots}
	for _, i := range spaced(len(values), mostDots) {
		cloud.x, cloud.y = append(cloud.x, points.X[q.axes[0]][i]), append(cloud.y, values[i])
	}
	ch := &chart{series: []series{{x: []float64{slices.Min(cloud.x), slices.Max(cloud.x)}, y: []float64{0, 0}, colour: grey(0), style: dashes}, cloud}}
	ch.x.label, ch.y.label = axis.Name, "misfit"
	s.show(q.name+" at each point", sizes(values, false)+" Noise alone has no pattern.", ch)
}

// shade draws a series' band, on linear axes.
func (s series) shade(p *plot.Plot) {
	var upper, lower plotter.XYs
	for i := 0; s.band != nil && i <= len(s.band); i++ {
		if i < len(s.band) && expr.Finite(s.x[i]+s.y[i]+s.band[i]) {
			upper, lower = append(upper, plotter.XY{X: s.x[i], Y: s.y[i] + s.band[i]}), append(lower, plotter.XY{X: s.x[i], Y: s.y[i] - s.band[i]})
		} else if upper != nil {
			tint := color.NRGBAModel.Convert(s.colour).(color.NRGBA)
			tint.A = 0x40
			slices.Reverse(lower)
			p.Add(&plotter.Polygon{XYs: []plotter.XYs{append(upper, lower...)}, Color: tint})
			upper, lower = nil, nil
		}
	}
}

// correlations adds to a table of the unknowns a column of each one's correlations.
func correlations(t *table, names []string, covariance map[string]map[string]float64) {
	for k := 0; k < len(names)-1 && covariance != nil && len(names) <= mostLabels; k++ {
		t.Head = append(t.Head, "Correlation with "+names[k])
		for i, name := range names {
			var c cell
			if value := fitted.Correlation(covariance, name, names[k]); i > k && expr.Finite(value) {
				c.Text = plain(value, 3)
			}
			t.Rows[i] = append(t.Rows[i], c)
		}
	}
}
