package stages

// These numbers say how a network is measured and changed. Those that decide when are in internal/adapt.
const (
	// A term is held out on more points than it trains on, so that overfitting shows, but on few enough to be cheap.
	heldOutMultiple, fewestHeldOut, mostHeldOut = 2, 256, 16384
	// New points are drawn from a pool of this multiple of the held-out ones.
	poolMultiple = 2
	// A step costs the square of its points, so where each has new ones it takes one for so many of the first.
	firstPointsPerRedrawn = 2
	// A field's spread need only be right to a factor of two or so.
	spreadPoints = 512
	// The teacher only keeps a network near its start, which takes fewer points than an equation does.
	defaultTeacherPoints = 256
	// Flattening multiplies the last layer by flatWeight. A level below zeroLevel times the size is moved off zero.
	flatWeight, zeroLevel = 0.01, 0.1
	// New units are this many times as steep as the old ones, since what is left to fit is finer.
	newSteepness = 3
	// An error is rougher than its solution, so a network for it begins so many times as steep as others do.
	correctionSteepness = 2
)
