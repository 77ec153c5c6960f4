package shapes

import (
	"math"
	"slices"
	"strconv"
)

// squared returns the vertices, with each wall that lies across an axis to within the file's rounding put at one round
// number. A box can then have its face on the wall, and "z = 12.7" names it.
func (s *Shape) squared() []Vector {
	vertices, facets := make([]Vector, len(s.Vertices)), slices.Clone(s.Boundary)
	precision := 2e-7 // That of single precision, in which STL files are.
	for i, x := range s.Vertices {
		vertices[i] = x
		if s.Dimension == 2 || slices.ContainsFunc(x[:], func(v float64) bool { return rounded(v, 9) != v }) {
			precision = 1e-14
		}
	}
	for _, g := range s.Groups {
		facets = append(facets, g.Facets...)
	}
	whole := Polygon(vertices).Bounds()
	for axis := range s.Dimension {
		slack := precision * max(-whole.Low[axis], whole.High[axis])
		var levels []float64
		for _, f := range facets {
			corners := [3]Vector{vertices[f[0]], vertices[f[1]], vertices[f[s.Dimension-1]]}
			b := Polygon(corners[:]).Bounds()
			if rise := b.High[axis] - b.Low[axis]; rise <= slack && b.High.Minus(b.Low).Length() > 1e3*slack {
				levels = append(levels, b.Low[axis]+rise/2)
			}
		}
		slices.Sort(levels)
		levels = slices.CompactFunc(levels, func(a, b float64) bool { return math.Abs(a-b) <= slack })
		for i, level := range levels {
			digits := 0
			for digits < 17 && math.Abs(rounded(level, digits)-level) > slack/2 {
				digits++
			}
			levels[i] = rounded(level, digits)
		}
		for i, x := range vertices {
			if k, _ := slices.BinarySearch(levels, x[axis]-2*slack); k < len(levels) && levels[k] <= x[axis]+2*slack {
				vertices[i][axis] = levels[k]
			}
		}
	}
	return vertices
}

// rounded returns a number to so many significant digits.
func rounded(v float64, digits int) float64 {
	if digits == 0 {
		return 0
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return v
}
