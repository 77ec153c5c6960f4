package experiments

import (
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

func modelKeys() []string {
	return []string{"kind", "hidden", "activation", "scales", "train_scales", "init", "features"}
}

// model reads [model].
func (l *loader) model(n *node, p *pde.Problem) models.Spec {
	l.only(n, modelKeys()...)
	spec := models.Spec{
		Kind:        l.text(n.get("kind")),
		Activation:  l.text(n.get("activation")),
		TrainScales: l.flag(n.get("train_scales")),
		Init:        l.text(n.get("init")),
		Features:    l.texts(n.get("features")),
	}
	if n.get("features") != nil && spec.Features == nil { // An empty list turns the automatic ones off.
		spec.Features = []string{}
	}
	for _, key := range []string{"hidden", "scales"} {
		if list := n.get(key); list != nil && (!list.isList() || len(list.children) == 0) {
			l.expected(list, "a list of numbers, such as [16, 16]")
		}
	}
	for _, width := range n.get("hidden").items() {
		spec.Hidden = append(spec.Hidden, l.count(width, maxCount))
	}
	for _, scale := range n.get("scales").items() {
		spec.Scales = append(spec.Scales, l.positive(scale))
	}
	if len(spec.Scales) > maxScales {
		l.fail(n.get("scales"), "there are %d scales, and the limit is %d; use fewer", len(spec.Scales), maxScales)
	}
	if count := parameterCount(p, spec); count > maxParameters || len(spec.Hidden) > maxLayers {
		l.fail(n.get("hidden"), "the network has %d layers and %.0f parameters, and the limits are %d and %d; make it smaller",
			len(spec.Hidden), count, maxLayers, maxParameters)
	}
	for _, feature := range n.get("features").items() {
		e, err := p.Parse(feature.string())
		if l.check(feature, err); err == nil && (e.Has(expr.OpField, expr.OpUnknown) || !e.Has(expr.OpCoordinate)) {
			l.fail(feature, "a feature is a function of the coordinates alone, such as norm(x)")
		}
	}
	if n != nil {
		l.checkTable(n, spec.Validate())
	}
	return spec
}

// parameterCount is the size of a plain network with these layers, as a float so that it cannot overflow.
func parameterCount(p *pde.Problem, spec models.Spec) float64 {
	count, inputs := 0.0, len(p.Domain.Axes)+len(spec.Features)
	for _, width := range spec.Hidden {
		count, inputs = count+float64(inputs+1)*float64(width), width
	}
	return count + float64(inputs+1)*float64(len(p.Fields))
}
