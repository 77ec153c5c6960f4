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

// The size of a figure in points, at which its text can still be read on a phone, and the width of one that spans a wide page.
const (
	figureWidth  = 360
	figureHeight = 280
	pageWidth    = 920
)

// figure is a drawing with its title, which is part of the picture, and its caption, which is not.
type figure struct {
	Title, Caption string
	SVG            template.HTML // Empty if it could not be drawn. The Caption then says why.
	Wide           template.HTML // The same for a wide page, if it is slender.
	Boxes          bool          // It has those of patches, which are hidden until they are asked for.

	Frames []*figure // Those that a slider chooses among. The figure then has nothing of its own.
	Hidden bool      // It is a frame that is not shown at first.

	drawing drawing
}

// drawing is a chart, a heat map or a solid.
type drawing interface{ draw(draw.Canvas) error }

func newFigure(title, caption string, d drawing) *figure {
	if m, ok := d.(*heatmap); ok && m.stretched() {
		caption = strings.TrimSpace(caption + " Not to scale.")
	}
	return &figure{Title: title, Caption: caption, drawing: d}
}

// Legend returns the caption, in which no line breaks within a number such as 3e-9.
func (f *figure) Legend() template.HTML {
	words := strings.Split(template.HTMLEscapeString(f.Caption), " ")
	for i, word := range words {
		if strings.Contains(word, "e-") {
			words[i] = `<span class="number">` + word + "</span>"
		}
	}
	return template.HTML(strings.Join(words, " "))
}

func (s *section) show(title, caption string, d drawing) {
	s.Figures = append(s.Figures, newFigure(title, caption, d))
}

// animate shows the last of some figures, with a slider for the others if there are any.
func (s *section) animate(frames []*figure) {
	for i, f := range frames {
		f.Hidden = i < len(frames)-1
	}
	if len(frames) > 1 {
		frames = []*figure{{Frames: frames}}
	}
	s.Figures = append(s.Figures, frames...)
}

func (f *figure) draw() (err error) {
	defer xla.Recover(&err)
	m, ok := f.drawing.(*heatmap)
	if !ok {
		f.SVG, err = f.render(figureWidth, figureHeight)
		return err
	}
	height, wide := m.height(figureWidth)
	if f.SVG, err = f.render(figureWidth, height); err == nil && wide {
		height, _ = m.height(pageWidth)
		f.Wide, err = f.render(pageWidth, height)
	}
	return err
}

func (f *figure) render(width, height vg.Length) (template.HTML, error) {
	svg := vgsvg.New(width, vg.Length(math.Ceil(float64(height))))
	c := draw.New(svg)
	c.SetColor(color.White)
	c.Fill(c.Path())
	title := textStyle(12)
	title.XAlign = draw.XCenter
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - 14}, fit(title, f.Title, width-8))
	if err := f.drawing.draw(draw.Crop(c, 2, -8, 4, -24)); err != nil {
		return "", err
	}
	var out strings.Builder
	if _, err := svg.WriteTo(&out); err != nil {
		return "", err
	}
	_, body, _ := strings.Cut(out.String(), "<svg")
	f.Boxes = f.Boxes || strings.Contains(body, boxStyle)
	// vgsvg escapes all text. But it names no font to fall back on, and calls its PNG images JPEG.
	return template.HTML("<svg" + strings.NewReplacer(
		"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal", "font-family:Liberation Sans,Arial,sans-serif",
		`"data:image/jpg;`, `"data:image/png;`,
		boxStyle, `class="boxes" display="none" `+boxStyle,
		"<image ", `<image preserveAspectRatio="none" `).Replace(body)), nil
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
