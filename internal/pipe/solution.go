package pipe

import (
	"fmt"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde/geometry"
)

// description is what Python needs of a solution besides its result.json.
type description struct {
	Coordinates []coordinate `json:"coordinates"`
	Fields      []string     `json:"fields"`
	Checksum    string       `json:"checksum"` // Of the model.
}

type coordinate struct {
	Name  string `json:"name"`
	Low   string `json:"low"` // JSON has no infinite number.
	High  string `json:"high"`
	Space bool   `json:"space"`
}

// open describes a run, and gives its curves as the columns.
func (s *server) open(dir string) (r reply, err error) {
	if s.solution, err = gopinn.Open(dir); err != nil {
		return r, err
	}
	stage, _, err := s.solution.Stage("")
	if err != nil {
		return r, err
	}
	r.Description = &description{Checksum: s.solution.Result.ModelChecksum}
	for _, a := range stage.Problem.Domain.Axes {
		r.Description.Coordinates = append(r.Description.Coordinates, coordinate{a.Name, fmt.Sprint(a.Tails.Position(a.Low)), fmt.Sprint(a.Tails.Position(a.High)), a.Role == geometry.Space})
	}
	for _, f := range stage.Problem.Declared() {
		r.Description.Fields = append(r.Description.Fields, f.Name)
	}
	curves, err := s.solution.Curves()
	if curves != nil {
		r.header, r.columns = header{curves.Names, curves.Len()}, curves.Columns
	}
	return r, err
}

func (s *server) predict(q request) (reply, error) {
	q.Predict.Points = map[string][]float64{}
	for i, name := range q.Names {
		q.Predict.Points[name] = q.columns[i]
	}
	p, err := s.solution.Predict(*q.Predict)
	if err != nil {
		return reply{}, err
	}
	return reply{header: header{p.Names[p.Axes:], p.Len()}, columns: p.Columns[p.Axes:], Warnings: p.Warnings}, nil
}
