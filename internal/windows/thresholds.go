package windows

// The errors that are allowed.
const (
	// For settlingShare of the time between two switches, errors count less the nearer they are to the first. Without
	// space that is ordinarySettling, since early decades are then cheap, and often wanted.
	settlingShare, ordinarySettling = 0.1, 1e-9
	mostError                       = 0.1
	// A field is followed down to leastSize of the largest size that it has had, and without space, where that is cheap,
	// to leastOrdinary, whose square is still a number.
	leastSize, leastOrdinary = 1e-30, 1e-120
	// Where a test on it has just turned, that is turnedShare.
	turnedShare = 0.1
	// A field from nothing counts as risingShare of its natural size, but is kept to risingCap times the accuracy of
	// its own, and to mostCap.
	risingShare, risingCap, mostCap = 0.3, 1e4, 1e-3
	// No error is asked to be below aboveNoise times rounding's, or below inducedShare of what the other fields cause.
	aboveNoise, inducedShare = 10, 0.3
)

// The iteration.
const (
	maxIterations = 60
	// It may leave slack of the error that is allowed, and need not go below iterationNoise times rounding's.
	slack, iterationNoise = 0.02, 2
	// It is lost if its correction grows by maxRise, or has not fallen to leastGain in maxStalled steps. Within
	// stalledExcess of its goal, that is taken for rounding.
	maxRise, leastGain, maxStalled, stalledExcess = 1e3, 0.7, 6, 30
	// One that is stuck within nearError times the error that is allowed still serves the twin.
	nearError = 10
	// After one fails, the windows stay below ceilingShare of that length, which then grows by ceilingGrowth with each.
	ceilingShare, ceilingGrowth = 0.5, 1.1
	// What it leaves adds up from window to window, so after fewWindows it is held tighter, in proportion.
	fewWindows = 100
	// Newton's method has maxNewtonSteps, since on an exponential each gains only a factor of e, and shortens each to no less
	// than leastDamping.
	maxNewtonSteps, leastDamping = 800, 1e-6
	// A resolvent serves while its shift is within a factor of shiftRange of the best.
	shiftRange = 1.5
	// It leaves as much of its last step as that was of the one before, within these bounds.
	leastLeft, mostLeft = 0.1, 0.5
	// The twin's may leave twinSlack times as much, or if it is richer richerSlack. It counts driftShare of its difference as induced.
	twinSlack, richerSlack, driftShare = 5, 0.3, 1e-6
)

// stepShares returns those that the iteration's steps are exact for, in turn. The exact 0 lets constraints converge.
func stepShares() []float64 { return []float64{0.95, 0, 0.6, 0.85, 0.3} }

// The windows' lengths.
const (
	// As shares of the whole time.
	firstLength, mostLength, leastLength = 1e-2, 0.125, 1e-20
	leastUlps                            = 256
	// The next window aims at safety of the longest that would do, and is at most maxGrowth times as long.
	safety, maxGrowth = 0.85, 4
	// One with tooLong times the error that is allowed is solved again. Below idle of that, the next grows faster.
	tooLong, idle = 2, 0.01
	// One with up to mostJump is not, if a shorter one was no better.
	mostJump = 100
	// The first after a switch is shortened by at most firstShortening at a time.
	firstShortening = 1e-3
	// One that takes slowIterations is not followed by a longer.
	slowIterations = 40
	// A window whose nodes miss a peak by peakMiss of its height, and by leastPeak, goes only peakApproach of the way to it,
	// unless that is less than leastPeakLength of the whole time.
	peakMiss, leastPeak, peakApproach, leastPeakLength = 0.05, 1e-12, 0.8, 1e-11
	// A test has crossed once it is past zero by crossingSlack of its range in the window.
	// Rounding may have moved a field by doubtfulMargin of the largest size that it has had.
	crossingSlack, doubtfulMargin = 1e-9, 1e-14
)

// The patches.
const (
	// A patch's error is taken for tailShare of its two highest degrees, and may be patchShare of what a field is allowed.
	tailShare, patchShare = 0.2, 0.25
	// An error in time of jumpShare times the highest degrees in space may be owed to it.
	jumpShare = 1.5
	// A window is solved again if one is rejected times as large.
	rejected = 5
	// Least squares spreads a large error to the boxes around it, so those under markedShare of the worst are left.
	markedShare = 0.02
	// A box is halved in advance if its error, growing by up to mostAhead, would come to aheadError in the next window.
	mostAhead, aheadError = 30, 8
	// A box is halved along each axis that has leastAxisShare of the worst one's error.
	leastAxisShare = 0.3
	// A box with an error of layerError has a layer if its highest degrees hold layerShare of the square of the upper
	// ones, and these are layerContrast times as large at one end. It is then halved layerLevels times towards that.
	layerError, layerShare, layerContrast, layerLevels = 30, 0.05, 10, 3
	// Two halves are merged if mergedDegree of their degrees along that axis would leave mergedShare of the error.
	mergedDegree, mergedShare = 0.6, 0.5
	// The first boxes follow the narrow features of at most mostShapes residuals.
	mostShapes = 256
)

// The estimate.
const (
	// With up to richerAxes of space the twin has twinDegrees more in it. With more it has so many fewer, and one fewer in time.
	richerAxes, twinDegrees = 1, 2
	// The error is between these shares of its difference.
	leastTwinShare, mostTwinShare = 0.015, 3
	// What earlier windows have left need not be so much smaller than a coarser twin's. That is what is beyond localTwin
	// times the error that is allowed, and it counts carriedShare.
	carriedShare, localTwin = 0.5, 100
	// A coarser twin is given leftWeight times the error that the solution's iteration leaves.
	leftWeight = 2
	// The twin halves a window that it cannot solve up to twinHalvings times.
	twinHalvings = 4
	// Conditions that are still unmet by leastSurplus, settledWindows after a switch, are not so for its sake.
	leastSurplus, settledWindows = 1e-5, 20
	// A field whose error is below clearVariation of its variation is not constant, however little that is.
	clearVariation = 1e-3
	// A fallen field is probed with probeShare of its largest size, and would grow again if by regrowth factors of e.
	probeShare, regrowth = 1e-6, 50
	// A failure says when the error passed doubtfulError.
	doubtfulError = 0.01
	// A field has blown up if it ends blowUp times its natural size from its start.
	blowUp = 10
	// An initial value that the first window leaves by inconsistent of the field's size contradicts the equations.
	inconsistent = 0.02
)

// Work is counted as the operations of a large matrix product that would take as long.
const (
	entryWork, stepWork, inverseWork, callWork = 40, 2000, 20, 5e4
	// A step marches for leastStepWork, and for stepFactors times the work of a factor, which a resume must repeat.
	leastStepWork, stepFactors = 4e9, 20
	// The residuals are examined after each examinedFactors times that work.
	examinedFactors = 10
	// The time after the next stop is expected to take laterShare as much work as the time before.
	laterShare = 0.5
	// A window takes windowBytes besides its coefficients.
	windowBytes = 64
)
