package mesh_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
)

type outline [][2]float64

func (o outline) named(name string) string {
	var corners []string
	for _, p := range o {
		corners = append(corners, fmt.Sprintf("[%v, %v]", p[0], p[1]))
	}
	return fmt.Sprintf("\n[shapes.%s]\npolygon = [%s]", name, strings.Join(corners, ", "))
}

func (o outline) measures() (area, perimeter float64) {
	for i, p := range o {
		q := o[(i+1)%len(o)]
		area, perimeter = area+(p[0]*q[1]-p[1]*q[0])/2, perimeter+math.Hypot(q[0]-p[0], q[1]-p[1])
	}
	return math.Abs(area), perimeter
}

func (o outline) turned(angle float64) (turned outline) {
	sin, cos := math.Sincos(angle)
	for _, p := range o {
		turned = append(turned, [2]float64{cos*p[0] - sin*p[1], sin*p[0] + cos*p[1]})
	}
	return turned
}

func regular(sides int, radius float64) (o outline) {
	for k := range sides {
		o = append(o, outline{{radius, 0}}.turned(2 * π * float64(k) / float64(sides))[0])
	}
	return o
}

func aerofoil(points int) (o outline) {
	for k := range points {
		sin, cos := math.Sincos(2 * π * float64(k) / float64(points))
		o = append(o, [2]float64{0.5 * cos, 0.05*sin*(1-cos) + 0.03*sin*sin})
	}
	return o
}

func within(name string, o outline) shape {
	area, perimeter := o.measures()
	return shape{name: name, domain: inside("p") + o.named("p"), volume: area, area: perimeter}
}

func around(name string, o outline) shape {
	area, perimeter := o.measures()
	return shape{name: name, domain: centred + inside("not p") + o.named("p"), volume: 4 - area, area: 8 + perimeter}
}

var (
	comb    = outline{{0, 0}, {3, 0}, {3, 2}, {2.1, 2}, {2.1, 0.5}, {2, 0.5}, {2, 2}, {1.01, 2}, {1.01, 0.5}, {1, 0.5}, {1, 2}, {0, 2}}
	diamond = outline{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
)

func polygons() []shape {
	disc, wire := regular(150, 1), regular(61, 0.5)
	area, perimeter := disc.measures()
	_, joint := wire.measures()
	return []shape{
		within("a comb", comb), within("a slanting comb", comb.turned(0.4)), within("2,000 sides", regular(2000, 3)),
		around("an aerofoil", aerofoil(200).turned(-0.3)),
		{name: "a wire", domain: inside("a") + disc.named("a") + wire.named("b"), source: "if(b, 1, 0)", volume: area, area: perimeter, joint: joint},
		{name: "half a disc", domain: inside("a", "x + y > 0") + disc.named("a"), volume: area / 2, area: perimeter/2 + 2*math.Cos(π/150)/math.Cos(π/150-math.Mod(0.75*π, 2*π/150))},
		{name: "a round hole in a polygon", domain: inside("a", "x^2 + y^2 > 0.3^2") + diamond.named("a"), volume: 2 - 0.09*π, area: 4*math.Sqrt2 + 0.6*π},
		{name: "shapes that overlap", domain: inside("a or b") + diamond.named("a") + outline{{2, 0}, {1, 1}, {0, 0}, {1, -1}}.named("b"), volume: 3.5, area: 6 * math.Sqrt2},
		{name: "regions on the wall that meet at a point", source: "if(b, 1, if(c, 2, 0))", volume: 2, area: 4 * math.Sqrt2, joint: 2*math.Hypot(0.4, 0.5) + math.Hypot(0.6, 0.5) + math.Hypot(0.6, 0.5) - math.Hypot(0.4, 0.5),
			domain: inside("a") + diamond.named("a") + outline{{0.1, 0}, {0.5, 0.5}, {0, 1}, {-0.5, 0.5}}.named("b") + outline{{0.1, 0}, {-0.5, 0.5}, {-1, 0}, {-0.5, -0.5}}.named("c")},
	}
}

func TestPolygonsHaveTheirMeasuresAndClosedCells(t *testing.T) {
	for _, s := range polygons() {
		t.Run(s.name, func(t *testing.T) { s.check(t, 10, 1e-7) })
	}
}

// torus writes one that is tilted, of 2n² triangles.
func torus(t *testing.T, n int) shape {
	point := func(i, j int) [3]float64 {
		sinU, cosU := math.Sincos(2 * π * float64(i%n) / float64(n))
		sinV, cosV := math.Sincos(2 * π * float64(j%n) / float64(n))
		yz := outline{{(1 + 0.4*cosV) * sinU, 0.4 * sinV}}.turned(0.3)[0]
		return [3]float64{(1 + 0.4*cosV) * cosU, yz[0], yz[1]}
	}
	s, path, text := shape{name: "a torus"}, filepath.Join(t.TempDir(), "torus.stl"), []byte("solid\n")
	for k := range 2 * n * n {
		i, j := k/2/n, k/2%n
		a, b, c := point(i, j), point(i+1, j+k%2), point(i+1-k%2, j+1)
		var normal [3]float64
		for axis := range normal {
			u, v := (axis+1)%3, (axis+2)%3
			normal[axis] = (b[u]-a[u])*(c[v]-a[v]) - (b[v]-a[v])*(c[u]-a[u])
		}
		s.volume, s.area = s.volume+normal[0]*(a[0]+b[0]+c[0])/6, s.area+math.Hypot(math.Hypot(normal[0], normal[1]), normal[2])/2
		text = append(text, "facet normal 0 0 0\nouter loop\n"...)
		for _, p := range [][3]float64{a, b, c} {
			text = fmt.Appendf(text, "vertex %v %v %v\n", p[0], p[1], p[2])
		}
		text = append(text, "endloop\nendfacet\n"...)
	}
	require.NoError(t, os.WriteFile(path, append(text, "endsolid\n"...), 0o600))
	s.domain = inside("p") + fmt.Sprintf("\n[shapes.p]\nfile = %q", path)
	return s
}

func TestPolyhedraHaveTheirMeasuresAndClosedCells(t *testing.T) {
	prism := within("a prism", regular(50, 1))
	prism.domain, prism.area = "z = [0, 1]\n"+prism.domain, prism.area+2*prism.volume
	for _, s := range []shape{torus(t, 30), prism} {
		t.Run(s.name, func(t *testing.T) { s.check(t, 5, 2e-5) })
	}
}

func TestBoxesAndPointsDoNotGrowWithTheFacets(t *testing.T) {
	size := func(sides int) (boxes, points int) {
		p := around("", regular(sides, 0.3)).problem(t)
		g := mesh.NewGeometry(p)
		tiles, err := g.Tile()
		require.NoError(t, err)
		for _, c := range g.Mesh(patchesOn(p, g, tiles, 8)).Cells {
			points += c.Inside.Len()
			for _, s := range c.Boundary {
				points += s.Len()
			}
		}
		return len(tiles), points
	}
	boxes, points := size(300)
	moreBoxes, morePoints := size(6000)
	assert.Equal(t, boxes, moreBoxes)
	assert.Less(t, morePoints, 2*points)
}

func TestTheBanksOfASlantingSlotHavePatchesOfTheirOwn(t *testing.T) {
	p := within("", comb.turned(0.4)).problem(t)
	g := mesh.NewGeometry(p)
	boxes, err := g.Tile()
	require.NoError(t, err)
	assert.Less(t, len(boxes), 150)
	patches := patchesOn(p, g, boxes, 4)
	for along := 0.6; along < 2; along += 0.1 {
		banks := outline{{0.999, along}, {1.011, along}}.turned(0.4)
		owners := patches.Locate(expr.PointsOf(2, banks[0][:], banks[1][:]))
		assert.False(t, slices.ContainsFunc(owners, func(own []int) bool { return len(own) == 2 }), along)
	}
}

// Corners on a coarse grid put edges through the corners of boxes, and along their sides.
func TestRandomPolygonsHaveTheirMeasuresAndClosedCells(t *testing.T) {
	for seed := range uint64(8) {
		random, grid := rand.New(rand.NewPCG(seed, 1)), []float64{8, 16, 1e9}[seed%3]
		var o outline
		for _, p := range regular(5+random.IntN(4*int(min(grid, 200))/8), 1) {
			radius := grid * (0.5 + 0.4*random.Float64())
			o = append(o, [2]float64{math.Round(radius*p[0]) / grid, math.Round(radius*p[1]) / grid})
		}
		_, perimeter := o.measures()
		region := shape{domain: centred + o.named("p"), source: "if(p, 1, 0)", volume: 4, area: 8, joint: perimeter}
		for i, p := range o {
			if q := o[(i+1)%len(o)]; p[0] == q[0] || p[1] == q[1] {
				region.joint -= math.Hypot(q[0]-p[0], q[1]-p[1])
			}
		}
		for _, s := range []shape{within("", o), around("", o), region} {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { s.check(t, 9, 1e-7) })
		}
	}
}
