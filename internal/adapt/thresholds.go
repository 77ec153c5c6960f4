package adapt

// Every number that a policy decides by is here. An error is relative and estimated, a loss is in natural units, and
// work is in the units of losses.Loss.Work: about a second on two cores.

// Steps between reports, reviews, and the resamplings that a stage asks for. A review costs one held-out loss, which
// is a small part of an LM step and several steps of another method.
const (
	lmReport, lmReview, lmResample          = 1, 5, 25
	otherReport, otherReview, otherResample = 10, 100, 1000
)

// Whether more steps pay.
const (
	// workBudget ends LM within about three minutes, unless it is given a number of steps.
	workBudget = 140.0
	// leastGain is the fall of the held-out loss over a window of steps that pays for them.
	leastGain = 1.5
	// A window is a share of the steps so far, but no shorter than the plateaus that LM often leaves.
	windowsPerRun, shortestWindow = 4, 30
)

// The goal where no tolerance is given: nine digits while those come cheaply, and a little under a millionth in the
// end. In between it grows as the square of the work, through middleGoal at middleWork.
const (
	firstGoal, middleGoal, lastGoal = 1e-9, 1e-8, 4e-7
	middleWork                      = 5.0
	// In many dimensions digits are either cheap or very dear, so there it grows as the fourth power, between these.
	firstManyGoal, lastManyGoal = 1e-10, 1e-3
	// While each review divides the loss by headlongGain, more digits cost next to nothing.
	headlongGain = 8
)

// An estimate costs a few steps, so it is made only where the goal may be met. The error is taken to fall as the root
// of the held-out loss.
const (
	// leastErrorPerResidual stands in for the first estimate: an error is seldom a smaller part of that root.
	leastErrorPerResidual = 0.1
	// After a fall to staleFall the last estimate says too little, and above freshFall a new one would repeat it.
	staleFall, freshFall = 0.01, 0.7
)

// teacherSteps of LM bring a network near the new solution. After them the teacher's own error only holds it back.
const teacherSteps = 10

// clearGain is the fall of the held-out loss that shows a finetune stage to be better than its start, with no estimate.
const clearGain = 4

// Resampling.
const (
	// A term overfits if its held-out loss is this many times its own, and matters if that is this share of all.
	overfitRatio, overfitShare = 2, 0.1
	// A term gains one point for so many of its first, so that the loss changes little and LM keeps its pace.
	firstPointsPerAdded = 8
	// It may grow to a multiple of its first count: one for so many parameters, within these limits.
	parametersPerMultiple, leastMultiple, mostMultiple = 512, 4, 8
	// Above manyParameters the points set the cost of a step, and may only double.
	manyParameters, dearMultiple = 6000, 2
)

// A step on new points that divides their loss by more than fittedBatch has fitted their accidents too. The next then has
// batchDampingRise times its damping.
const fittedBatch, batchDampingRise = 10, 2

// Resizing. A field's size need only be roughly right, and one that is too large does less harm than one too small.
const (
	largestSpread, smallestSpread = 8, 1.0 / 32
	// A field within this many times the residuals is not yet resolved, and may be zero.
	resolvedRatio = 10
	mostResizes   = 4 // A solution that blows up would be resized for ever.
)

// Noisy data.
const (
	// Noise is suspected once the data's misfit is this share of the loss, and is all that is left above noisyShare.
	suspectShare, noisyShare = 0.5, 0.9
	// Fitting the noise lowers the loss by about one part in the number of measurements for each degree of freedom.
	// A review that gains less than noiseFreedoms of those, and less than mostNoiseGain, has fitted only noise.
	noiseFreedoms, mostNoiseGain = 10.0, 0.02
	// The equations and conditions are exact, so a residual above bentResidual shows them bent towards the noise.
	bentResidual = 1e-3
	// DataWeightCut is then the data's weights' factor. More cuts than that would lose the data in rounding.
	DataWeightCut, mostDataWeightCuts = 0.01, 2
)

// The trials of networks.
const (
	trialSteps = 80 // A network that suits the problem has found its way by then.
	// An error below acceptTrial ends the search. One above rejectTrial is too far off to refine.
	acceptTrial, rejectTrial = 1e-5, 1e-2
	// Finer scales are tried only above this error: once a network has found its way, they are slower to refine.
	finerScalesAbove = 1e-3
	// Depth builds a front far more cheaply than width does.
	frontLayers, frontWidth = 5, 18
	// In many dimensions one layer of sines comes first. It is cheap, and suits a sum of functions of few coordinates each.
	ridgesPerDimension, fewestRidges, ridgeParameters = 12, 16, 1500
	// A quadratic takes a ridge for each dimension, and is found sooner with some to spare. The Jacobian limits them.
	leastRidgesPerDimension, mostRidgeParameters = 1.5, 32_000
	// Where it suits, it divides the loss by far more than ridgeGain in a window.
	ridgeGain = 100
	// A condition may be missing where the held-out loss is below fittedLoss, and the error so many times its root.
	fittedLoss, looseRatio = 1e-10, 1e3
)

// Refining the best network.
const (
	// A network is widened before it is stuck, if after so many steps it gains less than slowGain in a window.
	patientSteps, slowGain = 60, 4
	// While the error is large and the problem seems sound, even this gain is worth having.
	hopefulGain = 1.05
	// Widening adds a unit for so many of the first layer's, which multiplies the parameters by about widenedRatio.
	unitsPerAdded, widenedRatio = 4, 1.5
	mostWidened                 = 2900 // Parameters. A step costs their cube, and then takes about a second.
	// A widening is idle unless it divides the error by leastWideningGain. So many in a row end the search.
	leastWideningGain, mostIdleWidenings = 1.5, 2
	// A rough condition is fitted only at some cost to the equations, whose fine-grained residual does less harm. So
	// where the conditions are roughShare of the loss, the equations' weights are multiplied by EquationWeightCut.
	roughShare                                = 0.3
	EquationWeightCut, mostEquationWeightCuts = 0.1, 2
	// An error above strayError, and strayRatio times the residual, shows a problem that holds its solution loosely.
	// A smoother network strays less, and is tried if most of the budget is left.
	strayError, strayRatio, swishWork = 3e-8, 5, workBudget / 3
)

// Below roundedLoss it is the rounding of JᵀJ, and not the shape of the solution, that holds a network back.
const roundedLoss = 1e-14

// mostCorrections limits the networks that are added for the error of the others.
const mostCorrections = 2

// Marching. Strides are shares of the whole time.
const (
	// firstStride is short enough for a small network to solve most evolutions.
	firstStride = 1.0 / 16
	// Shorter strides would not reach the end within the budget, and over longer ones the teacher says too little.
	shortestStride, longestStride = 1.0 / 128, 1.0 / 6
	// A stride that is solved at the first look grows, one that fails is halved, and a start that fails is quartered.
	strideGrowth, strideCut, startCut = 1.5, 2, 4
	// The last stride takes in what is left, if that is less than this share of it.
	lastStrideSlack = 0.25
	// A reach is solved below this error, which leaves room for the errors of later ones.
	solvedReach = 3e-4
	// It is looked at every so many steps once the held-out loss is low, and has strideSteps at most.
	strideLook, strideLoss, strideSteps = 15, 1e-5, 90
)

// Newton's method on patches. Lengths are relative to the fields' sizes.
const (
	// A step that leaves less than negligibleStep needs no new factor to finish it.
	negligibleStep = 1e-11
	// Below roundedStep, a step that gains nothing on the last has met the rounding of an ill-conditioned problem.
	roundedStep = 1e-5
	// A step is refined to leastWanted at most, and to wantedOnTheWay at least.
	leastWanted, wantedOnTheWay = 2e-14, 1e-3
	// A lower load is cheaper than more than maxNewtonSteps, except on the first patches, which are few.
	maxNewtonSteps, maxFirstNewtonSteps = 6, 15
	// On patches that do not resolve it, more than easyNewtonSteps lead to nonsense. It is first resolved at firstLoad.
	easyNewtonSteps, firstLoad = 3, 1.0 / 7
	// A load is raised only from a solution whose error is below resolvedError, and by no less than leastLoadStride.
	resolvedError, leastLoadStride = 0.05, 1.0 / 256
)

// Fitting measurements with patches.
const (
	// The slack falls by slackStride at a time, and from below nearlyFirm at once to firmSlack. Much less would let what the
	// patches miss pull the fit towards solutions that suit them, and below leastSlack the data are lost in rounding.
	slackStride, nearlyFirm, firmSlack, leastSlack = 10, 0.5, 2e-4, 1e-8
	// Loose equations are only a way to the fit: they are solved to wantedWhileLoose in at most maxLooseSteps, on patches that
	// are refined to resolvedWhileLoose, or in several coordinates to roughlyResolved, in at most mostRounds.
	wantedWhileLoose, maxLooseSteps, resolvedWhileLoose, roughlyResolved, mostRounds = 2e-2, 15, 5e-2, 0.5, 5
	// A stride into the forecast is halved at once if a step must be cut to less than hardStride.
	hardStride = 0.1
	// A fit that has not settled in maxFitSteps is given up after mostUnsettled more tries on finer patches.
	maxFitSteps, mostUnsettled = 50, 3
	// One that has not settled or has stalled is lost if its error is above lostFit. The equations are then solved at the
	// first guesses to resolvedWhileHeld.
	lostFit, resolvedWhileHeld = 0.05, 1e-2
	// The data are weighed anew, up to mostReweighs times, if two columns' noise or a function's roughness is off by these
	// factors.
	mostReweighs, otherNoise, otherRoughness = 20, 1.01, 1.1
	// An error of belowNoise of what the data's noise causes, or of mostNoise, is as good as none. The smoothing of an
	// unknown function is not so sure itself.
	belowNoise, belowSmoothedNoise, mostNoise = 1e-2, 0.25, 0.02
	// Digits far below the noise are taken down to fineFit, while the search has taken less than patientSeconds.
	fineFit = 1e-8
)

// When patches are fine enough.
const (
	// No patches do better than roundingError, and below nearRounding one cycle with no gain shows that they have met it.
	// The same holds below roundingMargin times the error of storing the fields.
	roundingError, nearRounding, roundingMargin = 2e-13, 1e-10, 2
	// A cycle that gains less than leastCycleGain is a stall. Closing in on a front takes several before it shows, so the
	// search ends at maxStalls only once it has taken patientSeconds, and else at mostStalls.
	leastCycleGain, maxStalls, mostStalls, patientSeconds = 1.5, 6, 25, 1.0
	// Short waves show no gain until they are resolved everywhere, so a search that lacks fourDigits has coarseSeconds.
	fourDigits, coarseSeconds = 1e-4, 10 * patientSeconds
	// Outputs that lag far behind the fields get no such patience once their weighted error is below fairOutput.
	fairOutput = 1e-4
	// A solution whose error is below contradicted of what it leaves unmet is as near as any can come.
	contradicted = 1e-2
	// Patches whose error stays above failedPatches give way to a network.
	failedPatches = 1e-2
	// Two cores do about workPerSecond of the operations that patches count, and no search goes past mostPatchSeconds.
	workPerSecond, mostPatchSeconds = 4e10, 180.0
	// A problem whose first estimate takes longer than usualFirstSeconds for each field is large, and gets more time in
	// proportion to reach sixDigits.
	usualFirstSeconds, sixDigits = 0.03, 9e-7
	// One with no box of gradedNesting is smooth. Its further digits come steadily, and get smoothPatience times as long.
	gradedNesting, smoothPatience = 4, 1.7
)

// OutputWeight is what an output's relative error counts for, beside the fields'. Its estimate errs on the safe side, and
// so it is held to the same goal only if that was asked for.
func OutputWeight(tolerance float64) float64 {
	if tolerance > 0 {
		return 1
	}
	return 0.1
}

// patience is the seconds for which a search with this error goes on though it stalls.
func patience(score float64) float64 {
	if score > fourDigits {
		return coarseSeconds
	}
	return patientSeconds
}

// goalStep is an error that is good enough once a search would take more than so many seconds.
type goalStep struct{ seconds, error float64 }

// goals gives every digit that is cheap, six in a few seconds, and more time only to a problem that lacks them.
func goals() []goalStep {
	return []goalStep{{0.3, 5e-12}, {1.4, 3e-9}, {1.7, sixDigits}, {7, 2e-5}, {9, 1e-4}, {30, 1e-3}}
}

// How patches are refined.
const (
	// A cycle aims to lower the error by cycleGain, or to a goalMargin'th of the goal.
	cycleGain, goalMargin = 100.0, 2
	// It aims at the goal if that is within lastCycleGain.
	lastCycleGain = 1000
	// It aims lower if it would multiply the coefficients by more than maxGrowth, but not below leastAimedGain.
	maxGrowth, leastAimedGain = 4.5, 4
	// Memory grows about as the number of coefficients to the power costExponent.
	costExponent = 1.5
	// A cycle takes cycleWork times the work of its estimate.
	cycleWork = 1.5
	// An axis is refined if it has leastAxisShare as large a share of the error as the worst.
	leastAxisShare = 0.1
	// A solution is smooth where each degree lowers the residual by smoothDecay, unless its coefficients fall by less
	// than unresolvedDecay.
	smoothDecay, unresolvedDecay = 0.7, 0.75
	// No more than fastestDecay is counted on, and no more than maxRaise degrees are added at once.
	fastestDecay, maxRaise = 0.15, 6
	// Halving a box multiplies the decay by about halvingDecay. Its cost goes with its degree plus costOffset.
	halvingDecay, costOffset = 0.68, 4
	// A box that is hiddenLayer times as wide as a layer at its wall is graded until it is only resolvedLayer times.
	hiddenLayer, resolvedLayer = 100, 12
	// A box is halved until it is at most maxImbalance times as wide as the new boxes on its faces.
	maxImbalance = 3
	// Each halving towards a corner lowers its error by about levelGain.
	levelGain = 2.2
	// A residual whose centroid lies clearFocus of the way to an end of its box points to that end.
	clearFocus = 0.3
	// Graded boxes are many and each adds little, so they begin with only gradedDegree above the order of the equations.
	gradedDegree = 4
)

// economy says what refinement pays.
type economy struct {
	highest    int     // The highest degree.
	rough      int     // A box that is split for not being smooth keeps at most this much above the order of the equations.
	power      float64 // A box's cost grows by this power of the degree, for each axis that is raised.
	roughShare float64 // It stands for leastAxisShare where the solution is not smooth.
}

// economies is by the number of axes.
func economies() []economy {
	return []economy{{24, 12, 1, 0}, {20, 8, 1.3, 0.1}, {11, 3, 2, 0.3}}
}

// WitnessWork is the most that patches may take to judge a network.
const WitnessWork = 20 * workPerSecond

// Marching in windows.
const (
	// A window is asked for an accuracy between these.
	bestAccuracy, worstAccuracy = 1e-14, 1e-3
	// A march is loosened by marchMargin at a time. One that starts again aims that far below its goal, and tightens by
	// at most mostTightening.
	marchMargin, mostTightening = 3, 1e-5
	// The work grows as the accuracy to the power of -accuracyCost for each coordinate.
	accuracyCost = 0.1
	// The first windows may be by far the dearest. A march is expected to take at most leastForecast times its work so far,
	// and more only as its windows grow beyond fewWindows.
	leastForecast, fewWindows = 5, 30
	// A solution whose Roughness is above rough after roughWindows gets roughHaste times less time.
	rough, roughWindows, roughHaste = 0.3, 80, 7
	// A march that has taken under cheapSeconds starts again if it is short of cheapError.
	cheapSeconds, cheapError = 0.2, 2e-10
	// For an output's sake, which may be unbounded, the fields are taken at most mostOutputLead beyond their goal.
	mostOutputLead = 1e4
	// An estimate above lostError no longer grows with the error.
	lostError = 0.03
	// Without a tolerance, a march stops after mostMarchSeconds, or after triedSeconds if even its loosest windows would
	// take hopelessSeconds.
	mostMarchSeconds, triedSeconds, hopelessSeconds = 900, 30, 3000
)

// firstAccuracies returns, by the number of coordinates besides time, that with which a march begins.
func firstAccuracies() []float64 { return []float64{1e-12, 1e-12, 1e-7, 1e-6} }

// accuracies gives six digits up to two minutes, and fewer only to a march that would take longer.
func accuracies() []goalStep {
	return []goalStep{{1, 1e-11}, {3, 1e-10}, {10, 1e-9}, {20, 1e-8}, {60, 1e-7}, {120, 1e-6}, {150, 1e-5}, {180, 1e-4}, {300, worstAccuracy}}
}
