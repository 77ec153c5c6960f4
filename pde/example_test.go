package pde_test

import (
	"fmt"
	"log"

	"github.com/gopinn/gopinn/pde"
)

func Example() {
	p, err := pde.Statement{
		Coordinates: []pde.CoordinateStatement{{Name: "x", Low: "-1", High: "1"}},
		Defines:     []pde.Named{{Name: "k", Text: "1 + x^2"}},
		Equations:   []pde.Named{{Name: "rod", Text: "diff(k*u_x, x) = 1"}},
		Conditions:  []pde.ConditionStatement{{Name: "ends", At: []string{"boundary"}, Equations: []string{"u_n = -u"}}},
	}.Problem()
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range p.Terms {
		fmt.Printf("%s: %s\n", term.Name, p.Format(term.Residuals[0]))
	}
	ends := p.Sample(&p.Terms[1], 100, 0)
	fmt.Println(ends.X, ends.Normal)
	// Output:
	// rod: u_x*2*x + (1 + x^2)*u_xx - 1
	// ends: n_x*u_x + u
	// [[-1 1]] [[-1 1]]
}
