package patches

import (
	"math"

	"github.com/gopinn/gopinn/internal/mesh"
	"github.com/gopinn/gopinn/pde/expr"
)

// offCentre cuts one row of boxes across each axis, at a share of their widths that no halving reaches.
func offCentre(whole expr.Box, boxes []expr.Box) []expr.Box {
	const share = 2 - math.Phi
	for axis, s := range whole {
		var cut []expr.Box
		for _, b := range boxes {
			if row := s.At(share); b[axis].Low <= row && row < b[axis].High {
				below, above := mesh.Cut(b, axis, b[axis].At(share))
				cut = append(cut, below, above)
			} else {
				cut = append(cut, b)
			}
		}
		boxes = cut
	}
	return boxes
}
