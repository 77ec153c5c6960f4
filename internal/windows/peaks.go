package windows

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/lanes"
	"github.com/gopinn/gopinn/pde/expr"
)

// peak is a function of the fields or of time that may be narrow, such as a latent heat's, and the expressions at whose
// zeros it would be. A window could pass over it with no node the wiser.
type peak struct {
	value   *expr.Expr
	centres []*expr.Expr
}

// findPeaks makes a program of the peaks of an instant's residuals, each followed by its centres.
func (m *March) findPeaks(residuals []*expr.Expr) {
	var all []*expr.Expr
	expr.Walk(func(e *expr.Expr) {
		if p := peakOf(e); p.centres != nil {
			share := peakApproach
			if e.Op == expr.OpIf { // No window would resolve it, but a node on it shows it.
				share = 1
			}
			all, m.centres, m.peakShares = append(append(all, p.value), p.centres...), append(m.centres, len(p.centres)), append(m.peakShares, share)
		}
	}, residuals...)
	m.peaks = expr.Compile(all...)
}

func peakOf(e *expr.Expr) peak {
	const mostKnots = 256
	p := peak{value: e}
	add := func(centre *expr.Expr) {
		if centre.Has(expr.OpField, expr.OpMeasured) {
			p.centres = append(p.centres, centre)
		}
	}
	within := func(argument *expr.Expr) {
		expr.Walk(func(inner *expr.Expr) {
			if inner.Name == "abs" || inner.Name == "cosh" || inner.Op == expr.OpPow && inner.Args[1].Op == expr.OpNumber && math.Mod(inner.Args[1].Value, 2) == 0 {
				add(inner.Args[0])
			}
		}, argument)
	}
	switch {
	case e.Has(expr.OpNormal) || slices.ContainsFunc(expr.Leaves(expr.OpField, e), func(leaf *expr.Expr) bool { return leaf.Derivative != "" }):
	case slices.Contains([]string{"sech", "tanh", "erf", "atan"}, e.Name):
		add(e.Args[0])
		within(e.Args[0])
	case e.Name == "exp" || e.Op == expr.OpIf || e.Op == expr.OpPow && e.Args[1].Value < 0:
		within(e.Args[0])
	case e.Op == expr.OpDiv:
		p.value = expr.Div(expr.Number(1), e.Args[1])
		within(e.Args[1])
	case e.Op == expr.OpCurve && e.Args[0].Has(expr.OpField):
		for _, knot := range e.Curve.Knots[:min(len(e.Curve.Knots), mostKnots)] {
			add(expr.Sub(e.Args[0], expr.Number(knot)))
		}
	}
	return p
}

// track is the fields and their rates of change at some points, by node of a window.
type track struct {
	*window
	points expr.Points
	values [][]float64 // By field of the instant, in lanes.
}

// hidden returns the share of a window to take if it passes over a peak that its nodes do not show, or 1.
func (m *March) hidden(w *window) float64 {
	const mostTried = 8 // Crossings of one peak.
	if m.centres == nil {
		return 1
	}
	y, first := m.solver.system, 1.0
	t := track{window: w, points: y.points()}
	for _, values := range w.values {
		t.values = append(t.values, y.valuesAt(values)...)
	}
	found := m.peaks.Run(t.everywhere())
	before := m.peaks.Run(t.atStart(y))
	for k, peak := 0, 0; k < len(m.centres); k, peak = k+1, peak+1+m.centres[k] {
		tried := 0
		for centre := peak + 1; centre <= peak+m.centres[k]; centre++ {
			for i := 0; i < len(found[centre]) && tried < mostTried; i++ {
				point, node, low, from := i/width, i%width, 0.0, before[centre][i/width]
				if node > 0 {
					low, from = w.nodes[node-1], found[centre][i-1]
				}
				if !(from*found[centre][i] < 0) || low >= first {
					continue
				}
				tried++
				share := expr.RefineRoot(func(share float64) float64 { return m.peaks.Run(t.at(point, share))[centre][0] }, low, w.nodes[node], from, found[centre][i])
				there, nodes := m.peaks.Run(t.at(point, share))[peak][0], lanes.At(found[peak], point)[:]
				miss := math.Abs(there - w.interpolated(nodes, share))
				if miss > peakMiss*max(math.Abs(there), floats.Norm(nodes, math.Inf(1))) && miss > leastPeak && share*w.Width() > leastPeakLength*m.span.Width() && share*m.peakShares[k] < 1-crossingSlack {
					first = min(first, share*m.peakShares[k])
				}
			}
		}
	}
	return first
}

// interpolated returns the polynomial through some values at the nodes, at a share of the window.
func (w *window) interpolated(values []float64, share float64) float64 {
	at, end := legendre01(share), legendre01(1)
	floats.Sub(at[:], end[:])
	return values[last] + floats.Dot(lanes.Times(values, w.withoutStart), at[1:])
}

// everywhere returns the track at all its points and nodes.
func (t track) everywhere() expr.Values {
	points := expr.Points{Measured: [][]float64{slices.Repeat(t.given[:width], t.points.Len())}}
	for _, x := range t.points.X {
		points.X = append(points.X, lanes.Repeat(x))
	}
	return expr.Values{Points: points, Field: func(field int, _ expr.Derivative) []float64 { return t.values[field] }}
}

// atStart returns it at all its points at the start. The rates of change are those of the first node.
func (t track) atStart(y *system) expr.Values {
	points, start := t.points, append(y.valuesAt(t.start), t.values[len(t.values)/2:]...)
	points.Measured = [][]float64{slices.Repeat([]float64{t.Low}, points.Len())}
	return expr.Values{Points: points, Field: func(field int, _ expr.Derivative) []float64 { return lanes.One(start[field], 0) }}
}

// at returns it at one point and a share of the window.
func (t track) at(point int, share float64) expr.Values {
	points := t.points.Slice(point, point+1)
	points.Measured = [][]float64{{t.At(share)}}
	return expr.Values{Points: points, Field: func(field int, _ expr.Derivative) []float64 {
		return []float64{t.interpolated(lanes.At(t.values[field], point)[:], share)}
	}}
}
