package lsq

import (
	"cmp"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/xla"
)

// Pattern is the size of a Jacobian.
type Pattern struct {
	Rows, Columns int
	// MinSlab is the most rows that are computed together, and so the least that a slab must hold.
	MinSlab int
}

// Matrix is a Jacobian at one θ, which is computed as it is read.
type Matrix interface {
	Pattern() Pattern
	// Slabs yields the rows in slabs of at most that many. A slab of all the rows has them in order.
	Slabs(rows int) iter.Seq[Slab]
	// Push returns Jv and Pull returns Jᵀw, neither of which forms J.
	Push(v []float64) []float64
	Pull(w []float64) []float64
}

// Slab is as many rows of a Jacobian as are held at once.
type Slab struct {
	Rows int
	// Each computes the slab's blocks, and visits them side by side. The visitor frees each block's array.
	Each func(visit func(RowBlock))
}

// RowBlock is Count rows of a slab, from Row on. They are the first columns of Transposed.
type RowBlock struct {
	Row, Count int
	Transposed xla.Array
}

// Solver is a way to find damped steps.
type Solver interface {
	// Cost returns the bytes that it would hold, and the work of a step in the units of Workspace.Work. The work is
	// infinite for a Jacobian that is too large for it.
	Cost(Pattern) (bytes int, work float64)
	// Reserve returns room for such Jacobians, which the caller releases.
	Reserve(*xla.Backend, Pattern) (Workspace, error)
}

// Workspace holds one Jacobian after another, all of one pattern. Freeing a Jacobian keeps the room for the next.
type Workspace interface {
	optim.Jacobian
	// Load makes it this Jacobian.
	Load(Matrix)
	// Work returns the cost of its linear algebra so far. It is a count of arithmetic, the same on every machine, in
	// units that take about a second on two cores.
	Work() float64
	Release()
}

// Normal is a Workspace that solves the normal equations for any right-hand side.
type Normal interface {
	Workspace
	// Invert returns the product with (JᵀJ + μI)⁻¹, or nil if rounding leaves that indefinite. It ends the use of any
	// earlier result of Invert or Damp.
	Invert(mu float64) func(b []float64) []float64
}

// Solvers returns all that there are.
func Solvers() []Solver { return append(normalSolvers(), dualCholesky{}) }

// normalSolvers returns those whose workspace is a Normal.
func normalSolvers() []Solver {
	return []Solver{primalCholesky{}, primalCholesky{streamed: true}, conjugateGradients{}}
}

// Choose returns the solver whose step costs least.
func Choose(p Pattern) Solver { return cheapest(p, Solvers()) }

// NewNormal returns the Normal whose step costs least. The caller releases it.
func NewNormal(b *xla.Backend, p Pattern) (Normal, error) {
	w, err := cheapest(p, normalSolvers()).Reserve(b, p)
	if err != nil {
		return nil, err
	}
	return w.(Normal), nil
}

func cheapest(p Pattern, solvers []Solver) Solver {
	work := func(s Solver) float64 {
		_, work := s.Cost(p)
		return work
	}
	return slices.MinFunc(solvers, func(a, b Solver) int { return cmp.Compare(work(a), work(b)) })
}

// Memory returns about how many bytes the chosen solver holds.
func Memory(p Pattern) int {
	bytes, _ := Choose(p).Cost(p)
	return bytes
}

// CardMemory is Memory for a Resident backend.
func CardMemory(p Pattern) int { return residentCopies * Memory(p) }

// dampNormal returns the step δ = -(JᵀJ + μI)⁻¹Jᵀr as a function of r, or nil.
func dampNormal(n Normal, mu float64) optim.Solver {
	invert := n.Invert(mu)
	if invert == nil {
		return nil
	}
	return func(r []float64) []float64 { return negate(invert(n.Pull(r))) }
}

func negate(v []float64) []float64 {
	floats.Scale(-1, v)
	return v
}
