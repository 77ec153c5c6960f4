package gopinn

import (
	"github.com/gopinn/gopinn/internal/predict"
	"github.com/gopinn/gopinn/internal/run"
	"github.com/gopinn/gopinn/internal/rundir"
)

// Open reads a run directory. It takes no lock and writes nothing.
func Open(dir string) (*Solution, error) { return run.Open(dir) }

// Solution is a run directory, open for reading. The run need not have finished, and may still be going.
//
//	Dir        string
//	Experiment *Experiment
//	Result     *Result // Its Stages match the Experiment's, one for one.
//
// In its methods, the stage "" is the run's answer: the last stage or, in an unfinished run, the last that has begun.
//
//	Predict(Query) (*Prediction, error)        // A stage's fields, and any expressions of them.
//	Model(stage string) (*models.Model, error) // Of an unfinished stage, the latest that was saved.
//	Curves() (*Prediction, error)              // The outputs that vary with time or parameters, as in outputs.csv; or nil.
//	History() (*History, error)
//	Log() (string, error)                      // Each decision that training made, a line each, after its time.
//	Stage(name string) (*experiments.Stage, *StageResult, error)
type Solution = run.Solution

// History is a run's history.csv: the names of its Terms, and its Rows.
type History = rundir.History

// Row is a line of a [History]: its Stage, Step, Seconds, Loss and RelL2, and the share of each of its Terms.
type Row = rundir.Row

// Query says what to predict, and where. It gives just one of Points, File and Grid.
//
//	Points      map[string][]float64 // A column for each coordinate.
//	File        string               // A table with a column for each coordinate.
//	Grid        string
//	Mesh        bool                 // Fit the Grid to the domain, for a .vtu or a .pvd. The rows are then its vertices.
//	Stage       string               // The run's answer unless given.
//	Mode        int                  // Of a run that lists modes, counted from 1. The first unless given.
//	Expressions []string             // Wanted beside the fields, such as "u_x".
//	Bands       bool                 // Add a standard error NAME_se for each field and expression.
//
// Grid has an entry for each coordinate: "x=101" for 101 values from end to end, "x=0:0.5:11" for 11 from 0 to 0.5,
// "t=@0.5" for that value alone. Commas separate them. The name of a box or a ball stands for all of its
// coordinates that have no entry. Without that, a ball's are 0.
type Query = predict.Query

// MaxGridNumbers limits a prediction on a grid: its points times its columns.
const MaxGridNumbers = predict.MaxGridNumbers

// Prediction is a table: the coordinates, then the fields, then the expressions, then any standard errors of both.
//
//	Names    []string
//	Columns  [][]float64
//	Axes     int      // How many of the columns are coordinates.
//	Shape    []int    // For a grid, the number of values of each coordinate. The last varies fastest.
//	Outside  int      // How many points lie outside the stage's domain. Their values are NaN.
//	NotReached int    // How many others lie past the end of a solution in windows. Theirs are too.
//	Warnings []string // Reasons to doubt the values, such as a column that is mostly smaller than its error.
//
// Its methods are:
//
//	Len() int                     // The number of points.
//	Column(name string) []float64 // Nil if there is none of that name.
//	WriteCSV(io.Writer) error     // Each number has the fewest digits that read back exactly.
//	WriteNPZ(io.Writer) error     // A NumPy array for each column. On a grid each has the grid's shape.
//	WriteVTK(io.Writer) error     // Legacy VTK: a rectilinear grid for a grid, and otherwise a cloud of points.
//	WriteVTU(io.Writer) error     // VTK's XML: the mesh of a query with Mesh and one time, or else a cloud of points.
type Prediction = predict.Prediction

// Export writes a prediction to a .csv, .npz, .vtk or .vtu file, or to a .pvd with a .vtu beside it for each time, whole or
// not at all. Unless force is set, it replaces only an earlier export that has not been edited.
func Export(p *Prediction, path string, force bool) error { return predict.Export(p, path, force) }

// CheckExport makes the checks that [Export] makes of its path, so that a refusal can come before a long prediction.
func CheckExport(path string, force bool) error { return predict.CheckExport(path, force) }
