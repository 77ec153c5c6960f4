package frontal

import (
	"slices"

	"github.com/gopinn/gopinn/xla"
)

// Plan is the order of elimination for one pattern of elements.
type Plan struct {
	root     *front
	fronts   []*front // Children before parents.
	position []int    // Of each variable in the order of elimination: the columns, then the links.
	sharers  []int    // How many elements have each row.
}

// front is a node of the elimination tree: a dense matrix in which the first variables are eliminated.
type front struct {
	children    []*front // None for an element.
	parent      *front
	index       int // In Plan.fronts.
	first, last int // The range of its elements, in the tree's order.

	element int
	links   []link

	variables []int // By position, ascending.
	pivots    int
	slots     []int   // Where each variable after the pivots stands in the parent.
	work      float64 // The operations of the whole subtree.
}

// link is a variable that an element's part of a stretched row holds, with a sign.
type link struct {
	row, variable int // The row counts within the element.
	sign          float64
}

// NewPlan orders the elimination of a matrix's columns. It reads only the elements' rows and columns.
func NewPlan(m *Matrix) *Plan {
	leaves, sharers := make([]*front, len(m.Elements)), make([][]int, m.Rows)
	p := &Plan{sharers: make([]int, m.Rows)}
	for _, e := range m.Elements {
		for _, r := range e.Rows {
			if p.sharers[r]++; m.Loose != nil && m.Loose[r] {
				p.sharers[r] = 1
			}
		}
	}
	for i, e := range m.Elements {
		leaves[i] = &front{element: i}
		for _, r := range e.Rows {
			if p.sharers[r] > 1 {
				sharers[r] = append(sharers[r], i)
			}
		}
	}
	p.root = dissect(leaves, sharers)
	leaves = p.walk(p.root, nil)
	p.number(m, leaves, p.stretch(m, leaves))
	for _, f := range p.fronts {
		p.collect(m, f)
	}
	return p
}

// walk lists the fronts below f, and appends its elements to the leaves.
func (p *Plan) walk(f *front, leaves []*front) []*front {
	f.first = len(leaves)
	for _, child := range f.children {
		child.parent, leaves = f, p.walk(child, leaves)
	}
	if f.children == nil {
		leaves = append(leaves, f)
	}
	f.last, f.index, p.fronts = len(leaves)-1, len(p.fronts), append(p.fronts, f)
	return leaves
}

// stretch chains the parts a₁, a₂, … of each shared row as a₁ - s₁, s₁ + a₂ - s₂, …, and returns the number of variables.
func (p *Plan) stretch(m *Matrix, leaves []*front) (variables int) {
	variables = m.Columns
	seen, latest := make([]int, m.Rows), make([]int, m.Rows)
	for _, f := range leaves {
		for k, r := range m.Elements[f.element].Rows {
			if seen[r] > 0 && p.sharers[r] > 1 {
				f.links = append(f.links, link{k, latest[r], 1})
			}
			if seen[r]++; seen[r] < p.sharers[r] {
				f.links, latest[r], variables = append(f.links, link{k, variables, -1}), variables, variables+1
			}
		}
	}
	return variables
}

// own returns the variables of an element's front: its columns, then its links.
func (f *front) own(m *Matrix) []int {
	variables := slices.Clone(m.Elements[f.element].Columns)
	for _, l := range f.links {
		variables = append(variables, l.variable)
	}
	return variables
}

// number eliminates each variable in the lowest front that has all of its elements.
func (p *Plan) number(m *Matrix, leaves []*front, variables int) {
	home := make([]*front, variables)
	for i, leaf := range leaves {
		for _, v := range leaf.own(m) {
			if home[v] == nil {
				home[v] = leaf
			}
			for home[v].last < i {
				home[v] = home[v].parent
			}
		}
	}
	for _, f := range home {
		f.pivots++
	}
	next := make([]int, len(p.fronts))
	for i, f := range p.fronts[:len(p.fronts)-1] {
		next[i+1] = next[i] + f.pivots
	}
	p.position = make([]int, variables)
	for v, f := range home {
		p.position[v] = next[f.index]
		next[f.index]++
	}
}

// collect finds a front's variables, and its cost.
func (p *Plan) collect(m *Matrix, f *front) {
	if f.children == nil {
		for _, v := range f.own(m) {
			f.variables = append(f.variables, p.position[v])
		}
		e := m.Elements[f.element]
		f.work = float64(len(e.Rows) * len(e.Columns) * len(e.Columns))
		for _, size := range e.Dependent {
			f.work += float64(2 * (len(e.Rows) + 2*size) * size * size)
		}
	}
	for _, child := range f.children {
		f.variables, f.work = append(f.variables, child.variables[child.pivots:]...), f.work+child.work
	}
	slices.Sort(f.variables)
	f.variables = slices.Compact(f.variables)
	for _, child := range f.children {
		child.slots = f.find(child.variables[child.pivots:])
	}
	f.work += frontWork(f.pivots, len(f.variables))
}

// frontWork returns the operations that eliminating some of a front's variables is worth. Moving an entry through memory
// takes as long as some hundreds of operations in a product, and so do the solves with an entry of the factor.
func frontWork(pivots, size int) float64 {
	const move, keep = 150, 400
	k, n := float64(pivots), float64(size)
	return k*k*k/3 + k*n*(n-k) + move*n*n + keep*k*n
}

// find returns where positions stand among the front's variables.
func (f *front) find(positions []int) []int {
	slots := make([]int, len(positions))
	for i, position := range positions {
		slots[i], _ = slices.BinarySearch(f.variables, position)
	}
	return slots
}

// Cost returns about the bytes and the floating-point operations that Factor takes.
func (p *Plan) Cost() (bytes int, work float64) {
	largest := 0
	for _, f := range p.fronts {
		bytes, largest = bytes+8*(f.pivots+2)*len(f.variables), max(largest, len(f.variables))
	}
	return bytes + 3*8*largest*largest, p.root.work // A front is held beside its children's.
}

// each visits the children of a front, side by side if they are a large part of all the work, and worth waking a core for.
func (p *Plan) each(f *front, visit func(i int)) {
	const leastWork = 2e7
	xla.ParallelIf(f.work > max(p.root.work/64, leastWork), len(f.children), visit)
}
