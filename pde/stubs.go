package pde

type Thin struct {
	Term      string
	Low, High []float64
}

func (p *Problem) SampleThin(thin Thin, n int, seed uint64) Points { return Points{} }
func (p *Problem) Thin() []Thin                                    { return nil }
func (p *Problem) quadrature(t *Term, n int, seed uint64) Points   { return Points{} }
