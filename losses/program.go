package losses

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/gopinn/gopinn/internal/jet"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/xla"
)

// output says what a term's graph returns for a batch.
type output string

const (
	residuals output = "residuals" // r, of shape [residual, point].
	jacobian  output = "jacobian"  // Jᵀ for each residual, of shape [parameter, point].
	gradient  output = "gradient"  // r, and Jᵀr.
	pull      output = "pull"      // Jᵀw, for a last input w of r's shape.
)

// program is all that a term's graphs depend on. Their inputs are the model's numbers as pack lays them out, the
// formula's numbers, and a table with a row for each residual's weight, each column and each of the networks' inputs.
type program struct {
	*formula
	model    *models.Model // For its shape alone.
	fields   []expr.Field
	bases    []*jet.Basis     // By network; nil for one that the term does not use.
	inputs   [][][]*expr.Expr // By network, input and channel; those that are not zero have a row in the table.
	rows     []*expr.Expr     // The table's, after the weights.
	integral bool             // A batch is one residual: the sum over its points.
	device   *xla.Device
	name     string
}

func newProgram(device *xla.Device, m *models.Model, p *pde.Problem, residuals []*expr.Expr, integral bool) *program {
	g := &program{formula: newFormula(withFactor(p, m.Factor, residuals)), model: m, fields: p.Fields, integral: integral, device: device}
	g.rows = slices.Clone(g.columns)
	g.name = fmt.Sprint(g.key, integral, p.Domain.Space(), len(m.Constants))
	for i, n := range m.Networks {
		var needs []expr.Derivative
		for _, leaf := range expr.Leaves(expr.OpField, g.residuals...) {
			if unit := n.Unit(p.Fields[leaf.Index].Name); unit >= 0 {
				needs = append(needs, leaf.Derivative)
				g.name += fmt.Sprint(leaf.Index, i, unit, ";")
			}
		}
		g.bases, g.inputs = append(g.bases, nil), append(g.inputs, nil)
		if needs != nil {
			g.bases[i] = jet.NewBasis(needs, p.Domain.Space())
			g.inputs[i] = inputJets(p, n, g.bases[i].Channels)
		}
		var zero []byte
		for _, e := range slices.Concat(g.inputs[i]...) {
			zero = strconv.AppendBool(zero, e.IsZero())
			if !e.IsZero() {
				g.rows = append(g.rows, e)
			}
		}
		g.name += fmt.Sprintf("%x", sha256.Sum256(zero))
		g.name += fmt.Sprint(n.Activation, len(n.Inputs), n.Hidden(), len(n.Outputs), n.Layers[0].Scale != nil)
	}
	return g
}

// withFactor returns expressions of the fields as those of the networks' outputs, which a formula multiplies.
func withFactor(p *pde.Problem, formula string, es []*expr.Expr) []*expr.Expr {
	if formula == "" {
		return es
	}
	factor, err := p.ParseInput(formula)
	if err != nil {
		panic(err)
	}
	return expr.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpField {
			return nil
		}
		return p.Differentiate(expr.Mul(factor, expr.FieldValue(e.Index, "")), e.Derivative)
	}, es...)
}

// graph returns the name of the graph of one of the outputs, and what builds it.
func (g *program) graph(want output) (name string, build func([]*graph.Node) []*graph.Node) {
	name = g.name + string(want)
	if want != residuals {
		name += fmt.Sprint(g.model.Train, g.model.Networks[0].TrainScales)
	}
	return name, func(in []*graph.Node) []*graph.Node { return g.build(want, in) }
}

// pack lays a model's numbers out in one vector. The bases of factored matrices come last, and only if asked for,
// so that one graph of the residuals serves a model whether it is factored or not.
func pack(m *models.Model, bases bool) (flat []float64) {
	for _, n := range m.Networks {
		for _, l := range n.Layers {
			flat = append(append(append(flat, l.Matrix()...), l.Bias...), l.Scale...)
		}
		for _, o := range n.Outputs {
			flat = append(flat, o.Shift, o.Scale)
		}
	}
	for _, u := range m.Constants {
		flat = append(flat, u.Value, u.Scale)
	}
	for _, b := range m.Blocks() {
		if bases && (b.Part == models.Left || b.Part == models.Right) {
			flat = append(flat, b.Data()...)
		}
	}
	return flat
}

// unpacked is the inverse of pack, in a graph. Each output has its shift and scale, each unknown its value and scale.
type unpacked struct {
	passes   []*pass
	outputs  [][][2]*graph.Node
	unknowns [][2]*graph.Node
}

func (g *program) unpack(flat *graph.Node, bases bool) (u unpacked) {
	offset := 0
	take := func(rows, cols int) *graph.Node {
		offset += rows * cols
		return graph.Reshape(graph.Slice(flat, graph.AxisRange(offset-rows*cols, offset)), rows, cols)
	}
	pairs := func(count int) (out [][2]*graph.Node) {
		for range count {
			out = append(out, [2]*graph.Node{take(1, 1), take(1, 1)})
		}
		return out
	}
	for i, n := range g.model.Networks {
		p := &pass{basis: g.bases[i], activation: models.Activation(n.Activation)}
		for _, l := range n.Layers {
			layer := map[models.Part]*graph.Node{models.Weight: take(l.Out, l.In)}
			layer[models.Bias] = take(l.Out, 1)
			if l.Scale != nil {
				layer[models.Scale] = take(l.Out, 1)
			}
			p.layers = append(p.layers, layer)
		}
		u.passes, u.outputs = append(u.passes, p), append(u.outputs, pairs(len(n.Outputs)))
	}
	u.unknowns = pairs(len(g.model.Constants))
	for _, b := range g.model.Blocks() {
		if bases && (b.Part == models.Left || b.Part == models.Right) {
			u.passes[b.Network].layers[b.Layer][b.Part] = take(b.Shape[0], b.Shape[1])
		}
	}
	return u
}

func (g *program) build(want output, in []*graph.Node) []*graph.Node {
	u, numbers, table := g.unpack(in[0], want != residuals), in[1], in[2]
	jets, next := make([]jet.Jet, len(u.passes)), len(g.residuals)+len(g.columns)
	for i, p := range u.passes {
		var inputs []jet.Jet
		for _, input := range g.inputs[i] {
			channels := make(jet.Jet, len(input))
			for c, e := range input {
				if !e.IsZero() {
					channels[c], next = row(table, next), next+1
				}
			}
			inputs = append(inputs, channels)
		}
		if p.basis != nil {
			jets[i] = p.forward(inputs)
		}
	}
	zero := graph.ZerosLike(row(table, 0))
	everywhere := func(x *graph.Node) *graph.Node { return graph.BroadcastToDims(x, 1, table.Shape().Dim(1)) }
	lower := lowering{done: map[string]*graph.Node{}, leaf: func(e *expr.Expr) *graph.Node {
		switch e.Op {
		case expr.OpNumber:
			return everywhere(row(numbers, g.number[e.Key()]))
		case expr.OpColumn:
			return row(table, len(g.residuals)+e.Index)
		case expr.OpUnknown:
			return everywhere(u.unknowns[e.Index][0])
		}
		var sum *graph.Node
		for i, n := range g.model.Networks {
			unit := n.Unit(g.fields[e.Index].Name)
			if unit < 0 {
				continue
			}
			// A channel may be zero, as a fourth derivative of one layer of cubes is.
			if channel := jets[i][g.bases[i].Index(e.Derivative)]; channel != nil {
				sum = accumulate(sum, graph.Mul(row(channel, unit), u.outputs[i][unit][1]))
			}
			if e.Derivative == "" {
				sum = graph.Add(sum, u.outputs[i][unit][0])
			}
		}
		return cmp.Or(sum, zero)
	}}

	var r, out []*graph.Node
	for k, e := range g.residuals {
		r = append(r, graph.Mul(lower.node(e), row(table, k)))
		if g.integral {
			r[k] = sumPoints(r[k])
		}
	}
	// seed returns the gain from each leaf of a sum of the residuals, which have these factors; nil stands for zero.
	seed := func(factor func(k int) *graph.Node) []*graph.Node {
		gains := make([]*graph.Node, len(g.leaves))
		for k, partials := range g.partials {
			for i, e := range partials {
				if f := factor(k); f != nil && !e.IsZero() {
					gains[i] = accumulate(gains[i], graph.Mul(lower.node(e), f))
				}
			}
		}
		return gains
	}
	switch want {
	case residuals:
		return []*graph.Node{graph.Concatenate(r, 0)}
	case gradient:
		gains := seed(func(k int) *graph.Node { return graph.Mul(row(table, k), r[k]) })
		return []*graph.Node{graph.Concatenate(r, 0), g.differentiate(u, gains, zero, true)}
	case pull:
		gains := seed(func(k int) *graph.Node { return graph.Mul(row(table, k), row(in[3], k)) })
		return []*graph.Node{g.differentiate(u, gains, zero, true)}
	}
	for only := range r {
		out = append(out, g.differentiate(u, seed(func(k int) *graph.Node {
			if k != only {
				return nil
			}
			return row(table, k)
		}), zero, g.integral))
	}
	return out
}

// differentiate carries the gains from the leaves back to θ: for each point, or summed over them.
func (g *program) differentiate(u unpacked, gains []*graph.Node, zero *graph.Node, summed bool) *graph.Node {
	gainFrom := func(leaf *expr.Expr, scale *graph.Node) *graph.Node {
		i := slices.IndexFunc(g.leaves, func(e *expr.Expr) bool {
			return e.Op == leaf.Op && e.Index == leaf.Index && e.Derivative == leaf.Derivative
		})
		if i < 0 || gains[i] == nil {
			return zero
		}
		return graph.Mul(gains[i], scale)
	}
	width := zero.Shape().Dim(1)
	if summed {
		width = 1
	}
	var rows []*graph.Node
	byLayer := make([][]units, len(u.passes))
	for _, b := range g.model.Blocks() {
		p := u.passes[b.Network]
		switch {
		case !b.Trained:
		case p.basis == nil:
			rows = append(rows, graph.BroadcastToDims(graph.ScalarZero(zero.Graph(), zero.DType()), len(b.Data()), width))
		default:
			if byLayer[b.Network] == nil {
				var gain jet.Jet
				for _, d := range p.basis.Channels {
					var byUnit []*graph.Node
					for unit, o := range g.model.Networks[b.Network].Outputs {
						field := slices.IndexFunc(g.fields, func(f expr.Field) bool { return f.Name == o.Field })
						byUnit = append(byUnit, gainFrom(expr.FieldValue(field, d), u.outputs[b.Network][unit][1]))
					}
					gain = append(gain, graph.Concatenate(byUnit, 0))
				}
				byLayer[b.Network] = p.backward(gain, b.Layer)
			}
			rows = append(rows, p.derivative(b, byLayer[b.Network], summed))
		}
	}
	for i, unknown := range u.unknowns {
		gain := gainFrom(expr.UnknownValue(i), unknown[1])
		if summed {
			gain = sumPoints(gain)
		}
		rows = append(rows, gain)
	}
	return graph.Concatenate(rows, 0)
}
