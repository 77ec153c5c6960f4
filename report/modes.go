package report

import (
	"fmt"
	"strconv"
)

// modes lists the eigenvalues of a problem that asks for them, and draws each shape: its vector if it has one, or else its first field.
func (v *view) modes(s *section) error {
	const mostShapes = 12
	if v.Problem.Modes() == 0 || len(v.model.Modes()) == 0 {
		return nil
	}
	name, field := v.model.Constants[0].Name, v.field(0)
	field.reference = nil
	s.Table = &table{Head: []string{"Mode", name, "Estimated error"}}
	for i, mode := range v.model.Modes() {
		s.Table.Rows = append(s.Table.Rows, texts(strconv.Itoa(i+1), significant(mode.Value, mode.Error), scientific(mode.Error)))
		if i >= mostShapes {
			s.Text = []string{fmt.Sprintf("The first %d are drawn. For the rest, use gopinn predict --mode.", mostShapes)}
			continue
		}
		own, title := *v, fmt.Sprintf("Mode %d: %s", i+1, field.name)
		own.model = v.model.WithMode(i)
		caption := name + " = " + plain(mode.Value, 7)
		switch {
		case len(field.axes) == 1:
			s.show(title, caption, own.chart(field, v.profiles(field.axes)[0]))
		case len(v.vectors) > 0:
			for _, f := range own.vectorFigures(v.vectors[0]) {
				f.Title, f.Caption = fmt.Sprintf("Mode %d: %s", i+1, f.Title), caption
				s.Figures = append(s.Figures, f)
			}
		default:
			p := v.planes(field.axes)[0]
			m := own.heatmap(field, p, len(v.model.Modes()))
			shareScale(true, &m.colouring)
			s.show(title+v.where(p.at, field.axes, p.a, p.b), caption, m)
		}
		if own.err != nil {
			return own.err
		}
	}
	return nil
}
