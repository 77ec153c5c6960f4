package experiments

import (
	"slices"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/stages"
)

// training reads how a stage trains: from its own table n, or else from the top of the file. It marks what it uses.
func (l *loader) training(s *Stage, n *node, used map[*node]bool) {
	setting := func(keys ...string) *node {
		value := n.get(keys...)
		if value == nil {
			value = l.root.get(keys...)
		}
		used[value] = true
		return value
	}
	s.Tolerance = l.nonNegative(setting("tolerance"))
	s.Resample = l.flag(setting("resample"))

	s.Points, s.Weights = map[string]int{}, map[string]float64{}
	terms := termsOf(s.Problem)
	for _, table := range []*node{n.get("points"), n.get("weights"), l.root.get("points"), l.root.get("weights")} {
		l.onlyTerms(table, terms)
	}
	if s.Kind == stages.Adapt {
		s.KeepTeacher = l.flag(setting("keep_teacher"))
		terms = append(terms, stages.Teacher)
	} else {
		for _, value := range []*node{n.get("keep_teacher"), n.get("points", stages.Teacher), n.get("weights", stages.Teacher)} {
			if value != nil {
				l.fail(value, `only an adapt stage has a teacher; remove this, or use kind = "adapt"`)
			}
		}
	}
	for _, term := range terms {
		if points := setting("points", term); points != nil {
			s.Points[term] = l.count(points, maxPoints)
			if l.root.get("data", term) != nil {
				s.Problem = l.thinData(s.Problem, term, points)
			}
		}
		if weight := setting("weights", term); weight != nil && term == stages.Teacher {
			s.Weights[term] = l.nonNegative(weight)
		} else if weight != nil {
			s.Weights[term] = l.positive(weight)
		}
	}

	hasSigma := s.Train == models.Sigma || s.Train == models.SVD
	for _, item := range setting("optimizer").items() {
		settings := l.optimizer(item)
		switch sigma := item.get("sigma"); {
		case hasSigma:
			used[sigma] = true
		case sigma == nil || n.get("optimizer") == nil: // The top's is for other stages.
			settings.Sigma = nil
		case sigma.copied && sigma.layer() == sigma.origin.layer: // So is an untouched copy of it.
			settings.Sigma = nil
			item.remove("sigma")
		default:
			l.fail(sigma, `this stage trains no singular values; remove sigma, or finetune with train = "svd" or "sigma"`)
		}
		s.Optimizers = append(s.Optimizers, settings)
	}
}

func termsOf(p *pde.Problem) []string {
	var names []string
	for _, term := range p.Terms {
		names = append(names, term.Name)
	}
	return slices.Compact(names) // A data set has a term for each column.
}

func (l *loader) onlyTerms(table *node, terms []string) {
	for _, n := range l.entries(table) {
		if n.key != stages.Teacher && !slices.Contains(terms, n.key) {
			l.fail(n, "no equation, condition or data set has this name%s", choices(n.key, terms))
		}
	}
}

// thinData keeps as many rows of each column of a data set as points asks for.
func (l *loader) thinData(p *pde.Problem, name string, points *node) *pde.Problem {
	q, n, most := p.On(p.Domain), l.count(points, maxPoints), 0
	q.Terms = slices.Clone(p.Terms)
	for i, t := range p.Terms {
		if t.Name == name {
			most, t = max(most, t.Data.Len()), t.Within(p.Domain)
			q.Terms[i] = t.Take(thin(t.Data.Len(), n))
		}
	}
	if n > most {
		l.fail(points, "the data set has only %d points; ask for no more, or remove this to use them all", most)
	}
	return q
}

// refuseUnused refuses the settings at the top of the file that reach no stage.
func (l *loader) refuseUnused(all []Stage, used map[*node]bool) {
	list := l.root.get("stages")
	// One that is inherited from under a file with stages of its own was meant for other stages.
	inapplicable := func(table *node, key, why string) {
		if n := table.get(key); n != nil && (list == nil || n.layer() >= list.origin.layer) {
			l.fail(n, "this would be ignored, since %s; remove it", why)
		}
		table.remove(key)
	}
	if !slices.ContainsFunc(all, func(s Stage) bool { return s.Kind == stages.Adapt }) {
		const why = "only an adapt stage has a teacher, and there is none"
		inapplicable(l.root, "keep_teacher", why)
		inapplicable(l.root.get("points"), stages.Teacher, why)
		inapplicable(l.root.get("weights"), stages.Teacher, why)
	}
	for _, item := range l.root.get("optimizer").items() {
		if used[l.root.get("optimizer")] && !used[item.get("sigma")] {
			inapplicable(item, "sigma", "no stage with this optimizer trains singular values")
		}
	}

	// A file may well state a default that all its stages replace. A later file or override that sets it means more.
	defaults := slices.Concat(l.entries(l.root.get("points")), l.entries(l.root.get("weights")),
		[]*node{l.root.get("tolerance"), l.root.get("resample"), l.root.get("keep_teacher"), l.root.get("optimizer")})
	for _, n := range defaults {
		if n != nil && !used[n] && list != nil && n.layer() > list.origin.layer {
			l.fail(n, "this would be ignored, since every stage has its own; set it there, as in stages.%s.%s", all[0].Name, n.path())
		}
	}
}
