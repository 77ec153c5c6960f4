package predict

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gopinn/gopinn/internal/bands"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/internal/units"
	"github.com/gopinn/gopinn/losses"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/xla"
)

// Query says what to predict, and where. It gives just one of Points, File and Grid.
type Query struct {
	Points map[string][]float64 // A column for each coordinate.
	File   string               // A table with a column for each coordinate.
	// Grid has an entry for each coordinate: "x=101" for 101 values from end to end, "x=0:0.5:11" for 11 from 0 to 0.5,
	// "t=@0.5" for that value alone. Commas separate them. The name of a box or a ball stands for all of its
	// coordinates that have no entry. Without that, a ball's are 0.
	Grid string
	// Mesh fits the Grid to the domain, for a .vtu or a .pvd. The rows are then the vertices of a mesh for each time.
	Mesh bool

	Stage       string   // The run's answer unless given.
	Mode        int      // Of a run that lists modes, counted from 1. The first unless given.
	Expressions []string // Wanted beside the fields, such as "u_x".
	Bands       bool     // Add a standard error NAME_se for each field and expression.
}

// Answer is what a stage has found.
type Answer struct {
	Model          *models.Model
	Problem        *pde.Problem
	EstimatedError float64 // NaN if it has no verdict.
	Units          units.System
}

// Predictor evaluates an answer. It keeps what it has compiled, and what it has found of the errors, for the next query.
// It is safe for concurrent use.
type Predictor struct {
	mutex  sync.Mutex
	source source
}

// source is an answer, the backend that evaluates it, and the models of its error, by whether they are refined.
type source struct {
	Answer
	host      *xla.Backend
	numerical map[bool]*bands.Errors
}

// New returns the predictor of an answer.
func New(a Answer) (*Predictor, error) {
	host, err := xla.Open("go")
	if err != nil {
		return nil, err
	}
	p := &Predictor{source: source{a, host, map[bool]*bands.Errors{}}}
	runtime.AddCleanup(p, (*xla.Backend).Close, host)
	return p, nil
}

// Prediction is a table: the coordinates, then the fields, then the expressions, then any standard errors of both.
type Prediction struct {
	Names   []string
	Columns [][]float64
	Axes    int   // How many of the columns are coordinates.
	Shape   []int // For a grid, the number of values of each coordinate. The last varies fastest.

	Outside    int      // How many points lie outside the stage's domain. Their values are NaN.
	NotReached int      // How many others lie past the end of a solution in windows. Theirs are too.
	Warnings   []string // Reasons to doubt the values.

	meshes []report.Mesh // For each time, if the query asks for them.
}

// Len returns the number of points.
func (p *Prediction) Len() int { return len(p.Columns[0]) }

// Column returns the column of that name, or nil.
func (p *Prediction) Column(name string) []float64 {
	if i := slices.Index(p.Names, name); i >= 0 {
		return p.Columns[i]
	}
	return nil
}

// Evaluate returns a model's fields, and any expressions of them, where the query asks. It ignores q.Stage and q.Mode.
func (r *Predictor) Evaluate(q Query) (*Prediction, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.source
	m, problem := s.Model, s.Problem
	p := &Prediction{Axes: len(problem.Domain.Axes)}
	for _, axis := range problem.Domain.Axes {
		p.Names = append(p.Names, axis.Name)
	}
	problem, es, err := p.choose(problem, q.Expressions)
	if err != nil {
		return nil, err
	}
	if q.Bands {
		if err := p.nameBands(); err != nil {
			return nil, err
		}
	}
	if err := p.place(s.Answer, q); err != nil {
		return nil, err
	}
	s.Problem = problem
	var numerical *bands.Errors
	if q.Bands {
		if numerical, err = s.errors(true); err != nil {
			return nil, fmt.Errorf("cannot estimate the numerical error: %w", err)
		}
	}
	if err := p.evaluate(s, numerical, es); err != nil {
		return nil, err
	}
	if p.Outside > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d of %d points lie outside the trained domain, and get NaN", p.Outside, p.Len()))
	}
	if p.NotReached > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %d of %d points get NaN", m.Evolution().Lack(), p.NotReached, p.Len()))
	}
	remarks, err := p.remarks(s, numerical, es)
	if p.Warnings = append(p.Warnings, remarks...); err != nil { // The values stand without it.
		p.Warnings = append(p.Warnings, fmt.Sprintf("cannot estimate the numerical error: %v", err))
	}
	return p, nil
}

// choose names the columns after the coordinates, and returns their expressions, and the problem with their reductions.
func (p *Prediction) choose(problem *pde.Problem, texts []string) (_ *pde.Problem, es []*expr.Expr, err error) {
	for i, field := range problem.Declared() {
		p.Names, es = append(p.Names, field.Name), append(es, problem.Value(i))
	}
	for _, text := range texts {
		text = strings.TrimSpace(text)
		for _, part := range problem.Parts(pde.Named{Name: text, Text: text}) {
			if strings.ContainsAny(text, "+-*/^( ") {
				part.Name = part.Text
			}
			if slices.Contains(p.Names, part.Name) {
				continue
			}
			var e *expr.Expr
			if problem, e, err = problem.ParseReduced(part.Text); err != nil {
				return nil, nil, fmt.Errorf("the expression %q: %w", text, err)
			}
			p.Names, es = append(p.Names, part.Name), append(es, e)
		}
	}
	return problem, es, nil
}

// place fills the columns of the coordinates.
func (p *Prediction) place(a Answer, q Query) (err error) {
	d, axes := a.Problem.Domain.Core(), p.Names[:p.Axes]
	switch points, file, grid := q.Points != nil, q.File != "", q.Grid != ""; {
	case points && !file && !grid:
		p.Columns, err = givenPoints(axes, q.Points)
	case file && !points && !grid:
		err = p.readPoints(a, q.File)
	case grid && !points && !file && q.Mesh:
		err = p.placeMeshes(a, q.Grid)
	case grid && !points && !file:
		p.Columns, p.Shape, err = gridPoints(d, q.Grid, len(p.Names))
	default:
		err = pde.Invalid("say where to predict, with either --at FILE or --grid %s", exampleGrid(d))
	}
	return err
}

func givenPoints(axes []string, given map[string][]float64) (columns [][]float64, err error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(axes, name) {
			return nil, pde.Invalid("%q is not a coordinate: they are %s", name, strings.Join(axes, ", "))
		}
	}
	for _, name := range axes {
		column, ok := given[name]
		if !ok {
			return nil, pde.Invalid("the points have no values of %s", name)
		}
		if n := len(given[axes[0]]); len(column) != n {
			return nil, pde.Invalid("the points have %d values of %s and %d of %s", n, axes[0], len(column), name)
		}
		if i := slices.IndexFunc(column, math.IsNaN); i >= 0 {
			return nil, pde.Invalid("value %d of %s is NaN", i, name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// evaluate appends a column for each expression and, if their errors are given, for each one's standard error. It goes
// block by block, so that it needs little memory but theirs.
func (p *Prediction) evaluate(s source, numerical *bands.Errors, es []*expr.Expr) error {
	const block = 1 << 15
	m, problem := s.Model, s.Problem
	points, reduced := expr.Points{X: p.Columns[:p.Axes]}, outputs.New(s.host, problem).On(m)
	for range p.Names[p.Axes:] {
		p.Columns = append(p.Columns, slices.Repeat([]float64{math.NaN()}, points.Len()))
	}
	for from := 0; from < points.Len(); from += block {
		part := problem.Domain.Coordinates(points.Slice(from, min(from+block, points.Len())))
		var inside []int
		for i, in := range problem.Domain.Contains(part) {
			if in {
				inside = append(inside, i)
			}
		}
		if p.Outside += part.Len() - len(inside); len(inside) == 0 {
			continue
		}
		part, err := reduced.Measure(part.Take(inside), es...)
		if err != nil {
			return err
		}
		values, err := losses.Predict(s.host, m, problem, part, es...)
		if err != nil {
			return err
		}
		if numerical != nil {
			errors, err := numerical.Of(part, es...)
			if err == nil {
				err = reduced.AddErrors(errors, part, es, numerical.Of)
			}
			if err == nil {
				err = s.addNoise(errors, expr.Points{X: part.X}, es)
			}
			if err != nil {
				return err
			}
			values = append(values, errors...)
		}
		for _, reached := range m.Reached(problem, part) {
			if !reached {
				p.NotReached++
			}
		}
		for j, column := range values {
			for k, i := range inside {
				p.Columns[p.Axes+j][from+i] = column[k]
			}
		}
	}
	return nil
}

// WriteCSV writes the table with a header. Each number has the fewest digits that read back exactly.
func (p *Prediction) WriteCSV(w io.Writer) error {
	names := slices.Clone(p.Names)
	for i, name := range names {
		if strings.IndexAny(name, "+-") == 0 { // A spreadsheet would take it for a formula.
			names[i] = "(" + name + ")"
		}
	}
	if err := csv.NewWriter(w).WriteAll([][]string{names}); err != nil {
		return err
	}
	// Finding the digits is a large part of a prediction, so the cores share blocks of rows.
	const numbers = 1 << 14
	rows, blocks := max(numbers/len(p.Columns), 1), make([][]byte, 4*runtime.GOMAXPROCS(0))
	for from := 0; from < p.Len(); from += rows * len(blocks) {
		xla.Parallel(len(blocks), func(b int) {
			blocks[b] = p.appendRows(blocks[b][:0], from+b*rows, min(from+(b+1)*rows, p.Len()))
		})
		for _, text := range blocks {
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Prediction) appendRows(text []byte, from, to int) []byte {
	for i := from; i < to; i++ {
		for _, column := range p.Columns {
			text = append(strconv.AppendFloat(text, column[i], 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return text
}
