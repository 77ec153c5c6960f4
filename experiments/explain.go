package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// explanation is a text of headed parts, each with aligned rows.
type explanation struct {
	rows    *tabwriter.Writer
	heading string // Written before the next row, so that a part with no rows does not appear.
}

func (x *explanation) row(name, format string, args ...any) {
	if x.heading != "" {
		_, _ = fmt.Fprintf(x.rows, "\n%s\n", x.heading) // The rows go to memory.
		x.heading = ""
	}
	_, _ = fmt.Fprintf(x.rows, "  %s\t%s\n", name, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

// Explain says how the experiment was understood: each coordinate, term, place, derivative and stage.
func (e *Experiment) Explain() string {
	var text strings.Builder
	text.WriteString(strings.Join(strings.FieldsFunc(e.Title, unicode.IsControl), " ") + "\n")
	x := &explanation{rows: tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	e.explainShapes(x)
	e.explainDomain(x)
	e.explainNames(x)
	for i := range e.Problem.Terms {
		explainTerm(x, e.Problem, i)
	}
	explainOutputs(x, e.Problem)
	x.heading = "Notes"
	for _, remark := range e.Problem.Remarks() {
		key, text, _ := strings.Cut(remark, ": ")
		x.row(key, "%s", text)
	}
	for _, part := range [][2]string{{"reference", "Reference, for scoring alone"}, {"model", "Model"}} {
		x.heading = part[1]
		for _, key := range e.root.get(part[0]).keys() {
			x.row(key, "%s", encodeValue(e.root.get(part[0], key)))
		}
	}
	x.heading = "Stages"
	for i, s := range e.Stages {
		e.explainStage(x, s, i)
	}
	_ = x.rows.Flush()
	return text.String()
}

func (e *Experiment) explainDomain(x *explanation) {
	x.heading = "Domain"
	d := e.Problem.Domain
	for i, axis := range d.Axes {
		b := slices.IndexFunc(d.Balls, func(b geometry.Ball) bool { return slices.Contains(b.Axes, i) })
		if b < 0 {
			role := map[geometry.Role]string{geometry.Space: "space", geometry.Time: "time", geometry.Parameter: "a parameter"}[axis.Role]
			if axis.Periodic {
				role += ", periodic"
			}
			if core := d.Core().Axes[i]; axis.Infinite() {
				role += fmt.Sprintf(", drawn from %g to %g, and compressed beyond that", core.Low, core.High)
			}
			x.row(axis.Name, "from %s to %s (%s)", axis.Format(axis.Low, -1), axis.Format(axis.High, -1), role)
		} else if ball := d.Balls[b]; ball.Axes[0] == i {
			x.row(axis.Name+" to "+d.Axes[ball.Axes[len(ball.Axes)-1]].Name, "a ball of radius %g (space), with points uniform in %s",
				ball.Radius, e.root.get("domain", ball.Name, "sampling").string())
		}
	}
	for _, inside := range e.root.get("domain", "inside").items() {
		x.row("inside", "%s", inside.string())
	}
}

func (e *Experiment) explainNames(x *explanation) {
	p := e.Problem
	x.heading = "To be found"
	for _, field := range p.Declared() {
		var of []string
		for _, axis := range field.Axes {
			of = append(of, p.Domain.Axes[axis].Name)
		}
		where := ""
		if field.Region != nil {
			where = ", where " + p.Format(field.Region) + " < 0"
		}
		x.row(field.Name, "a function of %s%s", strings.Join(of, ", "), where)
	}
	for _, u := range p.Unknowns {
		bounds := ""
		if !math.IsInf(u.Min, 0) || !math.IsInf(u.Max, 0) {
			bounds = fmt.Sprintf(", kept in [%g, %g]", u.Min, u.Max)
		}
		switch {
		case u.Lowest:
			x.row(u.Name, "an eigenvalue, of which the first %d are sought%s", u.Modes, bounds)
		case u.Modes > 0:
			x.row(u.Name, "an eigenvalue, of which the %d nearest to %g are sought%s", u.Modes, u.Start, bounds)
		default:
			x.row(u.Name, "a number, first guessed as %g%s", u.Start, bounds)
		}
	}
	x.heading = "Constants"
	for _, name := range e.root.get("constants").keys() {
		for _, part := range p.Parts(pde.Named{Name: name, Text: name}) {
			if value, err := p.Constant(part.Text); err == nil {
				x.row(part.Name, "%g", value)
			}
		}
	}
	x.heading = "Units"
	for _, name := range e.root.get("units").keys() {
		x.row(name, "%s", e.Units.Declared[name])
	}
	for _, c := range e.Units.Columns {
		x.row(c.Name, "%s", c)
	}
	x.heading = "Tables"
	for _, name := range e.root.get("tables").keys() {
		t := e.root.get("tables", name)
		x.row(name, "%s against %s, from %s", t.get("column").string(), strings.Join((&reader{}).texts(t.get("of")), " and "), t.get("file").string())
	}
}

func explainTerm(x *explanation, p *pde.Problem, i int) {
	t := &p.Terms[i]
	switch t.Kind {
	case pde.Equation:
		x.heading = "Equation " + t.Name
		x.row("holds", "%s", cmp.Or(strings.Join(t.Place.Text, " or "), "inside the domain"))
	case pde.Data:
		x.heading = "Data " + t.Name
		x.row("holds", "at %d points", t.Data.Len())
		if t.Sigma == nil {
			break
		}
		if low, high := slices.Min(t.Sigma), slices.Max(t.Sigma); low == high {
			x.row("sigma", "%g", low)
		} else {
			x.row("sigma", "from %g to %g", low, high)
		}
	default:
		x.heading = "Condition " + t.Name
		var place []string
		if t.Integral {
			place = append(place, "over all of space")
		}
		if len(t.Place.Text) > 0 {
			place = append(place, "at "+strings.Join(t.Place.Text, " or "))
		}
		if dimension := p.Dimension(t); dimension > 0 {
			place = append(place, fmt.Sprintf("a %d-dimensional set", dimension))
		} else {
			place = append(place, fmt.Sprintf("%d point(s)", p.Sample(t, 1, 0).Len()))
		}
		x.row("holds", "%s", strings.Join(place, ", "))
	}
	for k, residual := range t.AsTyped() {
		if k == 0 || len(t.Text) == len(t.Residuals) {
			x.row("typed", "%s", t.Typed(k))
		}
		const longest = 200 // A forcing that is derived by differentiation can fill pages.
		formula := []rune(p.Format(residual))
		if len(formula) > longest {
			formula = append(formula[:longest], []rune(" ...")...)
		}
		if t.Integral { // What stands outside the integral is spread over the volume, by the term's one measured column.
			x.row("residual", "integral(%s)", strings.ReplaceAll(string(formula), p.Format(expr.Measured(0)), "(1/volume)"))
		} else {
			x.row("residual", "%s", string(formula))
		}
	}
	var needs []string
	for _, leaf := range slices.Concat(expr.Leaves(expr.OpField, t.Residuals...), expr.Leaves(expr.OpUnknown, t.Residuals...)) {
		needs = append(needs, p.Format(leaf))
	}
	x.row("uses", "%s", strings.Join(needs, ", "))
}

func (e *Experiment) explainStage(x *explanation, s Stage, i int) {
	how := []string{string(s.Kind)}
	if from := s.From + s.FromRun; from != "" {
		how[0] += " from " + from
	}
	if s.Automatic {
		how = []string{"automatic: chooses what the file leaves open"}
	}
	if s.Train != "" {
		how = append(how, "trains "+string(s.Train))
	}
	for k, axis := range s.Problem.Domain.Axes {
		if whole := e.Problem.Domain.Axes[k]; axis.Low != whole.Low || axis.High != whole.High {
			how = append(how, fmt.Sprintf("%s from %g to %g", axis.Name, axis.Low, axis.High))
		}
	}
	if s.Final {
		how = append(how, fmt.Sprintf("passes at an estimated error of %g", s.Accept))
	}
	x.row(s.Name, "%s", strings.Join(how, "; "))
	for _, text := range []string{s.Choice, s.Unused} {
		if text != "" {
			x.row("", "%s", text)
		}
	}
	var own *node
	if items := e.root.get("stages").items(); i < len(items) {
		own = items[i]
	}
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(s.Settings)) {
		section, name, _ := strings.Cut(key, ".")
		if slices.Contains([]string{"optimizer", "points", "weights", "tolerance", "resample", "keep_teacher"}, section) ||
			section == "constants" && own.get(section, name) != nil {
			settings = append(settings, key+" = "+s.Settings[key])
		}
	}
	if len(settings) > 0 {
		x.row("", "%s", strings.Join(settings, ", "))
	}
}
