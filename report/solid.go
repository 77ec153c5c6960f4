package report

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/pde/shapes"
)

// solid is a surface in three dimensions with values at its vertices, in orthographic projection with the third axis up.
type solid struct {
	colouring
	surface
	axes [3]geometry.Axis
}

// seen returns a place as the viewer has it: to the right, up, and towards the viewer, who is above, in front and to the right.
func seen(x shapes.Vector) shapes.Vector {
	toward := shapes.Vector{0.5, -0.75, 0.55}.Unit()
	right := shapes.Vector{0, 0, 1}.Cross(toward).Unit()
	return shapes.Vector{x.Dot(right), x.Dot(toward.Cross(right)), x.Dot(toward)}
}

// raster is an image with the depth of each pixel. Its places count pixels, from the lower left corner.
type raster struct {
	*image.NRGBA
	depth []float64 // Larger is nearer.
}

func (s *solid) draw(c draw.Canvas) error {
	const pixels = 1.6 // To the point.
	if !slices.ContainsFunc(s.values, expr.Finite) {
		return errNothing
	}
	palette, body := s.palette(), draw.Crop(c, 24, -s.barBeside(), 14, -4)
	s.drawBar(c, palette, vg.Rectangle{Min: vg.Point{X: body.Max.X + barGap, Y: body.Min.Y}, Max: vg.Point{X: body.Max.X + barGap + barWidth, Y: body.Max.Y}})
	places := make(shapes.Polygon, len(s.vertices))
	for i, x := range s.vertices {
		places[i] = seen(x)
	}
	bounds := places.Bounds()
	size := bounds.High.Minus(bounds.Low)
	scale := pixels * min(float64(body.Size().X)/size[0], float64(body.Size().Y)/size[1])
	for i := range places {
		places[i] = places[i].Minus(bounds.Low).Times(scale)
	}
	width, height := int(scale*size[0])+1, int(scale*size[1])+1
	r := raster{image.NewNRGBA(image.Rect(0, 0, width, height)), slices.Repeat([]float64{math.Inf(-1)}, width*height)}
	colours, normals := make([]color.NRGBA, len(palette)), make([]shapes.Vector, len(s.faces))
	for i, colour := range palette {
		colours[i] = color.NRGBAModel.Convert(colour).(color.NRGBA)
	}
	for i, f := range s.faces {
		if normal := places[f[1]].Minus(places[f[0]]).Cross(places[f[2]].Minus(places[f[0]])); normal.Length() > 1e-6 {
			normals[i] = normal.Unit()
		}
		if normals[i][2] > 0 {
			light := 0.8 + 0.2*normals[i].Dot(shapes.Vector{-0.35, 0.7, 0.62})
			r.fill(places[f[0]], places[f[1]], places[f[2]], func(weights shapes.Vector) color.NRGBA {
				c := colours[s.shade(weights.Dot(shapes.Vector{s.values[f[0]], s.values[f[1]], s.values[f[2]]}))]
				return color.NRGBA{R: uint8(light * float64(c.R)), G: uint8(light * float64(c.G)), B: uint8(light * float64(c.B)), A: c.A}
			})
		}
	}
	extent := vg.Point{X: vg.Length(width), Y: vg.Length(height)}.Scale(1 / pixels)
	corner := body.Center().Sub(extent.Scale(0.5))
	c.DrawImage(vg.Rectangle{Min: corner, Max: corner.Add(extent)}, r.NRGBA)
	page := projection{
		func(x float64) vg.Length { return corner.X + vg.Length(x/pixels) },
		func(y float64) vg.Length { return corner.Y + vg.Length(y/pixels) },
	}
	var edges []polyline
	for _, edge := range s.edges(normals) {
		if a, b := places[edge[0]], places[edge[1]]; r.shows(a.Plus(1, b).Times(0.5)) {
			edges = append(edges, polyline{a, b})
		}
	}
	stroke(c, page.path(edges), grey(0x22), 0.6)
	s.drawAxes(c)
	return nil
}

// fill paints a triangle where it is nearest, in the colour that a pixel's barycentric weights give.
func (r raster) fill(a, b, c shapes.Vector, colour func(weights shapes.Vector) color.NRGBA) {
	width, height := r.Rect.Dx(), r.Rect.Dy()
	area := func(p, q, x shapes.Vector) float64 { return (q[0]-p[0])*(x[1]-p[1]) - (q[1]-p[1])*(x[0]-p[0]) }
	whole := area(a, b, c)
	for row := int(min(a[1], b[1], c[1])); row <= int(max(a[1], b[1], c[1])) && row < height; row++ {
		for column := int(min(a[0], b[0], c[0])); column <= int(max(a[0], b[0], c[0])) && column < width; column++ {
			x := shapes.Vector{float64(column) + 0.5, float64(row) + 0.5}
			u, v, w := area(b, c, x)/whole, area(c, a, x)/whole, area(a, b, x)/whole
			if depth := u*a[2] + v*b[2] + w*c[2]; u > -1e-9 && v > -1e-9 && w > -1e-9 && depth > r.depth[row*width+column] {
				r.depth[row*width+column] = depth
				r.SetNRGBA(column, height-1-row, colour(shapes.Vector{u, v, w}))
			}
		}
	}
}

// shows says that nothing hides a place on the surface: some pixel beside it is no nearer.
func (r raster) shows(x shapes.Vector) bool {
	const slack = 2
	for k := range 4 {
		column, row := min(int(x[0]-0.5)+k%2, r.Rect.Dx()-1), min(int(x[1]-0.5)+k/2, r.Rect.Dy()-1)
		if r.depth[row*r.Rect.Dx()+column] < x[2]+slack {
			return true
		}
	}
	return false
}

// edges returns those of the faces towards the viewer at which the surface folds sharply or turns away.
func (s *solid) edges(normals []shapes.Vector) (edges [][2]int32) {
	const sharp = 0.7 // The cosine of the fold.
	owner := make(map[[2]int32]int, 3*len(s.faces))
	for i, f := range s.faces {
		for k := range f {
			owner[[2]int32{f[k], f[(k+1)%3]}] = i
		}
	}
	for i, f := range s.faces {
		for k := 0; k < 3 && normals[i][2] > 0; k++ {
			j, found := owner[[2]int32{f[(k+1)%3], f[k]}]
			if found && normals[j] != (shapes.Vector{}) && (normals[j][2] <= 0 || j > i && normals[i].Dot(normals[j]) < sharp) {
				edges = append(edges, [2]int32{f[k], f[(k+1)%3]})
			}
		}
	}
	return edges
}

// drawAxes shows the directions of the axes, in the lower left corner.
func (s *solid) drawAxes(c draw.Canvas) {
	origin, style := c.Min.Add(vg.Point{X: 10, Y: 16}), textStyle(10.5)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	var path vg.Path
	for k, a := range s.axes {
		var unit shapes.Vector
		unit[k] = 1
		along := vg.Point{X: vg.Length(seen(unit)[0]), Y: vg.Length(seen(unit)[1])}
		path.Move(origin)
		path.Line(origin.Add(along.Scale(22)))
		c.FillText(style, origin.Add(along.Scale(22+7/vg.Length(length(along)))), fit(style, a.Name, 24))
	}
	stroke(c, path, grey(0x22), 0.7)
}
