package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
)

// axis says how values are laid along one side of a drawing.
type axis struct {
	label string
	log   bool     // Positions are the logarithms of values.
	whole bool     // Ticks are at whole numbers.
	names []string // The values 0, 1, ... stand for these.
}

// position returns where a value lies on the axis, which is not finite if it has no place there.
func (a axis) position(v float64) float64 {
	if a.log {
		return math.Log10(v)
	}
	return v
}

// apply sets up one of a plot's axes for positions from low to high.
func (a axis) apply(to *plot.Axis, low, high float64) {
	to.Min, to.Max, to.Padding = low, high, 0
	to.Label.TextStyle.Font, to.Label.Padding = textStyle(11.5).Font, 3
	to.Label.Text = fit(to.Label.TextStyle, a.label, 220)
	to.Tick.Label.Font, to.Tick.Length = textStyle(10.5).Font, 4
	to.Tick.Marker = plot.ConstantTicks(a.ticks(low, high))
}

// ticks are at round numbers. The library's own are too few, and lose their digits on very small or narrow ranges.
func (a axis) ticks(low, high float64) (ticks []plot.Tick) {
	if a.names != nil {
		for i, name := range a.names {
			if every := (len(a.names) + 7) / 8; i%every == 0 {
				ticks = append(ticks, plot.Tick{Value: float64(i), Label: fit(textStyle(10.5), name, vg.Length(280*every/len(a.names)))})
			}
		}
		return ticks
	}
	if a.log && high-low < 2 {
		for decade := math.Floor(low); decade <= high; decade++ {
			for _, m := range []float64{1, 2, 5} {
				if at := decade + math.Log10(m); at >= low && at <= high {
					ticks = append(ticks, plot.Tick{Value: at, Label: power(m, decade)})
				}
			}
		}
		return ticks
	}
	step := roundStep((high - low) / 7.5)
	if a.log || a.whole {
		step = max(step, 1)
	}
	size := max(math.Abs(low), math.Abs(high))
	for k := math.Ceil(low/step - 1e-9); k*step <= high+1e-9*step && len(ticks) < 12; k++ {
		v := min(max(k*step, low), high)
		label := plain(k*step, 14)
		if a.log {
			label = power(1, k*step)
		} else if k == 0 {
			label = "0"
		} else if size < 2e-3 || size >= 1e6 {
			decade := math.Floor(math.Log10(math.Abs(k*step)) + 1e-12)
			label = plain(k*step/math.Pow(10, decade), 14) + "e" + plain(decade, 4)
		}
		if k < 0 && !a.log {
			label = "−" + label[1:]
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	return ticks
}

// drawPlot draws p with no tick labels that would run into each other, and returns the part of c that the data take. Given
// the room for the data, fit returns how much of it they use; it may be nil.
func drawPlot(p *plot.Plot, c draw.Canvas, fit func(room vg.Point) vg.Point) draw.Canvas {
	size := p.DataCanvas(c).Size()
	if fit != nil {
		size = fit(size)
	}
	p.X.Tick.Marker = sparse(p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max), size.X/vg.Length(p.X.Max-p.X.Min), labelWidth)
	p.Y.Tick.Marker = sparse(p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max), size.Y/vg.Length(p.Y.Max-p.Y.Min), labelHeight)
	for round := 0; round < 2 && fit != nil; round++ { // The margins that labels need change with the size.
		room := p.DataCanvas(c).Size()
		spare := room.Sub(fit(room)).Scale(0.5)
		c = draw.Crop(c, spare.X, -spare.X, spare.Y, -spare.Y)
	}
	p.Draw(c)
	return p.DataCanvas(c)
}

func labelWidth(label string) vg.Length { return room(textStyle(10.5), label) + 2 }
func labelHeight(string) vg.Length      { return 12 }

// sparse takes the label from each tick that is too near the last one labelled. A position of 1 is scale long.
func sparse(ticks []plot.Tick, scale vg.Length, size func(string) vg.Length) plot.ConstantTicks {
	ticks = slices.Clone(ticks)
	for last, i := 0, 1; i < len(ticks); i++ {
		if 2*scale*vg.Length(ticks[i].Value-ticks[last].Value) < size(ticks[i].Label)+size(ticks[last].Label) {
			ticks[i].Label = ""
		} else {
			last = i
		}
	}
	return ticks
}

// power writes m × 10^decade.
func power(m, decade float64) string {
	if decade >= -2 && decade <= 3 {
		return plain(m*math.Pow(10, decade), 6)
	}
	return plain(m, 1) + "e" + plain(decade, 4)
}

// roundStep returns the first of 1, 2, 5, 10, ... times a power of ten that is at least step.
func roundStep(step float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(step)))
	for _, m := range []float64{1, 2, 5} {
		if m*unit >= step {
			return m * unit
		}
	}
	return 10 * unit
}

// extent is the range of some finite numbers.
type extent struct {
	low, high float64
	any       bool
}

func (e *extent) include(values ...float64) {
	for _, v := range values {
		if !expr.Finite(v) {
			continue
		}
		if !e.any {
			*e = extent{v, v, true}
		}
		e.low, e.high = min(e.low, v), max(e.high, v)
	}
}

// padded returns the range with a margin, and with some width even if the numbers are all the same.
func (e extent) padded(margin float64) (low, high float64) {
	size := max(math.Abs(e.low), math.Abs(e.high))
	pad := margin * (e.high - e.low)
	if size < 1e-300 {
		pad = 1
	} else if e.high-e.low < 1e-11*size {
		pad = size / 10
	}
	return e.low - pad, e.high + pad
}
