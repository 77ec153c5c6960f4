package models

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
)

// New returns a model of a problem's fields with random weights. The spec must give Hidden and Activation.
func New(p *pde.Problem, spec Spec, seed uint64) (*Model, error) {
	m := &Model{Train: All, Factor: spec.Factor, Constants: FirstGuesses(p), Domain: Bounds(p.Domain)}
	rng := rand.New(rand.NewPCG(seed, 0))
	for _, fields := range groups(p) {
		inputs, err := inputsFor(p, fields[0].Axes, spec.Features)
		if err != nil {
			return nil, err
		}
		n := Network{Inputs: inputs, Activation: spec.Activation, TrainScales: spec.TrainScales}
		for _, f := range fields {
			n.Outputs = append(n.Outputs, Output{Field: f.Name, Scale: 1})
		}
		widths := slices.Concat([]int{len(inputs)}, spec.Hidden, []int{len(fields)})
		for i, out := range widths[1:] {
			in := widths[i]
			n.Layers = append(n.Layers, Layer{In: in, Out: out, Weight: xavier(rng, in, out, in*out), Bias: make([]float64, out)})
		}
		if spec.Kind == Mscale {
			for unit := range spec.Hidden[0] {
				n.Layers[0].Scale = append(n.Layers[0].Scale, spec.Scales[unit*len(spec.Scales)/spec.Hidden[0]])
			}
		}
		if spec.Init != Xavier {
			n.spread(rng)
		}
		m.Networks = append(m.Networks, n)
	}
	return m, nil
}

// FirstGuesses returns a problem's unknowns before any training.
func FirstGuesses(p *pde.Problem) (unknowns []Unknown) {
	for _, u := range p.Unknowns {
		unknowns = append(unknowns, Unknown{u.Name, u.Start, unitOf(u)})
	}
	return unknowns
}

// unitOf returns a power of two near the size that an unknown's first guess or bounds suggest.
func unitOf(u pde.Unknown) float64 {
	for _, size := range []float64{u.Start, u.Max - u.Min} {
		if size != 0 && !math.IsInf(size, 0) {
			return math.Exp2(math.Round(math.Log2(math.Abs(size))))
		}
	}
	return 1
}

// groups sorts the fields by the coordinates that they depend on.
func groups(p *pde.Problem) (groups [][]expr.Field) {
	for _, f := range p.Fields {
		if i := slices.IndexFunc(groups, func(g []expr.Field) bool { return slices.Equal(g[0].Axes, f.Axes) }); i >= 0 {
			groups[i] = append(groups[i], f)
		} else {
			groups = append(groups, []expr.Field{f})
		}
	}
	return groups
}

// inputsFor returns a network's inputs, each scaled to [-1, 1]. A periodic coordinate enters as its cosine and sine,
// which makes every derivative periodic.
func inputsFor(p *pde.Problem, axes []int, features []string) (inputs []Input, err error) {
	for _, i := range axes {
		a := p.Domain.Axes[i]
		if !a.Periodic {
			inputs = append(inputs, coordinateInput(a))
			continue
		}
		for _, wave := range []string{"cos", "sin"} {
			inputs = append(inputs, Input{Expression: fmt.Sprintf("%s(%v*%s)", wave, 2*math.Pi/(a.High-a.Low), a.Name), Radius: 1})
		}
	}
	if len(axes) == 0 { // A field that stands for an integral may be a constant.
		return []Input{{Expression: "1", Radius: 1}}, nil
	}
	for _, text := range features {
		e, err := p.ParseInput(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(expr.Leaves(expr.OpCoordinate, e), func(x *expr.Expr) bool { return !slices.Contains(axes, x.Index) }) {
			continue
		}
		if e.Has(expr.OpField, expr.OpUnknown, expr.OpNormal) {
			return nil, pde.Invalid("the model's feature %q must depend on the coordinates alone", text)
		}
		points := p.Domain.Sample(1024, 0)
		values := expr.Evaluate(expr.Values{Points: points}, e)[0]
		low, high := floats.Min(values), floats.Max(values)
		if floats.HasNaN(values) || low == high || math.IsInf(high-low, 0) {
			return nil, pde.Invalid("the model's feature %q must be finite on the domain, and not constant", text)
		}
		for i, a := range p.Domain.Axes {
			if !a.Periodic {
				continue
			}
			floats.AddConst(a.High-a.Low, points.X[i])
			if !floats.EqualApprox(values, expr.Evaluate(expr.Values{Points: points}, e)[0], 1e-9*(high-low)) {
				return nil, pde.Invalid("the model's feature %q must be periodic in %s, as the solution is", text, a.Name)
			}
		}
		inputs = append(inputs, Input{p.Format(e), (low + high) / 2, (high - low) / 2, true})
	}
	return inputs, nil
}

func coordinateInput(a geometry.Axis) Input {
	return Input{a.Name, (a.Low + a.High) / 2, (a.High - a.Low) / 2, false}
}

func xavier(rng *rand.Rand, in, out, count int) []float64 {
	weights := make([]float64, count)
	for i := range weights {
		weights[i] = rng.NormFloat64() * math.Sqrt(2/float64(in+out))
	}
	return weights
}

// spread centres each first-layer unit on a random point, so that at any scale it turns over inside the domain, and
// starts the fields near their levels.
func (n *Network) spread(rng *rand.Rand) {
	// A sine is of use over several turns; the others do best where they bend gently.
	steepness := map[string]float64{"sin": 1.8, "tanh": 0.7, "swish": 0.45, "relu3": 1}[n.Activation]
	first := &n.Layers[0]
	first.Weight, first.Bias = nil, nil
	for range first.Out {
		centre := make([]float64, first.In)
		for i := range centre {
			centre[i] = 2*rng.Float64() - 1
		}
		first.addUnit(rng, centre, steepness)
	}
	floats.Scale(0.1, n.Layers[len(n.Layers)-1].Weight)
}

// addUnit appends a row of weights, of about that length, and the bias that makes it zero at the centre.
func (l *Layer) addUnit(rng *rand.Rand, centre []float64, steepness float64) {
	row := xavier(rng, l.In, l.In, l.In)
	floats.Scale(steepness, row)
	l.Weight, l.Bias = append(l.Weight, row...), append(l.Bias, -floats.Dot(row, centre))
}

// Fits says how a trained model does not fit a problem and the architecture that is asked for.
func (m *Model) Fits(p *pde.Problem, spec Spec) error {
	if m.Patches != nil {
		return m.Patches.fit(p)
	}
	wanted, spec := groups(p), spec.ForNetwork()
	networks := m.Perceptrons()
	if len(wanted) != len(networks) {
		return pde.Invalid("the source has %d networks, and this problem's fields need %d", len(networks), len(wanted))
	}
	for i, n := range networks {
		inputs, err := inputsFor(p, wanted[i][0].Axes, spec.Features)
		if err != nil {
			return err
		}
		has := n.Inputs
		if spec.Features == nil { // The source's features were chosen for it.
			has = slices.DeleteFunc(slices.Clone(has), func(in Input) bool { return in.Feature })
		}
		expression := func(in Input) string { return in.Expression }
		kind := MLP
		if n.Layers[0].Scale != nil {
			kind = Mscale
		}
		for _, c := range []struct {
			what      string
			has, want any
			asked     bool
		}{
			{"fields", names(n.Outputs, func(o Output) string { return o.Field }), names(wanted[i], func(f expr.Field) string { return f.Name }), true},
			{"inputs", names(has, expression), names(inputs, expression), true},
			{"hidden", n.Hidden(), spec.Hidden, len(spec.Hidden) > 0},
			{"activation", n.Activation, spec.Activation, spec.Activation != ""},
			{"kind", kind, spec.Kind, spec.Kind != ""},
		} {
			if c.asked && fmt.Sprint(c.has) != fmt.Sprint(c.want) {
				return pde.Invalid("the source has %s %v, and this experiment has %v", c.what, c.has, c.want)
			}
		}
	}
	return nil
}

func names[T any](items []T, name func(T) string) (out []string) {
	for _, item := range items {
		out = append(out, name(item))
	}
	return out
}
