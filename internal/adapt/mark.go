package adapt

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/internal/patches"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
)

// mark returns the refinements that should lower the error by a factor, and leave it spread evenly over the patches.
// It also returns by what factor they multiply the number of coefficients.
func (p Patches) mark(present *models.Patches, indicators []patches.Indicator, gain float64) (refinements []patches.Refinement, growth float64) {
	total := 0.0
	for _, in := range indicators {
		total = math.Hypot(total, in.Error)
	}
	allowed, before, after := total/gain/math.Sqrt(float64(len(indicators))), 0, 0
	for i, in := range indicators {
		patch := &present.List[i]
		r := patches.Refinement{Degrees: patch.Degrees}
		if in.Error > allowed {
			r = p.finer(patch, in, in.Error/allowed)
		}
		refinements = append(refinements, r)
	}
	for i, boxes := range balanced(present, refinements) {
		r := &refinements[i]
		if len(boxes) > 1 {
			r.Boxes = boxes
		}
		before, after = before+len(present.List[i].Degrees.Terms()), after+len(r.Degrees.Terms())*len(boxes)
	}
	return refinements, float64(after) / float64(before)
}

// finer raises a patch's degrees where its solution is smooth, and splits its box where it is not, along the axes that
// lack resolution, so that its error falls by a factor.
func (p Patches) finer(patch *models.Patch, in patches.Indicator, factor float64) patches.Refinement {
	var axes []int
	for axis := range patch.Box {
		if in.Shares[axis] >= leastAxisShare*slices.Max(in.Shares[:]) {
			axes = append(axes, axis)
		}
	}
	r, highest := patches.Refinement{Degrees: patch.Degrees}, highestDegrees()[len(patch.Box)-1]
	decay := math.Sqrt(in.Reduction)
	if in.Decay > unresolvedDecay {
		decay = max(decay, in.Decay)
	}
	switch by := math.Ceil(-math.Log(factor) / math.Log(decay)); {
	case decay > smoothDecay && !in.Peak:
		return r
	case decay < fastDecay || decay < smoothDecay && by <= maxRaise:
		axes = slices.DeleteFunc(axes, func(axis int) bool {
			r.Degrees[axis] = max(min(patch.Degrees[axis]+int(min(max(by, 1), maxRaise)), highest), patch.Degrees[axis])
			return patch.Degrees[axis] < highest
		})
		factor = 1
	case decay < smoothDecay:
		factor = 1
	}
	levels := int(math.Ceil(math.Log(factor) / math.Log(levelGain)))
	for _, axis := range axes {
		levels = min(levels, 2*max(in.Nesting[axis], -in.Nesting[axis])-1)
	}
	if boxes := p.split(patch.Box, axes, in.Nesting, levels); len(boxes) > 1 {
		r.Boxes = boxes
		for _, axis := range axes {
			if levels > 1 {
				r.Degrees[axis] = min(r.Degrees[axis], p.Order+gradedDegree)
			}
		}
	}
	return r
}

// split halves a box along some axes, and then for more levels the part at the ends that earlier halvings kept.
func (p Patches) split(b expr.Box, axes []int, nesting [legendre.MaxAxes]int, levels int) []expr.Box {
	boxes := halved(b, slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return b[axis].Width() < 2*p.LeastWidths[axis] }), nesting)
	if levels > 1 {
		return append(p.split(boxes[0], axes, nesting, levels-1), boxes[1:]...)
	}
	return boxes
}

// halved returns the parts of a box, beginning with that at the ends that the nesting names.
func halved(b expr.Box, axes []int, nesting [legendre.MaxAxes]int) []expr.Box {
	boxes := []expr.Box{b}
	for _, axis := range axes {
		for i := range len(boxes) {
			near, far := mesh.Cut(boxes[i], axis, b[axis].At(0.5))
			if nesting[axis] > 0 {
				near, far = far, near
			}
			boxes[i] = near
			boxes = append(boxes, far)
		}
	}
	return boxes
}

// balanced returns each patch's boxes, halved until none is much wider than the new boxes on its faces. A large box that
// reached a corner beside small ones would be bent all over to follow them.
func balanced(present *models.Patches, refinements []patches.Refinement) [][]expr.Box {
	byPatch := make([][]expr.Box, len(refinements))
	var fresh []expr.Box
	for i, r := range refinements {
		if byPatch[i], fresh = r.Boxes, append(fresh, r.Boxes...); r.Boxes == nil {
			byPatch[i] = []expr.Box{present.List[i].Box}
		}
	}
	for fresh != nil {
		small, tree := fresh, expr.NewBoxTree(fresh)
		fresh = nil
		for i, pending := range byPatch {
			byPatch[i] = nil
			for len(pending) > 0 {
				b, axes := pending[0], []int(nil)
				tree.Meeting(b, func(j int) { axes = append(axes, tooWide(b, small[j])...) })
				if pending = pending[1:]; axes == nil {
					byPatch[i] = append(byPatch[i], b)
					continue
				}
				slices.Sort(axes)
				parts := halved(b, slices.Compact(axes), [legendre.MaxAxes]int{})
				pending, fresh = append(parts, pending...), append(fresh, parts...)
			}
		}
	}
	return byPatch
}

// tooWide returns the axes along which a box is much wider than another, if they share a face and one lies along it.
func tooWide(b, other expr.Box) (axes []int) {
	across, along := 0, false
	for axis, s := range b {
		apart := min(s.High, other[axis].High)-max(s.Low, other[axis].Low) < 1e-6*other[axis].Width()
		if apart {
			across++
		}
		if s.Width() > maxImbalance*other[axis].Width() {
			axes, along = append(axes, axis), along || !apart
		}
	}
	if across != 1 || !along {
		return nil
	}
	return axes
}
