package outputs

// Integrals.
const (
	// Boxes are halved until two rules agree to closeEnough of the integral of the absolute value.
	closeEnough = 1e-12
	// Among the facets of a solid, whose rules are dear, closeAmongFacets will do.
	closeAmongFacets = 1e-6
	// The first rule has the patch's own degree, or networkDegree, and the second has moreDegrees more.
	networkDegree, moreDegrees = 8, 3
	// Rules that differ by roughRule of the integral have met a singularity, and miss roughMargin times as much.
	roughRule, roughMargin = 1e-3, 8
	// The halves of one integral get at most mostNodes points in all, in at most mostHalvings rounds. A value on a
	// curve gets a curveShare'th of them.
	mostNodes, mostHalvings, curveShare = 100_000, 30, 20
	// In more than three coordinates there are randomRules rules of randomNodes points.
	randomRules, randomNodes = 8, 16384
)

// Extrema.
const (
	// The search begins with sampled points of each piece, and with a grid on each patch, of mostGridPoints in all.
	sampled, mostGridPoints = 2048, 300_000
	// It goes on from up to mostStarts of the bestCandidates, for at most mostRounds.
	mostStarts, bestCandidates, mostRounds = 32, 2000, 150
	// It ends with points that are within closest of each other, as a share of the domain.
	closest = 1e-12
)

const (
	// A point on a surface where the formulas switch is moved off it by nudge of the coordinates' size, so that the
	// formulas and the patches take the same side.
	nudge = 1e-13
	// An output counts as at least leastShare of its natural size, or zeroShare if it is within zeroErrors of its errors
	// of zero. So a small lift must have its digits, and one that vanishes by symmetry need not.
	leastShare, zeroShare, zeroErrors = 1e-3, 0.02, 3
	// A curve is judged without the worst ignoredShare of its points, since a flux is unbounded at an abrupt start.
	ignoredShare = 0.05
	// rounding is the relative error of a sum of many values.
	rounding = 4e-16
)
