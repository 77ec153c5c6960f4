package report

import (
	"html/template"
	"image/color"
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
	Boxes          bool          // It has those of patches, which are hidden until they are asked for.

	drawing drawing
}

// drawing is a chart or a heat map.
type drawing interface{ draw(draw.Canvas) error }

func (s *section) show(title, caption string, d drawing) {
	s.Figures = append(s.Figures, &figure{Title: title, Caption: caption, drawing: d})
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
		boxStyle, `class="boxes" display="none" `+boxStyle,
		"<image ", `<image preserveAspectRatio="none" `).Replace(body))
	f.Boxes = strings.Contains(body, boxStyle)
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
