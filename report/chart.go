package report

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
)

// chart is curves and dots on two axes.
type chart struct {
	x, y   axis
	series []series
	marks  []mark
	faces  []float64 // Of patches' boxes.
}

// series has a gap at each point that has no place on the axes.
type series struct {
	label  string // For the legend, which shows each label once.
	x, y   []float64
	spread []float64 // Half the height of each point's error bar; may be nil.
	band   []float64 // Half the height of a shaded band around a line; may be nil.
	colour color.Color
	style  style
}

type style int

const (
	line style = 1 << iota
	dashes
	dots
)

// mark is a named vertical line.
type mark struct {
	x     float64
	label string
}

// mostLabels is the largest legend that leaves room for the chart.
const mostLabels = 12

func (ch *chart) add(s series) { ch.series = append(ch.series, s) }

var errNothing = errors.New("there are no finite values to draw")

func (ch *chart) draw(c draw.Canvas) error {
	p := plot.New()
	p.BackgroundColor = nil
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = grey(0xc8), grey(0xc8)
	p.Add(grid)
	var xs, ys extent
	var legend []legendEntry
	margin := 0.0
	for _, s := range ch.series {
		pieces := ch.pieces(s, &xs, &ys)
		thumbs := s.plot(p, pieces)
		if s.style&dots != 0 {
			margin = 0.04
		}
		if len(pieces) > 0 && s.label != "" && !slices.ContainsFunc(legend, func(e legendEntry) bool { return e.label == s.label }) {
			legend = append(legend, legendEntry{s.label, thumbs})
		}
	}
	if !xs.any {
		return errNothing
	}
	for _, m := range ch.marks {
		xs.include(m.x)
		margin = 0.04 // Room for the last label.
	}
	ch.x.frame(&p.X, xs, margin)
	ch.y.frame(&p.Y, ys, 0.05)
	if len(legend) <= mostLabels {
		c = drawLegend(c, legend)
	}
	c = drawPlot(p, c, nil)
	ch.drawMarks(c, p)
	drawFaces(c, p, ch.faces)
	return nil
}

// frame fits an axis around some positions.
func (a axis) frame(to *plot.Axis, e extent, margin float64) {
	if a.names != nil {
		e, margin = extent{-0.5, float64(len(a.names)) - 0.5, true}, 0
	} else if lack := 0.8 - (e.high - e.low); a.log && lack > 0 { // So that there are two ticks.
		e.include(e.low-lack/2, e.high+lack/2)
	}
	low, high := e.padded(margin)
	a.apply(to, low, high)
}

// pieces returns the positions of a series' points, split at its gaps, and widens the extents to hold them.
func (ch *chart) pieces(s series, xs, ys *extent) (pieces []plotter.XYs) {
	joined := false
	for i := range s.x {
		x, y := ch.x.position(s.x[i]), ch.y.position(s.y[i])
		if !expr.Finite(x) || !expr.Finite(y) {
			joined = false
			continue
		}
		if !joined {
			pieces, joined = append(pieces, nil), true
		}
		pieces[len(pieces)-1] = append(pieces[len(pieces)-1], plotter.XY{X: x, Y: y})
		xs.include(x)
		ys.include(y)
		if s.spread != nil {
			ys.include(y-s.spread[i], y+s.spread[i])
		}
		if s.band != nil && expr.Finite(s.band[i]) {
			ys.include(y-s.band[i], y+s.band[i])
		}
	}
	return pieces
}

// plot adds the series to p, and returns its likeness for the legend.
func (s series) plot(p *plot.Plot, pieces []plotter.XYs) (thumbs []plot.Thumbnailer) {
	pen := draw.LineStyle{Color: s.colour, Width: 1.6}
	if s.style&dashes != 0 {
		pen.Width, pen.Dashes = 1, []vg.Length{3, 3}
	}
	glyph := draw.GlyphStyle{Color: s.colour, Radius: 2.4, Shape: draw.CircleGlyph{}}
	if len(s.x) > 60 {
		glyph.Radius = 1.2
	}
	s.shade(p)
	for _, piece := range pieces {
		if s.style&(line|dashes) != 0 {
			p.Add(&plotter.Line{XYs: piece, LineStyle: pen})
		}
		if s.style&dots != 0 || len(piece) == 1 {
			p.Add(&plotter.Scatter{XYs: piece, GlyphStyle: glyph})
		}
	}
	for i, spread := range s.spread { // Only on linear y axes.
		if expr.Finite(spread) && len(pieces) == 1 && len(pieces[0]) == len(s.spread) {
			at := pieces[0][i]
			p.Add(&plotter.Line{XYs: plotter.XYs{{X: at.X, Y: at.Y - spread}, {X: at.X, Y: at.Y + spread}}, LineStyle: draw.LineStyle{Color: s.colour, Width: 1}})
		}
	}
	if s.style&(line|dashes) != 0 {
		thumbs = append(thumbs, &plotter.Line{LineStyle: pen})
	}
	if s.style&dots != 0 {
		thumbs = append(thumbs, &plotter.Scatter{GlyphStyle: glyph})
	}
	return thumbs
}

type legendEntry struct {
	label  string
	thumbs []plot.Thumbnailer
}

// drawLegend sets the entries in rows above the chart, where they hide nothing, and returns the room that is left.
func drawLegend(c draw.Canvas, entries []legendEntry) draw.Canvas {
	const indent, thumb, gap, row = 8, 14, 6, 13
	style := textStyle(10.5)
	x := c.Max.X
	for _, e := range entries {
		label := fit(style, e.label, 280)
		width := thumb + 3 + room(style, label)
		if x+width > c.Max.X {
			x, c.Max.Y = c.Min.X+indent, c.Max.Y-row
		}
		for _, t := range e.thumbs {
			t.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
				Min: vg.Point{X: x, Y: c.Max.Y + 4}, Max: vg.Point{X: x + thumb, Y: c.Max.Y + 14}}})
		}
		c.FillText(style, vg.Point{X: x + thumb + 3, Y: c.Max.Y + 5.5}, label)
		x += width + gap
	}
	return c
}

func (ch *chart) drawMarks(c draw.Canvas, p *plot.Plot) {
	style := textStyle(10)
	style.Color, style.Rotation = grey(0x55), math.Pi/2
	free := c.Min.X - 1 // Where the label before ends.
	for _, m := range ch.marks {
		x := c.X(p.X.Norm(m.x))
		c.StrokeLine2(draw.LineStyle{Color: grey(0x77), Width: 0.7, Dashes: []vg.Length{2, 2}}, x, c.Min.Y, x, c.Max.Y)
		if x > free {
			free = x + 10
			c.FillText(style, vg.Point{X: free, Y: c.Min.Y + 3}, fit(style, m.label, 90))
		}
	}
}
