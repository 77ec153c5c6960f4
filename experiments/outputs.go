package experiments

import (
	"strings"

	"github.com/gopinn/gopinn/pde"
)

// ErrorSuffix makes of an output's name that of its error, in a table.
const ErrorSuffix = "_error"

// outputs reads the section of that name.
func (l *loader) outputs() (all []pde.OutputStatement) {
	for _, n := range l.entries(l.root.get("outputs")) {
		if !isTermName(n.key) {
			l.fail(n, "a name begins with a letter, a digit or _, and has at most %d characters of those, spaces, dots and -; choose another", maxName)
		}
		if other := l.root.get("outputs", n.key+ErrorSuffix); other != nil {
			l.fail(other, "tables give this name to the estimated error of %s; choose another", n.key)
		}
		o, value := pde.OutputStatement{Name: n.key}, n
		if n.isTable() {
			l.only(n, "at", "value")
			o.At, value = l.texts(n.get("at")), l.need(n, "value", `{ at = "x = 0", value = "u" }`)
		}
		o.Value = l.expression(value)
		all = append(all, o)
	}
	return all
}

func explainOutputs(x *explanation, p *pde.Problem) {
	x.heading = "Outputs"
	for _, o := range p.Outputs {
		text, kind := o.Value, "a number"
		if len(o.At) > 0 {
			text += " at " + strings.Join(o.At, " or ")
			if pieces := p.Reductions[o.Reduction].Pieces(p.Domain); len(pieces) > 0 && pieces[0].OnBoundary() && !strings.Contains(text, "boundary") {
				text += ", on the boundary" // A shape's name may mean that, or its inside.
			}
		}
		var along []string
		for _, axis := range p.Reductions[o.Reduction].Axes {
			along = append(along, p.Domain.Axes[axis].Name)
		}
		if along != nil {
			kind = "a curve over " + strings.Join(along, ", ")
		}
		x.row(o.Name, "%s: %s", text, kind)
	}
}
