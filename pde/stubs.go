package pde

// Curve is a piecewise polynomial.
type Curve struct {
	Knots        []float64
	Coefficients [][]float64
	id           digest
}

func (c *Curve) At(x float64) float64 { return 0 }

type Role int

const (
	Space Role = iota
	Time
	Parameter
)

type Axis struct {
	Name      string
	Low, High float64
	Role      Role
	Periodic  bool
}
type Ball struct {
	Name     string
	Axes     []int
	Radius   float64
	ByRadius bool
}
type Domain struct {
	Axes  []Axis
	Balls []Ball
}
type Place struct{ Text []string }
type Thin struct {
	Term      string
	Low, High []float64
}

func (d *Domain) Time() int                                        { return -1 }
func (d *Domain) Space() []int                                     { return nil }
func (d *Domain) Contains(p Points) []bool                         { return nil }
func (d *Domain) Narrow(axis int, low, high float64) *Domain       { return d }
func (d *Domain) Sample(n int, seed uint64) Points                 { return Points{} }
func (d *Domain) Describe(p Points, i int) string                  { return "" }
func PartialBy(e, leaf *Expr) *Expr                                { return nil }
func (p *Problem) Sample(t *Term, n int, seed uint64) Points       { return Points{} }
func (p *Problem) SampleThin(thin Thin, n int, seed uint64) Points { return Points{} }
func (p *Problem) Dimension(t *Term) int                           { return 0 }
func (p *Problem) Parse(text string) (*Expr, error)                { return nil, Invalid("not yet") }
func (p *Problem) Constant(text string) (float64, error)           { return 0, Invalid("not yet") }
func (p *Problem) Differentiate(e *Expr, d Derivative) *Expr       { return nil }
func (p *Problem) Format(e *Expr) string                           { return "" }
func (p *Problem) Thin() []Thin                                    { return nil }
func (p *Problem) Determined() error                               { return nil }
func (s Statement) Problem() (*Problem, error)                     { return nil, Invalid("not yet") }
func (s Statement) AxisNames() []string                            { return nil }
func (s Statement) FieldNames() []string                           { return nil }
func Suggest(name string, known []string) string                   { return "" }
