package report

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// heatmap is values over a rectangle, as colours. It is an image, since a shape for each cell would be megabytes.
type heatmap struct {
	x, y      geometry.Axis
	n         int
	values    []float64      // At the centres of n × n cells, x fastest. One that is not finite is left blank.
	low, high float64        // The ends of the colour bar.
	signed    bool           // Zero is in the middle of it.
	boxes     [][2]expr.Span // Of patches.
}

// shades is the number of colours. With the blank they fill an 8-bit palette, and zero has one of its own.
const shades = 255

// shareScale gives maps one colour bar, and reports whether that leaves out a few extreme values.
func shareScale(signed bool, maps ...*heatmap) (clipped bool) {
	var all extent
	var sizes []float64
	for _, m := range maps {
		all.include(m.values...)
		for i := 0; signed && i < len(m.values); i += 7 {
			if expr.Finite(m.values[i]) {
				sizes = append(sizes, math.Abs(m.values[i]))
			}
		}
	}
	if signed {
		limit := max(-all.low, all.high)
		if slices.Sort(sizes); len(sizes) > 100 { // A singular point would leave the rest of the map grey.
			if most := sizes[len(sizes)*99/100]; most > 0 && limit > 5*most {
				limit, clipped = 2*most, true
			}
		}
		all = extent{-limit, limit, true}
	}
	for _, m := range maps {
		m.low, m.high = all.padded(0)
		m.signed = signed
	}
	return clipped
}

func (m *heatmap) draw(c draw.Canvas) error {
	if !slices.ContainsFunc(m.values, expr.Finite) {
		return errNothing
	}
	colours := sequential(shades)
	if m.signed {
		colours = diverging(shades)
	}
	palette := append(color.Palette(colours), color.Transparent)
	img := image.NewPaletted(image.Rect(0, 0, m.n, m.n), palette)
	for i, v := range m.values {
		shade := float64(shades)
		if expr.Finite(v) {
			shade = min(max((v-m.low)/(m.high-m.low)*shades, 0), shades-1)
		}
		img.Pix[(m.n-1-i/m.n)*m.n+i%m.n] = uint8(shade)
	}
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(plotter.NewImage(img, m.x.Low, m.y.Low, m.x.High, m.y.High))
	axis{label: m.x.Name}.apply(&p.X, m.x.Low, m.x.High)
	axis{label: m.y.Name}.apply(&p.Y, m.y.Low, m.y.High)

	ticks, labels := axis{}.ticks(m.low, m.high), vg.Length(0)
	for _, tick := range ticks {
		labels = max(labels, room(textStyle(10.5), tick.Label))
	}
	c = m.toScale(p, draw.Crop(c, 0, -(barGap+barWidth+labels), 0, -2))
	c = drawPlot(p, c)
	drawBoxes(c, p, m.boxes)
	m.drawBar(c, palette, ticks)
	return nil
}

// toScale narrows the canvas so that a circle in space is round, unless the map would become a sliver.
func (m *heatmap) toScale(p *plot.Plot, c draw.Canvas) draw.Canvas {
	shape := vg.Length((m.x.High - m.x.Low) / (m.y.High - m.y.Low))
	if m.x.Role != geometry.Space || m.y.Role != geometry.Space || shape > 3 || shape < 0.5 {
		return c
	}
	size := p.DataCanvas(c).Size()
	dx, dy := max(0, size.X-size.Y*shape)/2, max(0, size.Y-size.X/shape)/2
	return draw.Crop(c, dx, -dx, dy, -dy)
}

const barGap, barWidth = 12, 11

// drawBar draws the colour bar beside the map, which fills c.
func (m *heatmap) drawBar(c draw.Canvas, palette color.Palette, ticks []plot.Tick) {
	bar := image.NewPaletted(image.Rect(0, 0, 1, shades), palette)
	for i := range bar.Pix {
		bar.Pix[i] = uint8(shades - 1 - i)
	}
	right := c.Max.X + barGap + barWidth
	c.DrawImage(vg.Rectangle{Min: vg.Point{X: right - barWidth, Y: c.Min.Y}, Max: vg.Point{X: right, Y: c.Max.Y}}, bar)
	for _, tick := range sparse(ticks, c.Size().Y/vg.Length(m.high-m.low), labelHeight) {
		y := c.Y((tick.Value - m.low) / (m.high - m.low))
		// Inside the bar, since outside it would read as a minus sign.
		c.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 0.5}, right-4, y, right, y)
		c.FillText(textStyle(10.5), vg.Point{X: right + 4, Y: y - 3.5}, tick.Label)
	}
}

// logarithm returns a map of the values' decades if most are far below the largest, and otherwise nil.
func (m *heatmap) logarithm() *heatmap {
	out := *m
	out.values = make([]float64, len(m.values))
	for i, v := range m.values {
		out.values[i] = math.Log10(math.Abs(v))
	}
	sorted := slices.DeleteFunc(slices.Clone(out.values), func(v float64) bool { return !expr.Finite(v) })
	slices.Sort(sorted)
	n := len(sorted)
	if n == 0 || sorted[n/2] > sorted[n-1]-2 {
		return nil
	}
	out.low, out.high = sorted[n/50], sorted[n-1]
	for i, v := range out.values {
		out.values[i] = max(v, out.low) // A zero is not a hole.
	}
	return &out
}

// sharpen interpolates the map on to the finer cells of a mask, so that a curved edge is smooth.
func (m *heatmap) sharpen(inside []bool, n int) {
	fine := slices.Repeat([]float64{math.NaN()}, n*n)
	locate := func(i int) (cell int, share float64) {
		at := min(max((float64(i)+0.5)*float64(m.n)/float64(n)-0.5, 0), float64(m.n-1))
		cell = min(int(at), m.n-2)
		return cell, at - float64(cell)
	}
	for i := range fine {
		if !inside[i] {
			continue
		}
		column, sx := locate(i % n)
		row, sy := locate(i / n)
		var sum, total float64
		for k, weight := range [4]float64{(1 - sx) * (1 - sy), sx * (1 - sy), (1 - sx) * sy, sx * sy} {
			if v := m.values[(row+k/2)*m.n+column+k%2]; expr.Finite(v) {
				sum, total = sum+weight*v, total+weight
			}
		}
		fine[i] = sum / total
	}
	m.values, m.n = fine, n
}

// scatterMap paints values at scattered points as discs. A cell takes the nearest point whose disc covers it.
func scatterMap(d *geometry.Domain, a, b int, points expr.Points, values []float64) *heatmap {
	const n = 256
	m := &heatmap{x: d.Axes[a], y: d.Axes[b], n: n, values: slices.Repeat([]float64{math.NaN()}, n*n)}
	radius := 2.5
	if len(values) < 300 {
		radius = 4.5
	}
	nearest := slices.Repeat([]float64{radius * radius}, n*n)
	for k, v := range values {
		x := (points.X[a][k]-m.x.Low)/(m.x.High-m.x.Low)*n - 0.5
		y := (points.X[b][k]-m.y.Low)/(m.y.High-m.y.Low)*n - 0.5
		for row := max(0, int(y-radius)); row <= min(n-1, int(y+radius)); row++ {
			for column := max(0, int(x-radius)); column <= min(n-1, int(x+radius)); column++ {
				dx, dy := float64(column)-x, float64(row)-y
				if i := row*n + column; dx*dx+dy*dy < nearest[i] {
					nearest[i], m.values[i] = dx*dx+dy*dy, v
				}
			}
		}
	}
	return m
}
