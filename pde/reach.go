package pde

import (
	"math"
	"slices"

	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// The core of an infinite interval is sized from the problem, in octaves: powers of two of the distance from its origin.
// It holds every wall, place and switch, and the lengths that the formulas suggest. Those need only be roughly right,
// since the map is exact for any.

const (
	farthestOctave = 100
	noOctave       = -farthestOctave - 1
	// A length in a formula that is this far beyond where the equations' terms balance is taken for a weak correction.
	negligibleOctaves = 10
)

// survey is a first reading of a statement, on a domain whose bounds are still infinite.
type survey struct {
	box       expr.Box
	axes      []geometry.Axis
	equations []*expr.Expr
	residuals []*expr.Expr // Those of conditions too.
	levels    []*expr.Expr // Of walls, places and regions.
	unknowns  []float64
	fields    int
}

// addTails makes a domain's infinite intervals finite.
func (r *reader) addTails(s Statement) {
	d := r.domain
	v := &survey{box: d.Box(), axes: slices.Clone(d.Axes), fields: len(r.fields)}
	if r.err != nil || !slices.ContainsFunc(v.box, func(s expr.Span) bool { return !expr.Finite(s.Width()) }) {
		return
	}
	r.survey = v
	r.readSurvey(s)
	r.survey = nil
	for axis, a := range d.Axes {
		switch key := "domain." + a.Name; {
		case expr.Finite(a.High - a.Low):
		case a.Periodic || a.Role == geometry.Parameter:
			r.refuse(key, "a parameter or a periodic coordinate needs finite bounds")
		case a.Role == geometry.Time && len(d.Axes) > 1:
			r.refuse(key, "time needs finite bounds; for the state that is reached in the end, leave time out")
		default:
			d.Axes[axis] = a.WithTails(math.Ldexp(geometry.CoreLengths, v.octave(axis)))
		}
	}
}

func (r *reader) readSurvey(s Statement) {
	v := r.survey
	regions := func(key string, texts []string) {
		for _, text := range texts {
			r.within(source{key, text}, func(tree *syntax) { r.region(tree) })
		}
	}
	regions("domain.inside", s.Inside)
	for _, e := range s.Equations {
		v.equations = append(v.equations, r.residuals("equations."+e.Name, e.Text)...)
	}
	for _, c := range s.Regional {
		regions("equations."+c.Name+".at", c.At)
		for _, text := range c.Equations {
			v.equations = append(v.equations, r.residuals("equations."+c.Name, text)...)
		}
	}
	v.residuals = slices.Clone(v.equations)
	for _, c := range s.Conditions {
		for _, text := range c.At {
			r.within(source{"conditions." + c.Name + ".at", text}, func(tree *syntax) { r.clauses(tree) })
		}
		for _, text := range c.Equations {
			v.residuals = append(v.residuals, r.residuals("conditions."+c.Name+".equation", text)...)
		}
	}
	for _, u := range s.Unknowns {
		v.unknowns = append(v.unknowns, r.readUnknown(u).Start)
	}
}

// octave returns the farthest in which anything is expected to happen along an axis.
func (v *survey) octave(axis int) int {
	farthest := func(es []*expr.Expr, limit int) int {
		k := noOctave
		for _, e := range es {
			if reach := v.reach(e, axis); reach < limit {
				k = max(k, reach)
			}
		}
		return k
	}
	balance, limit := v.balance(axis, 0), farthestOctave // Far out, most fields are small.
	if balance == noOctave {
		balance = v.balance(axis, typical)
	}
	if balance != noOctave {
		limit = balance + negligibleOctaves
	}
	k := max(balance, farthest(v.turningPoints(), limit), farthest(smoothParts(slices.Concat(v.levels, expr.Kinks(v.residuals...))), farthestOctave))
	if origin := v.axes[axis].Origin(); origin != 0 && slices.Contains(expr.AxesOf(v.equations...), axis) && math.Ilogb(origin) < limit {
		k = max(k, math.Ilogb(origin)) // It may be a radius.
	}
	for _, a := range v.axes {
		if k == noOctave && a.Role == geometry.Space && expr.Finite(a.High-a.Low) {
			k = math.Ilogb(a.High - a.Low)
		}
	}
	if k == noOctave {
		return 0
	}
	return k
}

// smoothParts returns the expressions from which some are put together by min and max.
func smoothParts(es []*expr.Expr) (parts []*expr.Expr) {
	for _, e := range es {
		if e.Name == "min" || e.Name == "max" {
			parts = append(parts, smoothParts(e.Args)...)
		} else {
			parts = append(parts, e)
		}
	}
	return parts
}

// turningPoints returns expressions that are zero where a function's argument is 1 in size, or two summands are equal in size.
func (v *survey) turningPoints() (zeros []*expr.Expr) {
	const most = 1000
	size := func(e *expr.Expr) *expr.Expr { return expr.Call("abs", e) }
	expr.Walk(func(e *expr.Expr) {
		switch {
		case !e.OfCoordinates() || len(zeros) == most:
		case e.Op == expr.OpAdd || e.Op == expr.OpSub:
			zeros = append(zeros, expr.Sub(size(e.Args[0]), size(e.Args[1])))
		case e.Op == expr.OpCall && !slices.Contains([]string{"min", "max", "abs", "sign", "sqrt"}, e.Name):
			zeros = append(zeros, expr.Sub(size(e.Args[0]), expr.Number(1)))
		}
	}, v.residuals...)
	return zeros
}

// reach returns the farthest octave along an axis in which an expression that varies along it may be zero.
func (v *survey) reach(e *expr.Expr, axis int) int {
	if !slices.Contains(expr.AxesOf(e), axis) {
		return noOctave
	}
	bound, b, origin := expr.Enclose(e), slices.Clone(v.box), v.axes[axis].Origin()
	for k := farthestOctave; k > noOctave && math.Ldexp(1, k) > 1e-9*math.Abs(origin); k-- {
		for _, side := range []float64{-1, 1} {
			b[axis] = expr.Between(origin+math.Ldexp(side, k), origin+math.Ldexp(side, k+1))
			if s := bound(b); !expr.Finite(v.axes[axis].End(side)) && !(s.Low > 0 || s.High < 0) {
				return k
			}
		}
	}
	return noOctave
}
