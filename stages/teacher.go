package stages

import (
	"cmp"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/optim"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// lesson returns points where the source was trained and this stage is too, with the source's fields there.
func (st *Stage) lesson(p *pde.Problem, source, m *models.Model) pde.Points {
	domain := p.Domain
	for _, n := range source.Networks {
		for _, in := range n.Inputs {
			axis := slices.IndexFunc(domain.Axes, func(a pde.Axis) bool { return a.Name == in.Expression })
			if axis < 0 {
				continue
			}
			a := domain.Axes[axis]
			low, high := max(a.Low, in.Centre-in.Radius), min(a.High, in.Centre+in.Radius)
			if low >= high {
				panic(pde.Invalid("stage %s: its %s does not overlap that of the stage it adapts: use a finetune stage", st.Name, a.Name))
			}
			if high-low < (a.High-a.Low)*(1-1e-9) {
				domain = domain.Narrow(axis, low, high)
			}
		}
	}
	host := must(xla.Open("go"))
	defer host.Close()
	points := domain.Sample(cmp.Or(st.Points[Teacher], 256), discretise.Seed(st.Seed, Teacher))
	points.Measured = must(losses.Predict(host, m, p, points, discretise.FieldValues(p)...))
	return points
}

// teacher returns the terms that hold the fields to the round's lesson.
func (t *trainer) teacher() []losses.Term {
	weight, given := t.stage.Weights[Teacher]
	if !given {
		weight = 1
	}
	sizes := t.Sizes
	if t.stage.plainWeights() {
		sizes = make([]models.Output, len(sizes))
		for i := range sizes {
			sizes[i].Scale = 1
		}
	}
	return discretise.Misfit(Teacher, t.Round.Teacher, sizes, weight)
}

// releaseTeacher drops the teacher once it has done its work, so that its own error cannot cap the stage's.
func (t *trainer) releaseTeacher() bool {
	if t.Round.Teacher.Len() == 0 || t.stage.KeepTeacher || t.Optimizer+1 < len(t.stage.Optimizers) {
		return false
	}
	limit, taken := t.settings().Steps, t.Optim.Step
	due := t.Optim.Stop != optim.Running || limit > 0 && 2*taken >= limit
	if t.settings().Method == optim.LM {
		due = due || t.Step-t.Strategy.Since >= 10
	}
	if due {
		t.note("released the teacher at step %d", t.Step)
		t.Round.Teacher, t.Pace.Readings = pde.Points{}, nil
		t.nextRound()
	}
	return due
}
