package stages

import (
	"cmp"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/pde/geometry"
	"github.com/gopinn/gopinn/xla"
)

// overlap returns the part of a domain that lies within the bounds on which a teacher was trained.
func (st *Stage) overlap(d *geometry.Domain, known []models.Interval, m *models.Model) (*geometry.Domain, error) {
	instead := Finetune
	if m.Patches != nil {
		instead = Pretrain
	}
	for axis, a := range d.Axes {
		i := slices.IndexFunc(known, func(k models.Interval) bool { return k.Name == a.Name })
		if i < 0 || a.Periodic {
			continue
		}
		low, high := max(a.Low, known[i].Low), min(a.High, known[i].High)
		if low >= high {
			return nil, pde.Invalid("stage %s: its %s, from %g to %g, does not overlap that of the stage it adapts, from %g to %g: use a %s stage",
				st.Name, a.Name, a.Low, a.High, known[i].Low, known[i].High, instead)
		}
		if high-low < (a.High-a.Low)*(1-1e-9) {
			d = d.Narrow(axis, low, high)
		}
	}
	return d, nil
}

// sharedPoints returns points of a problem at which a model that was trained within the known bounds can teach.
func (st *Stage) sharedPoints(p *pde.Problem, known []models.Interval, m *models.Model) (points expr.Points, err error) {
	domain, err := st.overlap(p.Domain, known, m)
	if err != nil {
		return points, err
	}
	points = domain.Sample(cmp.Or(st.Points[Teacher], defaultTeacherPoints), discretise.Seed(st.Seed, Teacher))
	if m.Patches == nil {
		return points, nil
	}
	if points = points.Keep(m.Patches.Covers(points)); points.Len() == 0 {
		return points, pde.Invalid("stage %s: its domain does not overlap that of the patches which it adapts: use a pretrain stage", st.Name)
	}
	return points, nil
}

// teacherPoints returns the shared points, with the model's fields there.
func (st *Stage) teacherPoints(p *pde.Problem, known []models.Interval, m *models.Model) (points expr.Points, err error) {
	if points, err = st.sharedPoints(p, known, m); err != nil {
		return points, err
	}
	host, err := xla.Open("go")
	if err != nil {
		return points, err
	}
	defer host.Close()
	points.Measured, err = losses.Predict(host, m, p, points, discretise.FieldValues(p)...)
	return points, err
}

// teacherTerms returns the terms that hold the fields to the teacher's, if the round has one.
func (n *network) teacherTerms() []losses.Term {
	if n.Round.Teacher.Len() == 0 {
		return nil
	}
	weight, given := n.stage.Weights[Teacher]
	if !given {
		weight = 1
	}
	sizes := n.Sizes
	if n.stage.plainWeights() {
		sizes = slices.Repeat([]models.Output{{Scale: 1}}, len(sizes))
	}
	return discretise.Misfit(Teacher, n.Round.Teacher, sizes, weight)
}
