package pde

// Field is an unknown function of some of the axes.
type Field struct {
	Name string
	Axes []int // In ascending order.
}

// Unknown is a constant to be found. A missing bound is infinite.
type Unknown struct {
	Name            string
	Start, Min, Max float64
}

// TermKind says where a term holds.
type TermKind int

// The kinds of term.
const (
	Equation  TermKind = iota // Inside the domain.
	Condition                 // At a place.
	Data                      // At measured points.
)

// Term is a named list of residuals that should vanish on one set of points.
type Term struct {
	Name      string
	Kind      TermKind
	Text      []string // Each residual as it was typed.
	Residuals []*Expr  // Left minus right; for data, a field minus Measured(k).
	Place     Place    // For a condition.
	Data      Points   // For data: all of it, whatever the domain.
	Integral  bool     // The residuals vanish only when summed over each group of points, with their weights.

	unmeasured []int // The axes that a data file leaves out.
}

// Problem is a statement, understood. It does not change once made, and is safe for concurrent use.
type Problem struct {
	Domain   *Domain
	Fields   []Field
	Unknowns []Unknown
	Terms    []Term

	scope *scope
}

// On returns the same problem on a narrowed domain. The place "boundary" moves with it.
func (p *Problem) On(d *Domain) *Problem {
	q := *p
	q.Domain = d
	return &q
}
