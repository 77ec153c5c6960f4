package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
)

// boxStyle is how vgsvg begins the style of the boxes' lines. Nothing else has their colour, so it finds them in a figure.
const boxStyle = `style="fill:none;stroke:#FF2D95`

func strokeBoxes(c draw.Canvas, path vg.Path) {
	stroke(c, path, color.RGBA{R: 0xFF, G: 0x2D, B: 0x95, A: 0xFF}, 0.6)
}

// boxes returns those of any patches that may meet a cut through a point, along which some axes are free.
func (v *view) boxes(at point, free ...int) (boxes []expr.Box) {
	if e := v.model.Evolution(); e != nil {
		return v.windowBoxes(at[e.Axis], slices.Contains(free, e.Axis))
	}
	if v.model.Patches != nil {
		for _, patch := range v.model.Patches.List {
			boxes = append(boxes, patch.Box)
		}
	}
	return boxes
}

// boxesOn returns the rectangles in which a plane meets the boxes of any patches.
func (v *view) boxesOn(p plane) (rectangles [][2]expr.Span) {
	for _, box := range v.boxes(p.at, p.a, p.b) {
		meets := true
		for axis, s := range box {
			meets = meets && (axis == p.a || axis == p.b || s.Low <= p.at[axis] && (p.at[axis] < s.High || s.High == v.domain.Axes[axis].High))
		}
		if meets {
			rectangles = append(rectangles, [2]expr.Span{box[p.a], box[p.b]})
		}
	}
	return slices.Compact(rectangles) // The patches of one box follow each other.
}

// faces returns where the boxes of any patches end along an axis.
func (v *view) faces(axis int) (faces []float64) {
	for _, box := range v.boxes(v.centre(), axis) {
		faces = append(faces, box[axis].Low, box[axis].High)
	}
	slices.Sort(faces)
	return slices.Compact(faces)
}

// rounded keeps a tenth of a point, so that thousands of boxes stay a short text.
func rounded(l vg.Length) vg.Length { return vg.Length(math.Round(10*float64(l)) / 10) }

// drawBoxes outlines rectangles on a plot whose data fill c. It leaves out those that would be no more than a dot.
func drawBoxes(c draw.Canvas, p *plot.Plot, rectangles [][2]expr.Span) {
	x, y := p.Transforms(&c)
	var path vg.Path
	for _, r := range rectangles {
		box := vg.Rectangle{
			Min: vg.Point{X: rounded(x(r[0].Low)), Y: rounded(y(r[1].Low))},
			Max: vg.Point{X: rounded(x(r[0].High)), Y: rounded(y(r[1].High))},
		}
		if size := box.Size(); max(size.X, size.Y) > 0.3 {
			path = append(path, box.Path()...)
		}
	}
	strokeBoxes(c, path)
}

// drawFaces puts a tick at each face, at the foot of a plot whose data fill c.
func drawFaces(c draw.Canvas, p *plot.Plot, faces []float64) {
	const height = 9
	x, _ := p.Transforms(&c)
	var path vg.Path
	for _, face := range faces {
		path.Move(vg.Point{X: rounded(x(face)), Y: c.Min.Y})
		path.Line(vg.Point{X: rounded(x(face)), Y: c.Min.Y + height})
	}
	strokeBoxes(c, path)
}
