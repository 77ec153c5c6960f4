package pde

import (
	"slices"
	"strings"

	"github.com/gopinn/gopinn/pde/expr"
)

// A complex field u is the two real fields u_re and u_im, and a complex equation is two residuals. So nothing past
// the reader knows of complex numbers.

// partNames are the functions that give the parts, and the endings of the parts' names.
var partNames = [2]string{"re", "im"}

// PartsOf returns the names of the real and the imaginary part of a name.
func PartsOf(name string) []string { return []string{name + "_re", name + "_im"} }

// parts returns the real and the imaginary part of a named text.
func (n Named) parts() (parts []Named) {
	for k, name := range PartsOf(n.Name) {
		parts = append(parts, Named{name, partNames[k] + "(" + n.Text + ")"})
	}
	return parts
}

// realNames returns the names that a field or an unknown has in the problem.
func (s Statement) realNames(name string) []string {
	if slices.Contains(s.Complex, name) {
		return PartsOf(name)
	}
	return []string{name}
}

// inParts returns the statement with real unknowns and synthetic data. Its fields are so already.
func (s Statement) inParts() Statement {
	unknowns, data := s.Unknowns, slices.Clone(s.Data)
	s.Unknowns, s.Data = nil, data
	for _, u := range unknowns {
		if !slices.Contains(s.Complex, u.Name) {
			s.Unknowns = append(s.Unknowns, u)
			continue
		}
		for _, part := range (Named{u.Name, u.Start}).parts() {
			u.Name, u.Start = part.Name, part.Text
			s.Unknowns = append(s.Unknowns, u)
		}
	}
	for i, d := range data {
		data[i].Values = nil
		for _, v := range d.Values {
			if slices.Contains(s.Complex, v.Name) {
				data[i].Values = append(data[i].Values, v.parts()...)
			} else {
				data[i].Values = append(data[i].Values, v)
			}
		}
	}
	return s
}

// declareComplex declares i, and each complex name as the sum of its parts.
func (s Statement) declareComplex(names *scope) error {
	if names.complex = s.Complex != nil; !names.complex {
		return nil
	}
	at := source{key: "complex"}
	if other := names.find("i"); other != nil {
		return invalidAt(other.source.key, "with complex at the top of the file, i is the imaginary unit; rename this i, or leave it out")
	}
	symbols := []symbol{{kind: constantSymbol, name: "i", source: at, value: new(fromComplex(expr.Complex{Re: expr.Number(0), Im: expr.Number(1)}))}}
	for _, u := range s.Unknowns {
		if name, ok := strings.CutSuffix(u.Name, "_re"); ok && u.Modes > 0 && slices.Contains(s.Complex, name) {
			return invalidAt("unknowns."+name, "modes lists real eigenvalues; for a complex one give a first guess in its place, "+
				`as in %s = "10 + i", and a condition such as "integral(u^2) = 1"`, name)
		}
	}
	for _, name := range s.Complex {
		re, im := names.find(name+"_re"), names.find(name+"_im")
		if !slices.ContainsFunc(s.typedFields(), func(f FieldStatement) bool { return f.Name == name }) && (re == nil || im == nil || re.kind != unknownSymbol) {
			return invalidAt("complex", "%q is neither one of the fields nor an unknown; list only those, since a constant or a definition is complex if it holds i", name)
		}
		if re.kind == fieldSymbol {
			names.fields[im.value.scalar.Index].Imaginary = true
		}
		symbols = append(symbols, symbol{kind: re.kind, name: name, source: at, value: &value{scalar: re.value.scalar, imaginary: im.value}})
	}
	for _, sym := range symbols {
		if err := names.declare(sym); err != nil {
			return err
		}
	}
	return nil
}

// complexName reads a part of a definition, such as Z_re, or an output that stands in parts.
func (r *reader) complexName(s *syntax) (value, bool) {
	if !r.complex {
		return value{}, false
	}
	for _, part := range partNames {
		if base, ok := strings.CutSuffix(s.text, "_"+part); ok && r.find(base) != nil {
			return r.complexCall(&syntax{token: token{"call", part, s.column}, args: []*syntax{{token: token{"name", base, s.column}}}}), true
		}
	}
	if re, im := r.outputNamed(s.text+"_re"), r.outputNamed(s.text+"_im"); re >= 0 && im >= 0 {
		return fromComplex(expr.Complex{Re: r.output(s, re), Im: r.output(s, im)}), true
	}
	return value{}, false
}

// Parts returns a named text as it is if it is real, and otherwise its real and imaginary parts, as NAME_re and NAME_im.
func (p *Problem) Parts(n Named) []Named { return p.partsAt(n, nil) }

func (p *Problem) partsAt(n Named, at []string) []Named {
	if !p.scope.complex {
		return []Named{n}
	}
	q, r, isComplex := *p, newReader(p.scope), false
	q.Reductions = append(slices.Clip(p.Reductions), Reduction{Of: r.zero}) // For outputs that are not read yet.
	r.outputs = &outputReader{problem: &q, read: slices.Repeat([]bool{true}, len(p.Outputs))}
	r.outputs.place = r.readOutputPlace("", at)
	r.within(source{"", n.Text}, func(tree *syntax) { isComplex = r.value(tree).isComplex() })
	if !isComplex || r.err != nil { // A fault is best shown in the text as it was typed.
		return []Named{n}
	}
	return n.parts()
}

// realOutputs returns the outputs with each complex one in its two parts. That may show others to be complex.
func (p Problem) realOutputs(statements []OutputStatement) []OutputStatement {
	for {
		p.Outputs = nil
		for _, s := range statements {
			p.Outputs = append(p.Outputs, Output{OutputStatement: s})
		}
		var parted []OutputStatement
		for _, s := range statements {
			for _, part := range p.partsAt(Named{s.Name, s.Value}, s.At) {
				parted = append(parted, OutputStatement{Name: part.Name, At: s.At, Value: part.Text})
			}
		}
		if len(parted) == len(statements) {
			return statements
		}
		statements = parted
	}
}

// checkRealFields refuses a real field in a complex equation, if that leaves more equations than fields.
func (p *Problem) checkRealFields() error {
	for _, t := range p.Terms {
		if t.Kind != Equation || len(t.Residuals) == len(t.Text) {
			continue
		}
		for _, leaf := range expr.Leaves(expr.OpField, t.Residuals...) {
			f := leaf.Index
			if f >= len(p.Declared()) || p.Fields[f].Imaginary || f+1 < len(p.Fields) && p.Fields[f+1].Imaginary {
				continue
			}
			if _, most := p.Surplus(); most > 0 {
				return invalidAt(t.key(), "it is complex, and so counts as two, which leaves more equations than fields; "+
					"add %s to complex, or take the real part of the equation that is for it", p.Fields[f].Name)
			}
			return nil
		}
	}
	return nil
}
