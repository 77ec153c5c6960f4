package experiments

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/stages"
)

// automaticStage names the one stage of a file that has no [[stages]].
const automaticStage = "solve"

func stageKeys() []string {
	return []string{"name", "kind", "from", "train", "domain", "constants", "points", "weights", "optimizer",
		"tolerance", "resample", "keep_teacher"}
}

// stages reads the stages of an experiment whose problem is known.
func (l *loader) stages(e *Experiment, base stages.Stage) {
	list := l.root.get("stages")
	if list != nil && (!list.isList() || len(list.children) == 0) {
		l.expected(list, "one stage or more, each under the heading [[stages]]")
	}
	items := list.items()
	if len(items) > maxStages {
		l.fail(list, "there are %d stages, and the limit is %d; use a sweep for so many", len(items), maxStages)
	}
	if list == nil {
		base.Automatic = true
		items = []*node{{value: isTable{}, origin: l.root.origin}}
		items[0].ensure("name", automaticStage)
	}
	// Every setting at the top is checked, whether or not a stage takes it, by reading a stage that takes them all.
	l.training(&Stage{Stage: stages.Stage{Kind: stages.Adapt, Train: models.SVD, Problem: e.Problem}}, nil, map[*node]bool{})
	used := map[*node]bool{}
	for _, n := range items {
		if l.only(n, stageKeys()...); l.err != nil {
			return
		}
		s := Stage{Stage: base}
		l.lineage(&s, n, e.Stages)
		if l.stageProblem(&s, n, e); l.err != nil {
			return
		}
		l.training(&s, n, used)
		if !s.BeginsWithPatches() && s.Problem.Fluxes != nil {
			s.Problem = s.Problem.WithFluxFields()
		}
		s.Settings, s.Choice, s.Unused = l.settings(&s, n), l.choiceOfKind(&s), unusedByPatches(&s)
		e.Stages = append(e.Stages, s)
	}
	if l.err != nil {
		return
	}
	l.refuseUnused(e.Stages, used)
	for i := range e.Stages {
		e.Stages[i].Final = !slices.ContainsFunc(e.Stages, func(s Stage) bool { return s.From == e.Stages[i].Name })
	}
}

// lineage reads what a stage is called, and how it begins.
func (l *loader) lineage(s *Stage, n *node, earlier []Stage) {
	if len(earlier) == 0 && n.get("from") == nil {
		n.ensure("kind", string(stages.Pretrain))
	}
	kind := l.need(n, "kind", `kind = "adapt"`)
	s.Kind = stages.Kind(l.choice(kind, string(stages.Pretrain), string(stages.Adapt), string(stages.Finetune)))
	name := n.ensure("name", string(s.Kind))
	s.Name = l.text(name)
	if !bareKey.MatchString(s.Name) || s.Name[0] == '-' || len(s.Name) > maxName {
		l.fail(name, "a stage's name has up to %d letters, digits, _ and -, and does not begin with -; choose another", maxName)
	}
	var names []string
	for _, other := range earlier {
		if names = append(names, other.Name); strings.EqualFold(other.Name, s.Name) {
			l.fail(name, "an earlier stage is called %s; give each a name of its own", other.Name)
		}
	}

	switch from := n.get("from"); {
	case s.Kind == stages.Pretrain && from != nil:
		l.fail(from, `a pretrain stage starts from fresh weights; remove from, or use kind = "adapt" or "finetune"`)
	case s.Kind == stages.Pretrain:
	case from == nil && len(earlier) == 0:
		l.fail(kind, `the stage has nothing to start from; put a pretrain stage before it, or add from = "a run directory"`)
	case from == nil:
		s.From = n.ensure("from", names[len(names)-1]).string()
	case slices.Contains(names, l.text(from)):
		s.From = from.string()
	default:
		s.FromRun = l.runDirectory(from, names)
	}

	if s.Kind == stages.Finetune {
		s.Train = models.Train(l.choice(n.ensure("train", string(models.SVD)),
			string(models.Sigma), string(models.SVD), string(models.Frozen), string(models.Last), string(models.All)))
	} else if train := n.get("train"); train != nil {
		l.fail(train, `only a finetune stage narrows what trains; remove train, or use kind = "finetune"`)
	}
}

// runDirectory reads a from that names no earlier stage, and makes it absolute. One that is so already need not
// exist: a finished run still opens after the run that it started from is gone.
func (l *loader) runDirectory(from *node, earlier []string) string {
	path, err := filepath.Abs(resolve(from.origin.dir, from.string()))
	l.check(from, err)
	if info, err := os.Stat(path); !filepath.IsAbs(from.string()) && (err != nil || !info.IsDir()) {
		l.fail(from, "%q is neither an earlier stage nor a run directory%s", from.string(), choices(from.string(), earlier))
	}
	from.value = path
	return path
}

// stageProblem gives a stage the problem and the reference, with its own constants and on its own domain.
func (l *loader) stageProblem(s *Stage, n *node, e *Experiment) {
	statement := e.Statement
	s.Problem, s.Reference = e.Problem, e.Reference
	constants := slices.Clone(statement.Constants)
	for _, entry := range l.entries(n.get("constants")) {
		if i := slices.IndexFunc(constants, func(c pde.Named) bool { return c.Name == entry.key }); i >= 0 {
			constants[i].Text = l.expression(entry)
		} else {
			l.fail(entry, "there is no such constant in [constants]%s", choices(entry.key, l.root.get("constants").keys()))
		}
	}
	if !slices.Equal(constants, statement.Constants) {
		statement.Constants = constants
		s.Problem, s.Reference = l.problem(statement, n.get("constants")), nil
		if l.root.get("reference", "file") == nil {
			s.Reference = l.referenceValues(s.Problem)
		}
	}
	for _, entry := range l.entries(n.get("domain")) {
		if l.err == nil {
			s.Problem = s.Problem.On(l.narrow(s.Problem, entry))
		}
	}
}

// narrow reads one key of a stage's domain.
func (l *loader) narrow(p *pde.Problem, n *node) *geometry.Domain {
	d := p.Domain
	var intervals []string
	for _, axis := range d.Axes {
		if l.root.get("domain", axis.Name).isList() {
			intervals = append(intervals, axis.Name)
		}
	}
	if !slices.Contains(intervals, n.key) {
		l.fail(n, "a stage can narrow only a coordinate that [domain] gives as an interval%s", choices(n.key, intervals))
	}
	if l.interval(n); l.err != nil {
		return d
	}
	i := slices.IndexFunc(d.Axes, func(axis geometry.Axis) bool { return axis.Name == n.key })
	axis, low, high := d.Axes[i], l.constant(p, n.children[0]), l.constant(p, n.children[1])
	low, high = axis.Tails.Coordinate(low), axis.Tails.Coordinate(high)
	switch {
	case low == axis.Low && high == axis.High:
	case axis.Periodic:
		l.fail(n, "%s is periodic, so it cannot be narrowed; narrow another coordinate", n.key)
	case low >= high:
		l.fail(n, "the interval from %g to %g is empty; put the lower end first", low, high)
	case low < axis.Low || high > axis.High:
		l.fail(n, "[%g, %g] reaches outside the experiment's [%g, %g]; narrow it, or widen [domain]", low, high, axis.Low, axis.High)
	default:
		if d = d.Narrow(i, low, high); d.Sample(1, 0).Len() == 0 {
			l.fail(n, "[%g, %g] holds no part of the domain; widen it", low, high)
		}
	}
	return d
}
