package fit

// The noise.
const (
	// It cannot be told from fewer than leastSpare rows beyond those that the model takes, and only roughly from fewSpare.
	leastSpare, fewSpare = 0.5, 4.5
	// Columns differ in it if chance would part them so far less often than differing.
	differing = 0.01
	// A column's is uneven if chance would part its bins so far less often than unevenByChance. It is halved up to
	// unevenDepth times, into bins of about leastBin rows or more.
	unevenByChance, unevenDepth, leastBin = 1e-4, 3, 8
	// As a share of its spread, a column's counts for at least leastNoise, and for widestNoise of the worst column's.
	leastNoise, widestNoise = 1e-7, 1e-3
)

// The misfit.
const (
	// It is clearly more than noise if chance would give it less often than byChance.
	byChance = 1e-5
	// It is the model's only where it is aboveNumerical times the numerical error, and that is below mostNumerical.
	aboveNumerical, mostNumerical = 3, 0.03
	// It is remarked on from aboveSigma times the sigma that is given, and is a fault from farAboveSigma times.
	aboveSigma, farAboveSigma = 1.3, 3
)

// The unknowns.
const (
	// In one step an unknown shrinks by at most mostShrink of its size, and grows by at most mostGrowth.
	mostShrink, mostGrowth = 0.7, 2
	// One with freeShare of a direction that the data do not see is free.
	freeShare = 1e-2
	// Exponents meet the terms' dimensions if they miss them by under metExponents, in squares.
	metExponents = 1e-13
	// A correlation above strongCorrelation is remarked on.
	strongCorrelation = 0.99
)
