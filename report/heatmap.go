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
	colouring // At the centres of nx × ny cells, x fastest.
	outline
	x, y   geometry.Axis
	nx, ny int
	dotted bool // The values are at scattered points, and its blanks are meant.

	frame       [2]expr.Span   // What the axes show.
	boxes       [][2]expr.Span // Of patches.
	streamlines []polyline
	deformed    []polyline
}

// The widths over heights at which a map of space is laid out in another way.
const (
	tallest = 1.0 / 12 // A taller one is stretched.
	oblong  = 1.7      // A wider one has its colour bar below it.
	slender = 2.6      // A wider one takes the page's width.
	widest  = 25.0     // A wider one is stretched.
)

// proportions returns the width over the height of a map of a frame, and whether that is its true shape.
func proportions(x, y geometry.Axis, frame [2]expr.Span) (shape float64, toScale bool) {
	shape = frame[0].Width() / frame[1].Width()
	if x.Role != geometry.Space || y.Role != geometry.Space || shape < tallest || shape > widest {
		return 1, false
	}
	return shape, true
}

// newHeatmap returns a map with no values, and about n × n cells that are square on the page.
func newHeatmap(x, y geometry.Axis, n int) *heatmap {
	m := &heatmap{x: x, y: y, frame: [2]expr.Span{{Low: x.Low, High: x.High}, {Low: y.Low, High: y.High}}}
	shape, _ := proportions(x, y, m.frame)
	m.nx, m.ny = int(float64(n)*math.Sqrt(shape)), int(float64(n)/math.Sqrt(shape))
	return m
}

// stretched says that the map is of space, and not to scale.
func (m *heatmap) stretched() bool {
	_, toScale := proportions(m.x, m.y, m.frame)
	return !toScale && m.x.Role == geometry.Space && m.y.Role == geometry.Space
}

// height returns that of the figure at a width, and whether it would gain from the page's whole width.
func (m *heatmap) height(width vg.Length) (vg.Length, bool) {
	const margins, most = 66, 500
	shape, _ := proportions(m.x, m.y, m.frame)
	if shape > oblong {
		return min((width-60)/vg.Length(shape), figureHeight-margins) + margins + barBelow, shape > slender
	}
	return min(max(figureHeight, 160/vg.Length(shape)+margins), most), false
}

func (m *heatmap) draw(c draw.Canvas) error {
	if !slices.ContainsFunc(m.values, expr.Finite) {
		return errNothing
	}
	values, palette := m.values, m.palette()
	if m.loops != nil && !m.dotted {
		values = m.spread(m.spread(values))
	}
	img := image.NewPaletted(image.Rect(0, 0, m.nx, m.ny), palette)
	for i, v := range values {
		img.Pix[(m.ny-1-i/m.nx)*m.nx+i%m.nx] = m.shade(v)
	}
	p := plot.New()
	p.BackgroundColor = nil
	p.Add(plotter.NewImage(img, m.x.Low, m.y.Low, m.x.High, m.y.High), m)
	axis{label: m.x.Name}.apply(&p.X, m.frame[0].Low, m.frame[0].High)
	axis{label: m.y.Name}.apply(&p.Y, m.frame[1].Low, m.frame[1].High)

	shape, toScale := proportions(m.x, m.y, m.frame)
	foot := c.Min.Y + barBelow - 2*barWidth + 3
	if shape > oblong {
		c = draw.Crop(c, 0, 0, barBelow, -2)
	} else {
		c = draw.Crop(c, 0, -m.barBeside(), 0, -2)
	}
	c = drawPlot(p, c, func(size vg.Point) vg.Point {
		if toScale {
			return vg.Point{X: min(size.X, size.Y*vg.Length(shape)), Y: min(size.Y, size.X/vg.Length(shape))}
		}
		return size
	})
	drawBoxes(c, p, m.boxes)
	bar := vg.Rectangle{Min: vg.Point{X: c.Max.X + barGap, Y: c.Min.Y}, Max: vg.Point{X: c.Max.X + barGap + barWidth, Y: c.Max.Y}}
	if shape > oblong {
		middle, half := c.Center().X, min(c.Size().X/2-22, 180)
		bar = vg.Rectangle{Min: vg.Point{X: middle - half, Y: foot}, Max: vg.Point{X: middle + half, Y: foot + barWidth}}
	}
	m.drawBar(c, palette, bar)
	return nil
}

// Plot draws what lies over the image. It paints out all beyond the outline, whose edge is then sharp at any size.
func (m *heatmap) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	page := projection{x, y}
	drawStreamlines(c, page, m.streamlines)
	if loops := page.path(m.loops); loops != nil && !m.dotted {
		const bleed = 0.4 // A browser rounds an image out to whole pixels.
		left, right, bottom, top := x(m.x.Low)-bleed, x(m.x.High)+bleed, y(m.y.Low)-bleed, y(m.y.High)+bleed
		var outside vg.Path // Clockwise, so that the loops are holes in it.
		outside.Move(vg.Point{X: left, Y: bottom})
		outside.Line(vg.Point{X: left, Y: top})
		outside.Line(vg.Point{X: right, Y: top})
		outside.Line(vg.Point{X: right, Y: bottom})
		outside.Close()
		c.SetColor(color.White)
		c.Fill(append(outside, loops...))
	}
	stroke(c, page.path(m.seams), grey(0x22), 0.5)
	if m.deformed == nil {
		stroke(c, page.path(m.loops), grey(0x22), 0.7)
	}
	stroke(c, page.path(m.deformed), deformedColour, 1.3)
}

// spread gives each blank cell beside a value the mean of its neighbours, so that the colours reach the outline.
func (m *heatmap) spread(values []float64) []float64 {
	out := slices.Clone(values)
	for i, v := range values {
		if expr.Finite(v) {
			continue
		}
		var sum, count float64
		for row := max(i/m.nx-1, 0); row < min(i/m.nx+2, m.ny); row++ {
			for _, near := range values[row*m.nx+max(i%m.nx-1, 0) : row*m.nx+min(i%m.nx+2, m.nx)] {
				if expr.Finite(near) {
					sum, count = sum+near, count+1
				}
			}
		}
		out[i] = sum / count
	}
	return out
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
	out.low, out.high, out.signed = sorted[n/50], sorted[n-1], false
	for i, v := range out.values {
		out.values[i] = max(v, out.low) // A zero is not a hole.
	}
	return &out
}

// scatterMap paints values at scattered points as discs. A cell takes the nearest point whose disc covers it.
func scatterMap(d *geometry.Domain, a, b int, points expr.Points, values []float64) *heatmap {
	m := newHeatmap(d.Axes[a], d.Axes[b], 256)
	m.values, m.dotted = slices.Repeat([]float64{math.NaN()}, m.nx*m.ny), true
	radius := 2.5
	if len(values) < 300 {
		radius = 4.5
	}
	nearest := slices.Repeat([]float64{radius * radius}, len(m.values))
	for k, v := range values {
		x := (points.X[a][k]-m.x.Low)/(m.x.High-m.x.Low)*float64(m.nx) - 0.5
		y := (points.X[b][k]-m.y.Low)/(m.y.High-m.y.Low)*float64(m.ny) - 0.5
		for row := max(0, int(y-radius)); row <= min(m.ny-1, int(y+radius)); row++ {
			for column := max(0, int(x-radius)); column <= min(m.nx-1, int(x+radius)); column++ {
				dx, dy := float64(column)-x, float64(row)-y
				if i := row*m.nx + column; dx*dx+dy*dy < nearest[i] {
					nearest[i], m.values[i] = dx*dx+dy*dy, v
				}
			}
		}
	}
	return m
}
