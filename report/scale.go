package report

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
)

// colouring is values, and the colour bar on which they lie.
type colouring struct {
	values    []float64 // One that is not finite is left blank.
	low, high float64   // The ends of the bar.
	signed    bool      // Zero is in the middle of it.
}

// shades is the number of colours. With the blank they fill an 8-bit palette, and zero has one of its own.
const shades = 255

// shareScale gives some values one colour bar, with zero in its middle if they change sign. If they should be zero it
// may leave out a few extremes, and reports whether it has.
func shareScale(vanishing bool, all ...*colouring) (clipped bool) {
	const undershoot = 3e-3 // A smaller share of the largest value is less than one shade.
	var span extent
	var sizes []float64
	for _, c := range all {
		span.include(c.values...)
		for i := 0; vanishing && i < len(c.values); i += 7 {
			if expr.Finite(c.values[i]) {
				sizes = append(sizes, math.Abs(c.values[i]))
			}
		}
	}
	limit := max(-span.low, span.high)
	signed := vanishing || min(-span.low, span.high) > undershoot*limit
	if slices.Sort(sizes); len(sizes) > 100 { // A singular point would leave the rest of the map grey.
		if most := sizes[len(sizes)*99/100]; most > 0 && limit > 5*most {
			limit, clipped = 2*most, true
		}
	}
	if signed {
		span = extent{-limit, limit, true}
	}
	for _, c := range all {
		c.low, c.high = span.padded(0)
		c.signed = signed
	}
	return clipped
}

// palette has the shades, and then the blank.
func (c *colouring) palette() color.Palette {
	if c.signed {
		return append(diverging(shades), color.Transparent)
	}
	return append(sequential(shades), color.Transparent)
}

// shade returns a value's place in the palette.
func (c *colouring) shade(v float64) uint8 {
	if !expr.Finite(v) {
		return shades
	}
	return uint8(min(max((v-c.low)/(c.high-c.low)*shades, 0), shades-1))
}

const (
	barGap, barWidth = 12, 11
	barBelow         = 34 // The room that a bar takes under a picture.
)

// barBeside returns the room that a bar takes beside a picture.
func (c *colouring) barBeside() (labels vg.Length) {
	for _, tick := range (axis{}).ticks(c.low, c.high) {
		labels = max(labels, room(textStyle(10.5), tick.Label))
	}
	return barGap + barWidth + labels
}

// drawBar fills a rectangle with the colour bar, along its longer side, and labels it.
func (c *colouring) drawBar(canvas draw.Canvas, palette color.Palette, r vg.Rectangle) {
	size, style := r.Size(), textStyle(10.5)
	bar, length, label := image.NewPaletted(image.Rect(0, 0, shades, 1), palette), size.X, labelWidth
	for i := range bar.Pix {
		bar.Pix[i] = uint8(i)
	}
	upright := size.Y > size.X
	if style.XAlign = draw.XCenter; upright {
		bar.Rect, bar.Stride, length, label, style.XAlign = image.Rect(0, 0, 1, shades), 1, size.Y, labelHeight, draw.XLeft
		slices.Reverse(bar.Pix)
	}
	canvas.DrawImage(r, bar)
	var marks vg.Path // Inside the bar, since outside it one would read as a minus sign.
	for _, tick := range sparse((axis{}).ticks(c.low, c.high), length/vg.Length(c.high-c.low), label) {
		along := length * vg.Length((tick.Value-c.low)/(c.high-c.low))
		foot, inward, text := vg.Point{X: r.Min.X + along, Y: r.Min.Y}, vg.Point{Y: 4}, vg.Point{Y: -13}
		if upright {
			foot, inward, text = vg.Point{X: r.Max.X, Y: r.Min.Y + along}, vg.Point{X: -4}, vg.Point{X: 4, Y: -3.5}
		}
		marks.Move(foot)
		marks.Line(foot.Add(inward))
		canvas.FillText(style, foot.Add(text), tick.Label)
	}
	stroke(canvas, marks, color.Black, 0.5)
}

func stroke(c draw.Canvas, path vg.Path, colour color.Color, width vg.Length) {
	if path != nil {
		c.SetLineStyle(draw.LineStyle{Color: colour, Width: width})
		c.Stroke(path)
	}
}
