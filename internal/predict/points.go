package predict

import (
	"slices"

	"github.com/gopinn/gopinn/internal/table"
	"github.com/gopinn/gopinn/internal/units"
)

// readPoints fills the columns of the coordinates from a file, in the problem's units.
func (p *Prediction) readPoints(a Answer, path string) error {
	file, err := table.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	axes := p.Names[:p.Axes]
	t, err := table.Read(path, file, table.Columns{Required: axes, Reserved: p.Names[p.Axes:], Symbols: a.Problem.Names()})
	if err != nil {
		return err
	}
	system, before := a.Units, len(a.Units.Columns)
	for _, name := range axes {
		if t.Units[name] == "" {
			continue
		}
		if t.Values[name], err = system.Read(units.Column{File: path, Header: name, Name: name, Unit: t.Units[name]}, t.Values[name]); err != nil {
			return err
		}
	}
	for _, c := range system.Columns[before:] {
		shown := slices.ContainsFunc(a.Units.Columns, func(earlier units.Column) bool { return earlier.Name == c.Name })
		if c.Converted() || c.To == "" && !shown {
			p.Warnings = append(p.Warnings, c.String())
		}
	}
	p.Columns = t.Select(axes...)
	return system.Doubt(a.Problem.Domain, before)
}
