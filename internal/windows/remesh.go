package windows

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// degree returns that of the next window's patches. In more coordinates a degree costs more, and boxes are halved sooner.
func (m *March) degree(s *State) int {
	if m.ordinary() {
		return 0
	}
	digits := -math.Log10(m.gauge(s, s.Time+s.Length).accuracy)
	return m.order + []int{14, min(max(int(digits+2.5), 6), 12), min(max(int(digits+1.5), 5), 9)}[len(m.leastWidths)-1]
}

// parts returns those of a box whose error is too large, or the box. A layer at one end takes several halvings at once.
func (m *March) parts(t tail) []expr.Box {
	boxes := []expr.Box{t.box}
	for axis := range t.box {
		if t.error <= 1 && t.ahead <= aheadError*aheadError || t.byAxis[axis] < leastAxisShare*floats.Max(t.byAxis[:]) {
			continue
		}
		levels, end := 1, floats.MaxIdx(t.ends[axis][:])
		if t.error > layerError*layerError && t.ends[axis][end] > layerContrast*t.ends[axis][1-end] && t.error > layerShare*t.upper {
			levels = layerLevels
		}
		var parts []expr.Box
		for _, b := range boxes {
			for range levels {
				if b[axis].Width() >= 2*m.leastWidths[axis] {
					var halves [2]expr.Box
					halves[0], halves[1] = mesh.Cut(b, axis, b[axis].At(0.5))
					b, parts = halves[end], append(parts, halves[1-end])
				}
			}
			parts = append(parts, b)
		}
		boxes = parts
	}
	return boxes
}

// worst returns the largest error of a box that can be halved.
func (m *March) worst(tails []tail) (worst float64) {
	for _, t := range tails {
		if t.error > worst && (t.error <= 1 || len(m.parts(t)) > 1) {
			worst = t.error
		}
	}
	return math.Sqrt(worst)
}

// corners is a box as a map's key.
type corners [legendre.MaxAxes]expr.Span

func cornersOf(b expr.Box) (c corners) {
	copy(c[:], b)
	return c
}

// parent returns the box that this one is a half of along an axis, if any, and the other half.
func (m *March) parent(b expr.Box, axis int) (parent, sibling expr.Box) {
	for outer := m.space.Tile(b)[axis]; outer.Width() > 1.5*b[axis].Width(); {
		parent = slices.Clone(b)
		parent[axis] = outer
		below, above := mesh.Cut(parent, axis, outer.At(0.5))
		if outer, sibling = below[axis], above; b[axis].At(0.5) > outer.High {
			outer, sibling = above[axis], below
		}
	}
	return parent, sibling
}

// remeshed returns the patches with the boxes halved whose errors are too large, and if it may, with halves merged
// that no longer need to be apart.
func (m *March) remeshed(list []models.Patch, tails []tail, merge bool, degree int) []models.Patch {
	if m.ordinary() {
		return list
	}
	index, taken := map[corners]int{}, make([]bool, len(tails))
	for i, t := range tails {
		index[cornersOf(t.box)] = i
	}
	var fresh []expr.Box
	least := math.Pow(markedShare*m.worst(tails), 2)
	for i, t := range tails {
		if taken[i] {
			continue
		}
		axes := []int{0, 1, 2}[:len(t.box)]
		slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(t.merged[a], t.merged[b]) })
		for _, axis := range axes {
			if !merge || taken[i] || t.merged[axis] > mergedShare*mergedShare || t.ahead > 1 {
				break
			}
			parent, sibling := m.parent(t.box, axis)
			if j, found := index[cornersOf(sibling)]; found && j > i && !taken[j] && tails[j].merged[axis] <= mergedShare*mergedShare && tails[j].ahead <= 1 {
				taken[i], taken[j], fresh = true, true, append(fresh, parent)
			}
		}
		if parts := m.parts(t); !taken[i] && len(parts) > 1 && t.error > least {
			taken[i], fresh = true, append(fresh, parts...)
		}
	}
	if fresh == nil && list[0].Degrees[0] == degree {
		return list
	}
	list = slices.DeleteFunc(slices.Clone(list), func(p models.Patch) bool { return taken[index[cornersOf(p.Box)]] })
	return append(m.space.Regraded(list, degree), m.space.Patches(fresh, degree)...)
}
