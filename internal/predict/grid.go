package predict

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/geometry"
)

// MaxGridNumbers limits a prediction on a grid: its points times its columns.
const MaxGridNumbers = 100_000_000

// span is n evenly spaced values.
type span struct {
	low, high float64
	n         int
}

func (s span) values() []float64 {
	if s.n == 1 {
		return []float64{s.low}
	}
	values := floats.Span(make([]float64, s.n), s.low, s.high)
	values[s.n-1] = s.high // Not to rounding, but exactly.
	return values
}

// gridPoints returns the points of a Query's Grid, for a table of this many columns.
func gridPoints(d *geometry.Domain, grid string, width int) (columns [][]float64, shape []int, err error) {
	spans, err := parseGrid(d, grid)
	if err != nil {
		return nil, nil, err
	}
	points := 1
	for _, s := range spans {
		if s.n > MaxGridNumbers/width/points {
			return nil, nil, pde.Invalid("grid %s: its table would pass the limit of %d numbers: use fewer points", grid, MaxGridNumbers)
		}
		points, shape = points*s.n, append(shape, s.n)
	}
	if err := memory.Check(8 * points * width); err != nil {
		return nil, nil, pde.Invalid("grid %s: its table %v: use fewer points", grid, err)
	}
	stride := points
	for _, s := range spans {
		values := s.values()
		stride /= s.n
		column := make([]float64, points)
		for i := range column {
			column[i] = values[i/stride%s.n]
		}
		columns = append(columns, column)
	}
	return columns, shape, nil
}

// parseGrid returns a span for each of the domain's axes.
func parseGrid(d *geometry.Domain, grid string) ([]span, error) {
	var names []string
	for _, axis := range d.Axes {
		names = append(names, axis.Name)
	}
	spans, others := make([]span, len(names)), make([]span, len(names))
	for entry := range strings.SplitSeq(grid, ",") {
		name, text, _ := strings.Cut(entry, "=")
		name = strings.TrimSpace(name)
		i := slices.Index(names, name)
		if first := slices.Index(names, name+"1"); i < 0 && first >= 0 { // All of a box or a ball that has no entry of its own.
			rest, ok := parseSpan(d.Axes[first], strings.TrimSpace(text))
			for k := 0; ok && first+k < len(names) && names[first+k] == name+strconv.Itoa(k+1); k++ {
				others[first+k] = rest
			}
			if ok {
				continue
			}
		}
		if i < 0 {
			return nil, pde.Invalid("grid %s: %q is not a coordinate; a grid is like %s%s", grid, name, exampleGrid(d), pde.Suggest(name, names))
		}
		if spans[i].n > 0 {
			return nil, pde.Invalid("grid %s: %s is there twice", grid, name)
		}
		var ok bool
		if spans[i], ok = parseSpan(d.Axes[i], strings.TrimSpace(text)); !ok {
			return nil, pde.Invalid("grid %[1]s: cannot read %[2]q: write %[3]s=N for N ≥ 2 values from end to end, "+
				"%[3]s=LOW:HIGH:N for part of the range, or %[3]s=@VALUE for one value", grid, entry, name)
		}
	}
	for i, name := range names {
		if spans[i] = cmp.Or(spans[i], others[i]); spans[i].n == 0 && !inBall(d, i) {
			return nil, pde.Invalid("grid %[1]s: %[2]s is missing: add %[2]s=N for N values, or %[2]s=@VALUE for one", grid, name)
		}
		spans[i].n = max(1, spans[i].n)
	}
	return spans, nil
}

func parseSpan(axis geometry.Axis, text string) (s span, ok bool) {
	ok = true
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		ok = ok && err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
		return v
	}
	if value, single := strings.CutPrefix(text, "@"); single {
		v := number(value)
		return span{v, v, 1}, ok
	}
	s = span{low: axis.Low, high: axis.High}
	if parts := strings.Split(text, ":"); len(parts) == 3 {
		s.low, s.high, text = number(parts[0]), number(parts[1]), parts[2]
	}
	var err error
	s.n, err = strconv.Atoi(strings.TrimSpace(text))
	return s, ok && err == nil && s.n >= 2 && s.low < s.high
}

func inBall(d *geometry.Domain, axis int) bool {
	return slices.ContainsFunc(d.Balls, func(b geometry.Ball) bool { return slices.Contains(b.Axes, axis) })
}

// exampleGrid returns a grid that suits the domain.
func exampleGrid(d *geometry.Domain) string {
	var entries []string
	for i, axis := range d.Axes {
		if i < 2 || !inBall(d, i) {
			entries = append(entries, axis.Name+"=51")
		}
	}
	return strings.Join(entries, ",")
}
