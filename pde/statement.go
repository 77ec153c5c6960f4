package pde

// Statement is a problem as it was typed: names and texts, in the order of the file. Wherever a number may be an
// expression of constants it is a text; write a plain number with strconv.FormatFloat(v, 'g', -1, 64).
type Statement struct {
	Coordinates []CoordinateStatement
	Time        string   // The name of time; "t", if there is such a coordinate, unless given.
	Parameters  []string // Coordinates that are neither space nor time.
	Periodic    []string
	Inside      []string // Inequalities that cut the box.
	Shapes      []ShapeStatement

	Fields     []FieldStatement // One field, u, unless given.
	Complex    []string         // The fields and unknowns that are complex. If it is not nil, i is the imaginary unit.
	Constants  []Named
	Unknowns   []UnknownStatement
	Defines    []Named
	Tables     []TableStatement
	Equations  []Named
	Regional   []ConditionStatement // Equations that hold in a region, which inequalities give.
	Conditions []ConditionStatement
	Data       []DataStatement
	Outputs    []OutputStatement

	Seed uint64 // For synthetic data.
}

// Named is a text and its name.
type Named struct{ Name, Text string }

// CoordinateStatement is an interval from Low to High or, if Ball is given, a ball of that radius.
type CoordinateStatement struct {
	Name      string
	Low, High string
	Ball      string
	Dim       int    // The ball's coordinates are Name1 to NameDim. With no Ball, so many intervals make a box.
	Sampling  string // For a ball: uniform in "volume", the default, or in "radius".
}

// FieldStatement is an unknown function.
type FieldStatement struct {
	Name string
	Of   []string // The coordinates that it depends on; nil for all. A ball's name stands for all of its own.
}

// UnknownStatement is a constant to be found. Min and Max may be empty, and so may Start if it asks for Modes.
type UnknownStatement struct {
	Name, Start, Min, Max string
	Modes                 int
}

// TableStatement is a measured curve: Y at X, in any order of X.
type TableStatement struct {
	Name   string
	X, Y   []float64
	Second []float64 // The second argument, if Y has two: on a grid or scattered.
}

// ConditionStatement holds each of Equations on the union of the places At. Only integral conditions need no place.
type ConditionStatement struct {
	Name          string
	At, Equations []string
}

// DataStatement is a set of measurements: either Columns, or synthetic ones from Values.
type DataStatement struct {
	Name string

	// Columns holds a file's columns under the exact names that AxisNames and MeasurableNames give, with NaN for a gap.
	// A coordinate that nothing measured depends on may be missing.
	Columns map[string][]float64
	File    string // For messages; may be empty.
	Lines   []int  // The file's line for each row, for messages; may be nil.

	Sigma map[string][]float64 // By measured column, the standard deviation of each row. A column may have none.

	Values []Named // An expression for each measured field or definition.
	Points int
	Noise  float64 // Gaussian, relative to the standard deviation of each field's values.
}
