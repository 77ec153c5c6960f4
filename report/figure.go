package report

import (
	"html/template"
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/gopinn/gopinn/xla"
)

// The size of a figure in points, at which its text can still be read on a phone.
const (
	figureWidth  = 360
	figureHeight = 280
)

// figure is a drawing with its title, which is part of the picture, and its caption, which is not.
type figure struct {
	Title, Caption string
	SVG            template.HTML // Empty if it could not be drawn. The Caption then says why.

	drawing drawing
}

// drawing is a chart or a heat map.
type drawing interface{ draw(draw.Canvas) error }

func (s *section) show(title, caption string, d drawing) {
	s.Figures = append(s.Figures, &figure{Title: title, Caption: caption, drawing: d})
}

func (f *figure) render() {
	if err := f.draw(); err != nil {
		f.Caption = err.Error()
	}
}

func (f *figure) draw() (err error) {
	defer xla.Recover(&err)
	svg := vgsvg.New(figureWidth, figureHeight)
	c := draw.New(svg)
	c.SetColor(color.White)
	c.Fill(c.Path())
	title := textStyle(12)
	title.XAlign = draw.XCenter
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - 14}, fit(title, f.Title, figureWidth-8))
	if err := f.drawing.draw(draw.Crop(c, 2, -8, 4, -24)); err != nil {
		return err
	}
	var out strings.Builder
	if _, err := svg.WriteTo(&out); err != nil {
		return err
	}
	_, body, _ := strings.Cut(out.String(), "<svg")
	// vgsvg escapes all text. But it names no font to fall back on, and calls its PNG images JPEG.
	f.SVG = template.HTML("<svg" + strings.NewReplacer(
		"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal", "font-family:Liberation Sans,Arial,sans-serif",
		`"data:image/jpg;`, `"data:image/png;`,
		"<image ", `<image preserveAspectRatio="none" `).Replace(body))
	return nil
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: grey(0x22), Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// room returns the width that a text needs. A machine with neither Liberation nor Arial shows it in a wider font.
func room(style text.Style, label string) vg.Length { return 1.16 * style.Width(label) }

// fit makes a text one line, and cuts it short if it is wider than width.
func fit(style text.Style, label string, width vg.Length) string {
	const most = 100
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, label))
	label = string(runes)
	for n := min(len(runes), most); n > 1 && room(style, label) > width; n-- {
		label = string(runes[:n-1]) + "…"
	}
	return label
}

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
		if !finite(v) {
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
