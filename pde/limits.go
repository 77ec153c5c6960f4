package pde

// The limits on a statement. Each is far above real use, and keeps a mistake from taking the machine's time or memory.
const (
	MaxLength  = 20_000    // Characters in one expression.
	MaxNesting = 200       // Brackets within brackets, and definitions in terms of definitions.
	MaxOrder   = 12        // Of a derivative.
	MaxSize    = 200_000   // Steps taken to expand all of a problem's expressions and their derivatives.
	MaxAxes    = 256       // Coordinates.
	MaxWalls   = 200       // Inequalities that cut the box.
	MaxModes   = 200       // Of an eigenvalue.
	MaxData    = 1_000_000 // Points of synthetic data.
)

// MaxOutputs limits the outputs of one problem, and MaxCurveAxes the times and parameters that they vary with.
const MaxOutputs, MaxCurveAxes = 256, 10
