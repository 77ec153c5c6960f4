package run

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/internal/outputs"
	"github.com/gopinn/gopinn/internal/predict"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/report"
	"github.com/gopinn/gopinn/stages"
)

// outputTexts identifies each of a stage's outputs, by name.
func outputTexts(s *experiments.Stage) map[string]string {
	texts := map[string]string{}
	for _, o := range s.Problem.Outputs {
		texts[o.Name] = fmt.Sprintf("%q %q", o.Value, o.At)
	}
	return texts
}

// numbersOf returns the values and the errors of the outputs that are no curves.
func numbersOf(all []estimate.Output) (values, errors map[string]float64) {
	values, errors = map[string]float64{}, map[string]float64{}
	for _, o := range all {
		if !o.Curve {
			values[o.Name], errors[o.Name] = o.Values[0], o.Errors[0]
		}
	}
	return values, errors
}

// refineFor takes up a finished stage again if an output that has changed needs finer patches, and says whether it has.
// The state has its model, and a verdict on the present outputs.
func (r *runner) refineFor(ctx context.Context, s *experiments.Stage, record *rundir.Stage, state *stages.State) (bool, error) {
	texts := outputTexts(s)
	changed := slices.DeleteFunc(slices.Clone(state.Outcome.Verdict.Outputs), func(o estimate.Output) bool { return record.Outputs[o.Name] == texts[o.Name] })
	// The history is in the order of the stages, so only the last may gain rows.
	if record != r.checkpoint.Stages[len(r.checkpoint.Stages)-1] || r.limit.training.Err() != nil {
		return false, nil
	}
	reopened, err := stages.Reopen(ctx, r.backend, &s.Stage, state, changed)
	if reopened == nil || err != nil {
		return false, err
	}
	r.note("%s: refining further, for the outputs that have changed", s.Name)
	record.State, record.Stored = *reopened, rundir.Stored{}
	if err := r.dir.Remove(rundir.ModelFile, rundir.ReportFile); err != nil {
		return true, err
	}
	return true, r.train(ctx, s, record)
}

// checkCurves refuses a data file that the curves would replace.
func checkCurves(e *experiments.Experiment, inputs map[string][]byte) error {
	if _, clash := inputs[rundir.CurvesFile]; clash && len(e.Problem.CurveAxes()) > 0 {
		return pde.Invalid("a data file cannot be called %q, since the curves among the outputs are written there: rename it", rundir.CurvesFile)
	}
	return nil
}

// writeCurves brings outputs.csv into line with some outputs. With no curve among them there is none.
func (r *runner) writeCurves(p *pde.Problem, all []estimate.Output) error {
	if _, isData := r.inputs[rundir.CurvesFile]; isData {
		return nil
	}
	var text bytes.Buffer
	if table := curvesOf(p, all); len(table.Names) > table.Axes {
		_ = table.WriteCSV(&text) // A buffer takes everything.
	}
	kept, err := r.dir.WriteCurves(text.Bytes())
	if kept != "" {
		r.note("%s has been edited: your version is kept as %s", rundir.CurvesFile, kept)
	}
	return err
}

// curvesOf returns a table of the curves and their errors, on the grid of all the axes that any varies along.
func curvesOf(p *pde.Problem, all []estimate.Output) *predict.Prediction {
	axes, side := p.CurveAxes(), outputs.Side(p)
	grid, table := outputs.Grid(p, axes, side), &predict.Prediction{Axes: len(axes)}
	for _, axis := range axes {
		table.Names, table.Columns = append(table.Names, p.Domain.Axes[axis].Name), append(table.Columns, grid.X[axis])
	}
	for k, o := range all {
		if !o.Curve {
			continue
		}
		var values, errors []float64
		for i := range grid.Len() {
			own := 0
			for _, axis := range p.Reductions[p.Outputs[k].Reduction].Axes {
				a := p.Domain.Axes[axis]
				own = own*side + int(math.Round((grid.X[axis][i]-a.Low)/(a.High-a.Low)*float64(side-1)))
			}
			values, errors = append(values, o.Values[own]), append(errors, o.Errors[own])
		}
		table.Names, table.Columns = append(table.Names, o.Name, o.Name+experiments.ErrorSuffix), append(table.Columns, values, errors)
	}
	return table
}

// Curves returns outputs.csv: the times and parameters, and then each output that varies with them, and its error.
// It is nil if there is no such output, or the run has not finished.
func (s *Solution) Curves() (*predict.Prediction, error) {
	axes := s.Experiment.Problem.CurveAxes()
	path := filepath.Join(s.Dir, rundir.CurvesFile)
	text, err := os.ReadFile(path)
	if len(axes) == 0 || s.Result.Status != Finished || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) <= len(axes) {
		return nil, fmt.Errorf("%s is no longer gopinn's table; running the experiment again restores it", path)
	}
	table := &predict.Prediction{Names: rows[0], Columns: make([][]float64, len(rows[0])), Axes: len(axes)}
	for _, row := range rows[1:] {
		for j, cell := range row {
			v, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, fmt.Errorf("%s holds %q, which is no number; running the experiment again restores it", path, cell)
			}
			table.Columns[j] = append(table.Columns[j], v)
		}
	}
	return table, nil
}

func (s *Solution) curvesForReport() (report.Table, error) {
	p, err := s.Curves()
	if p == nil {
		return report.Table{}, err
	}
	return report.Table{Names: p.Names, Columns: p.Columns, Axes: p.Axes}, nil
}
