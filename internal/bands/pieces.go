package bands

import (
	"fmt"
	"math"

	"github.com/gopinn/gopinn/internal/legendre"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// piece is one field's polynomial on one patch.
type piece struct {
	*basis
	field, offset int
	volume        float64 // Of its frame.
	cut           *cut    // Nil if it holds on all of that.
}

// cut is a patch that a surface cuts, with polynomials of some degrees.
type cut struct {
	patch        *models.Patch
	basis        *basis
	*orthonormal // Nil until the errors are refined.
}

// of returns the piece's among a window's coefficients.
func (p piece) of(coefficients []float64) []float64 {
	return coefficients[p.offset:][:len(p.terms)*p.times]
}

// layout is some patches in pieces. Steady ones are a single window.
type layout struct {
	windows  []models.Window
	pieces   [][]piece // By window, in the order of their coefficients.
	cuts     []*cut
	surfaces surfaces
}

func newLayout(patches *models.Patches) *layout {
	l, times := &layout{surfaces: newSurfaces(patches)}, 1
	if patches.Evolution != nil {
		l.windows, times = patches.Evolution.Windows, models.TimeTerms
	} else {
		l.windows = []models.Window{{Span: expr.Span{High: 1}, List: patches.List, Coefficients: patches.Coefficients()}}
	}
	bases, cuts := map[legendre.Index]*basis{}, map[string]*cut{}
	for i, w := range l.windows {
		if i > 0 && &w.List[0] == &l.windows[i-1].List[0] {
			l.pieces = append(l.pieces, l.pieces[i-1])
			continue
		}
		pieces, offset := []piece{}, 0
		for j := range w.List {
			patch := &w.List[j]
			volume, isCut := patch.Frame.Volume(), l.surfaces.cut(patch)
			for field := range patches.Fields {
				degrees := patches.DegreesOf(patch, field)
				if bases[degrees] == nil {
					bases[degrees] = newBasis(degrees, times)
				}
				p := piece{basis: bases[degrees], field: field, offset: offset, volume: volume}
				if !patches.Has(patch, field) {
					p.volume = 0
				} else if isCut {
					key := fmt.Sprint(patch.Frame, patch.Sides, degrees)
					if cuts[key] == nil {
						cuts[key] = &cut{patch: patch, basis: p.basis}
						l.cuts = append(l.cuts, cuts[key])
					}
					p.cut = cuts[key]
				}
				pieces, offset = append(pieces, p), offset+len(p.terms)*times
			}
		}
		l.pieces = append(l.pieces, pieces)
	}
	return l
}

// orthonormalise gives each cut patch its own polynomials.
func (l *layout) orthonormalise() {
	xla.Parallel(len(l.cuts), func(i int) {
		c := l.cuts[i]
		c.orthonormal = newOrthonormal(l.surfaces, c.patch, c.basis)
	})
}

// work counts the operations of orthonormalise.
func (l *layout) work() (work float64) {
	for _, c := range l.cuts {
		work += 10 * pointsPerTerm * math.Pow(float64(len(c.basis.terms)), 3)
	}
	return work
}

// zeros returns, by window, room for its coefficients.
func (l *layout) zeros() (coefficients [][]float64) {
	for _, w := range l.windows {
		coefficients = append(coefficients, make([]float64, len(w.Coefficients)))
	}
	return coefficients
}
