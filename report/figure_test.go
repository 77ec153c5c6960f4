package report

import (
	"bytes"
	"encoding/base64"
	"errors"
	"flag"
	"image/color"
	"image/png"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
	"pgregory.net/rapid"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/geometry"
)

func TestTicksSayWhereTheyAre(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		a := axis{log: rapid.Bool().Draw(t, "log")}
		first := rapid.Float64Range(1, 10).Draw(t, "digits") * math.Pow10(rapid.IntRange(-30, 30).Draw(t, "size"))
		second := first * (1 + math.Pow10(rapid.IntRange(-17, 12).Draw(t, "width")))
		if !a.log && rapid.Bool().Draw(t, "negative") {
			first = -first
		}
		var e extent
		e.include(a.position(first), a.position(second))
		var to plot.Axis
		to.Label.TextStyle = textStyle(10)
		a.frame(&to, e, 0.05)
		ticks := to.Tick.Marker.Ticks(to.Min, to.Max)
		require.True(t, len(ticks) >= 2 && len(ticks) <= 9, "%v", ticks)
		for _, tick := range ticks {
			v, err := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
			require.NoError(t, err)
			require.InDelta(t, tick.Value, a.position(v), (to.Max-to.Min)/100, tick.Label)
		}
	})
}

func TestAMapIsUprightAndItsHolesAreBlank(t *testing.T) {
	m := newHeatmap(geometry.Axis{Name: "x", High: 1}, geometry.Axis{Name: "y", High: 1}, 2)
	m.values = []float64{0, 1, math.NaN(), 4}
	shareScale(false, &m.colouring)
	f := &figure{drawing: m}
	require.NoError(t, f.draw())
	data, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`image/png;base64,([^"]*)`).FindStringSubmatch(string(f.SVG))[1])
	require.NoError(t, err)
	img, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	light := func(x, y int) uint8 { return color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y }
	_, _, _, alpha := img.At(0, 0).RGBA()
	assert.Zero(t, alpha, "the top left is the hole")
	assert.Less(t, light(0, 1), light(1, 1))
	assert.Less(t, light(1, 1), light(1, 0))
}

func TestAChartDrawsWhateverIsFinite(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, log := range []bool{false, true} {
		for _, y := range [][]float64{{1, 1, 1}, {0, 0, 1e-300}, {nan, 2, inf}, {-1, 1e300, 1e-300}, {1, 1 + 1e-15, 1}} {
			f := &figure{drawing: &chart{y: axis{log: log}, series: []series{{x: []float64{0, 1, 2}, y: y, colour: grey(0), style: line}}}}
			require.NoError(t, f.draw(), y)
			assert.NotRegexp(t, `NaN|Inf`, string(f.SVG), y)
		}
	}
	empty := &figure{drawing: &chart{series: []series{{x: []float64{0}, y: []float64{nan}}}}}
	assert.ErrorIs(t, empty.draw(), errNothing)
}

type broken struct{}

func (broken) draw(draw.Canvas) error { panic("out of ink") }

func TestAFaultSpoilsOnlyItsOwnPart(t *testing.T) {
	p := &page{}
	p.add("First", func(*section) error { return errors.New("no model") })
	p.add("Second", func(*section) error { panic("no index") })
	p.add("Third", func(s *section) error {
		s.show("Bad", "", broken{})
		s.show("Good", "", &chart{series: []series{{x: []float64{0}, y: []float64{1}, colour: grey(0)}}})
		return nil
	})
	text, err := p.html()
	assert.ErrorContains(t, err, "figure_test.go", "the caller gets the stack of a bug")
	assert.Regexp(t, `(?s)First.*no model.*Second.*no index.*Third.*Bad: internal error: out of ink.*Good.*<svg`, string(text))
}

func TestACircleOnAMapIsRound(t *testing.T) {
	for _, shape := range []float64{0.1, 0.5, 1, 2, 2.2 / 0.41, 24} {
		m := newHeatmap(geometry.Axis{Name: "x", High: shape}, geometry.Axis{Name: "y", High: 1}, 30)
		m.values = make([]float64, m.nx*m.ny)
		shareScale(false, &m.colouring)
		f := &figure{drawing: m}
		require.NoError(t, f.draw())
		images := regexp.MustCompile(`(?s)<svg.*?<image [^>]*?width="([^"]*)" height="([^"]*)"`).FindAllStringSubmatch(string(f.SVG+f.Wide), -1)
		require.Equal(t, shape > 3, len(images) == 2)
		for _, image := range images {
			width, _ := strconv.ParseFloat(image[1], 64)
			height, _ := strconv.ParseFloat(image[2], 64)
			assert.InEpsilon(t, shape, width/height, 0.01)
			assert.Greater(t, max(width, height), 200.0, shape)
		}
	}
}

func TestZeroIsInTheMiddleOfAFieldThatChangesSign(t *testing.T) {
	changing, undershooting := &colouring{values: []float64{-1, 4}}, &colouring{values: []float64{-1e-6, 4}}
	shareScale(false, changing)
	shareScale(false, undershooting)
	assert.EqualValues(t, shades/2, changing.shade(0))
	assert.Zero(t, undershooting.shade(0))
}

func TestStreamlinesFollowTheStreamFunction(t *testing.T) {
	m := newHeatmap(geometry.Axis{High: 2 * math.Pi}, geometry.Axis{High: math.Pi}, 100)
	cells := plane{0, 1, point{0, 0}}.cells(&geometry.Domain{Axes: []geometry.Axis{m.x, m.y}}, m.nx, m.ny)
	var u, v []float64
	for i, x := range cells.X[0] {
		u, v = append(u, math.Sin(x)*math.Cos(cells.X[1][i])), append(v, -math.Cos(x)*math.Sin(cells.X[1][i]))
	}
	lines := streamlines(m, u, v)
	assert.Greater(t, len(lines), 10)
	for _, line := range lines {
		var psi extent
		for _, x := range line {
			psi.include(math.Sin(x[0]) * math.Sin(x[1]))
		}
		assert.InDelta(t, psi.low, psi.high, 0.01)
		x, step := line[1], line[2].Minus(line[1])
		assert.Positive(t, step[0]*math.Sin(x[0])*math.Cos(x[1])-step[1]*math.Cos(x[0])*math.Sin(x[1]), "it runs with the flow")
	}
}

func TestSeamsAreWhereACoefficientJumps(t *testing.T) {
	e, err := experiments.Parse("case", []byte(`domain = { x = [0, 1], y = [0, 1] }
equations.e = "laplace(u) = if(x > 0.3 and y < 0.6, 1, 2) + if(y > 0.8, y - 0.8, 0)"
conditions.c = { at = "boundary", equation = "u = 0" }`), ".")
	require.NoError(t, err)
	v := &view{Stage: &Stage{Stage: &e.Stages[0]}, domain: e.Problem.Domain, model: &models.Model{}, outlines: map[string]outline{}}
	total := 0.0
	for _, seam := range v.outline(v.field(0), plane{0, 1, point{0, 0}}).seams {
		for i := range seam[1:] {
			total += seam[i+1].Minus(seam[i]).Length()
		}
	}
	assert.InDelta(t, 0.7+0.6, total, 0.02)
}
