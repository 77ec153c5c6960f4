package stages

import (
	"cmp"
	"slices"

	"github.com/gopinn/gopinn/internal/discretise"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// overlap returns the part of a domain that lies within the bounds on which a teacher was trained.
func (st *Stage) overlap(d *pde.Domain, known []models.Interval) (*pde.Domain, error) {
	for axis, a := range d.Axes {
		i := slices.IndexFunc(known, func(k models.Interval) bool { return k.Name == a.Name })
		if i < 0 || a.Periodic {
			continue
		}
		low, high := max(a.Low, known[i].Low), min(a.High, known[i].High)
		if low >= high {
			return nil, pde.Invalid("stage %s: its %s, from %g to %g, does not overlap that of the stage it adapts, from %g to %g: use a finetune stage",
				st.Name, a.Name, a.Low, a.High, known[i].Low, known[i].High)
		}
		if high-low < (a.High-a.Low)*(1-1e-9) {
			d = d.Narrow(axis, low, high)
		}
	}
	return d, nil
}

// teacherPoints returns points of a problem that lie within the known bounds, with the model's fields there.
func (st *Stage) teacherPoints(p *pde.Problem, known []models.Interval, m *models.Model) (points pde.Points, err error) {
	domain, err := st.overlap(p.Domain, known)
	if err != nil {
		return points, err
	}
	host, err := xla.Open("go")
	if err != nil {
		return points, err
	}
	defer host.Close()
	points = domain.Sample(cmp.Or(st.Points[Teacher], defaultTeacherPoints), discretise.Seed(st.Seed, Teacher))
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
