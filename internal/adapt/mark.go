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
	layered := slices.ContainsFunc(indicators, func(in patches.Indicator) bool { return in.Error > allowed && hidesLayer(in) })
	for i, in := range indicators {
		patch := &present.List[i]
		r := patches.Refinement{Degrees: patch.Degrees}
		if layered {
			r = p.layered(patch, in)
		} else if in.Error > allowed {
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

// attainable returns the factor by which the error would fall if only that of the smallest boxes at corners were left.
func (p Patches) attainable(present *models.Patches, indicators []patches.Indicator) float64 {
	var total, stuck float64
	for i, in := range indicators {
		if total = math.Hypot(total, in.Error); in.Corner > 0 && len(p.split(present.List[i].Box, in.GradedAxes(), in.Nesting, 1)) == 1 {
			stuck = math.Hypot(stuck, in.Error)
		}
	}
	if stuck == 0 {
		return math.Inf(1)
	}
	return total / stuck
}

// hidesLayer says that a box is too wide for a layer at one of its walls. No other indicator can then be trusted.
func hidesLayer(in patches.Indicator) bool {
	return slices.ContainsFunc(in.Layers[:], func(ends [2]float64) bool { return max(ends[0], ends[1]) > hiddenLayer })
}

// layered grades a box towards each layer that it hides.
func (p Patches) layered(patch *models.Patch, in patches.Indicator) patches.Refinement {
	boxes := []expr.Box{patch.Box}
	for axis, ends := range in.Layers[:len(patch.Box)] {
		end, nesting := 0, [legendre.MaxAxes]int{}
		if ends[1] > ends[0] {
			end, nesting[axis] = 1, 1
		}
		if ends[end] > hiddenLayer {
			var graded []expr.Box
			for _, b := range boxes {
				graded = append(graded, p.split(b, []int{axis}, nesting, int(math.Ceil(math.Log2(ends[end]/resolvedLayer))))...)
			}
			boxes = graded
		}
	}
	if len(boxes) == 1 {
		boxes = nil
	}
	return patches.Refinement{Degrees: patch.Degrees, Boxes: boxes}
}

// finer raises a patch's degrees where its solution is smooth, and splits its box where it is not, along the axes that
// lack resolution, so that its error falls by a factor.
func (p Patches) finer(patch *models.Patch, in patches.Indicator, factor float64) patches.Refinement {
	lacking := func(share float64) (axes []int) {
		for axis := range patch.Box {
			if in.Shares[axis] >= share*slices.Max(in.Shares[:]) {
				axes = append(axes, axis)
			}
		}
		return axes
	}
	r, decay := patches.Refinement{Degrees: patch.Degrees}, math.Sqrt(in.Reduction)
	if in.Decay > unresolvedDecay {
		decay = max(decay, in.Decay)
	}
	if decay < smoothDecay {
		return p.smoother(patch, lacking(leastAxisShare), max(decay, fastestDecay), factor)
	}
	kind := economies()[len(patch.Box)-1]
	axes, levels := lacking(kind.roughShare), int(math.Ceil(math.Log(factor)/math.Log(levelGain)))
	// The more halvings have led to one end, the surer it is that the next will: 1 level, then 4, then 16.
	// A residual that is gathered at that end counts as one or two more.
	for _, axis := range axes {
		if more := min(max(int(in.Focus[axis]/clearFocus), -2), 2); more*in.Nesting[axis] >= 0 {
			in.Nesting[axis] += more
		}
		levels = min(levels, 3*max(in.Nesting[axis], -in.Nesting[axis])-2)
	}
	if boxes := p.split(patch.Box, axes, in.Nesting, levels); in.Peak && len(boxes) > 1 {
		r.Boxes = boxes
		above := kind.rough
		if levels > 1 {
			above = min(above, gradedDegree)
		}
		for _, axis := range axes {
			r.Degrees[axis] = min(r.Degrees[axis], p.Order+above)
		}
	}
	return r
}

// smoother returns the cheaper way to lower the error of a smooth solution by a factor: more degrees on the same box, or
// fewer on its halves, where the error falls faster with each.
func (p Patches) smoother(patch *models.Patch, axes []int, decay, factor float64) patches.Refinement {
	degree, kind := 0, economies()[len(patch.Box)-1]
	for _, axis := range axes {
		degree = max(degree, patch.Degrees[axis])
	}
	raised := func(decay, factor float64) (r patches.Refinement, cost float64) {
		by := max(int(math.Ceil(-math.Log(factor)/math.Log(decay))), 0)
		r.Degrees = patch.Degrees
		for _, axis := range axes {
			r.Degrees[axis] += min(by, maxRaise)
		}
		return r, math.Pow(float64(degree+by+costOffset), kind.power*float64(len(axes)))
	}
	whole, wholeCost := raised(decay, factor)
	halves, halfCost := raised(decay*halvingDecay, factor*math.Pow(halvingDecay, float64(degree+costOffset-1)))
	halves.Boxes = p.split(patch.Box, axes, [legendre.MaxAxes]int{}, 1)
	switch {
	case slices.Max(whole.Degrees[:]) <= kind.highest && wholeCost <= halfCost*float64(len(halves.Boxes)):
		return whole
	case len(halves.Boxes) == 1:
		return patches.Refinement{Degrees: patch.Degrees}
	case slices.Max(halves.Degrees[:]) > kind.highest:
		halves.Degrees = patch.Degrees
	}
	return halves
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
