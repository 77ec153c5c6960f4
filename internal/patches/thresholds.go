package patches

// The weights.
const (
	// A derivative counts as fineness over the box's half-width. Errors change little between 0.3 and 3.
	fineness = 1
	// The mean and first moments of a residual count momentWeight times, so that each box balances its fluxes.
	// A tenth of it lets a heat sink leak, and ten times gains nothing.
	momentWeight = 1000
	// A moment of degree k counts (lowShare·p/k)^lowPower times, if that is more than once, where p is the patch's degree.
	lowShare, lowPower = 0.5, 3
	// In a material that conducts over usualContrast times better than the poorest, means count up to mostContrast times more.
	usualContrast, mostContrast = 2, 1e4
	// Polynomials of degree p can form a layer about as thin as thinnestLayer/p² of their box.
	thinnestLayer = 8
	// A size from the problem alone may be absurd, as under an exponential. It counts for at most mostPrior of what is felt.
	mostPrior = 1e3
	// A field that varies by clearVariation of its floor is no constant with an error.
	clearVariation = 1e-4
	// Fields within flat of their levels, in natural units, say nothing of their sizes.
	flat = 1e-9
)

// The step.
const (
	// Conjugate gradients end when one moves the step by less than conjugateTolerance of it.
	conjugateTolerance, maxConjugateSteps = 1e-2, 100
	// In three coordinates the fronts would dwarf all else, so the factor couples only the coupledRows of a face that are
	// of degree 3 or less. Conjugate gradients make up the rest.
	coupledRows = 10
	// Rounding leaves up to cancellation of a linear step undone. Where that matters it is corrected.
	cancellation = 1e-8
	// Newton's method is lost once it must shorten its step to less than minDamping.
	minDamping = 1e-3
	// A factor is used again, up to maxChordSteps times, while each correction is under chordContraction of the last.
	chordContraction, maxChordSteps = 0.4, 12
)

// Obstacles.
const (
	// A gap counts gapWeight·p² times as much as its operator, whose derivatives a polynomial of degree p magnifies.
	gapWeight = 0.15
	// Whole steps are taken until contactPatience in a row have not been shortened to contactGain.
	contactPatience, contactGain = 3, 0.8
	// Newton's method then goes on while leastContactShare of a step will do, up to mostContactSteps in all.
	leastContactShare, mostContactSteps = 1.0 / 16, 40
	// A residual at the contact is about the error that it causes. Under a beam or a plate it is bendingShare times less.
	bendingShare = 10
)

// The estimate.
const (
	// The error is estimated by a step on patches with enrichment more degrees.
	enrichment = 2
	// The error after it is taken for at least leastRemainder of it. Beside a singularity it is up to mostRemainder.
	leastRemainder, mostRemainder = 0.03, 20
	// A change below rounding is none.
	rounding = 2e-14
	// Where an error is below mostRounding, rounding's is measured, from so many roundings of the residuals. Each has its
	// points moved by about roundingShift of their boxes.
	mostRounding, roundings, roundingShift = 1e-6, 4, 1e-8
	// A residual counts as residualShare of an error, so that what the richer step cannot mend is still refined, until
	// it falls or shows as unmet.
	residualShare = 1e-3
	// A patch with peakShare of the largest error among its neighbours may be a cause of it.
	peakShare = 0.6
)

// A strong singularity.
const (
	// It is sought where cornerNesting halvings have led to a corner, and the richer step leaves roughReduction of the residual.
	cornerNesting, roughReduction = 4, 0.5
	// Within nearCorner widths of the innermost box an error is its own.
	nearCorner = 12
	// An exponent λ below mostExponent leaves cornerRemainder/λ of the step. One below leastExponent cannot be measured.
	cornerRemainder, leastExponent, mostExponent = 1.6, 0.015, 0.6
)

// The outputs.
const (
	// An output's error is taken for outputMargin times what the step foretells, since that may be small by chance.
	outputMargin = 2
	// For the same reason, the step's residual and the dual's count as at least leastAlignment of parallel in each patch.
	leastAlignment = 0.02
	// An output marks patches as if its error were at most mostLead times the fields', so that one which is unbounded
	// leaves the rest their turn.
	mostLead = 20
	// Nor are the fields taken more than mostAimedLead beyond their own goal for its sake.
	mostAimedLead = 1e5
)

// Counting a wall's conditions.
const (
	// It is done for waves of these wavenumbers, in units of the domain. The second shows the principal part alone.
	shortWave, shortestWave = 300, 1e7
	// At an instant it is also done for solutions that do not vary along the wall, and across it about as fast as longWave.
	longWave = 3
	// One that decays steepest times faster than that is too thin a layer to matter.
	steepest = 100
	// One that grows by less than about travelling of its wavenumber does not.
	travelling = 0.1
	// A slope that is degenerate of its size inside the cell, or the inverse of that, vanishes or is infinite at the wall.
	degenerate = 1e-6
	// A surplus condition that is met to metSurplus does no harm.
	metSurplus = 1e-6
	// Many walls take long to count, so a steady problem's are searched for one only above doubtfulError.
	doubtfulError = 5e-3
	// A surface of less than leastWall of the domain's side is a sliver at a corner.
	leastWall = 1e-6
)

// The weakest mode.
const (
	// It is sought in at most maxModeSteps, until one gains less than minModeGain.
	maxModeSteps, minModeGain = 12, 1.05
	// A mode whose sensitivity is below held is determined, and one above singular is held by rounding alone.
	held, singular = 4, 1e12
	// Between them it is free if each enrichment makes it maxModeGrowth times as sensitive, until it is above sensitive.
	maxModeGrowth, sensitive = 2.5, 1e3
	// Above ridgeHeld the factor's ridge may be all that holds it. It is then free if it is ridgeGrowth times as sensitive as
	// with only lowDegree more degrees than the equations' order.
	ridgeHeld, ridgeGrowth, lowDegree = 1e5, 30, 4
	// Rounding leaves a residual of about residualRounding, which a sensitive problem magnifies.
	residualRounding = 2e-17
)

// Fitting measurements.
const (
	// In one coordinate a first box has about readingsPerBox, within mostMeasuredBoxes for the data and mostFirstBoxes in all.
	readingsPerBox, mostMeasuredBoxes, mostFirstBoxes = 8, 16, 128
	// The first of them is halved while its lower half has crowdedShare of its readings, and at least leastCrowd.
	crowdedShare, leastCrowd = 0.7, 3
	// At firstSlack the equations smooth the data over about that share of a box. The noise is first taken for firstNoise
	// of the data's spread, and a function's roughness for firstRoughness of its size.
	firstSlack, firstNoise, firstRoughness = 10, 0.1, 0.03
	// In more coordinates the measurements are far apart, and so much slack would let the fields follow their noise.
	firstSpatialSlack = 0.3
	// A wall is sudden if a change of suddenJump of the initial values' range cannot meet it. Boxes are graded to suddenReach.
	suddenJump, suddenReach = 1e-3, 0.02
	// Once a step is below shortStep, firm equations are enforced in up to mostPasses. They yield too easily if the second is
	// above slowPass of the first, and cannot be met if it is above stalledPass.
	shortStep, mostPasses, slowPass, stalledPass = 0.3, 10, 0.2, 0.95
	// Coarse patches seem to yield too, so the bending must be clearBending times their change.
	clearBending = 100
	// An unknown function's roughness is its derivatives of the order smoothness, with slopeShare of its slopes. On a wall
	// it is of the order wallSmoothness, since the patches may be no smoother than that where they meet.
	smoothness, wallSmoothness, slopeShare = 3, 2, 0.1
	// Conjugate gradients go on to fitTolerance, since the data's rows are far smaller than the equations'.
	fitTolerance = 1e-4
	// The data do not see an unknown whose whole size moves them by less than unseen of theirs.
	unseen = 1e-6
	// Nor do they determine one that each step still moves by wandering of itself, and that their noise moves by more than all,
	// where the patches cause less than resolvedShare of the error.
	wandering, resolvedShare = 0.1, 0.03
	// Fields that stay lost through so many recoveries are free, if their sensitivity is above unheld.
	recoveries, unheld = 4, 1e9
	// A step shorter than linearStep needs no test, and its gain could not be told from rounding.
	linearStep = 1e-6
	// The unknowns' change on richer patches leaves about fitRemainder of itself.
	fitRemainder = 0.2
	// The patches are part of a function's smoothing, and it follows more of the noise on finer ones. So withinBand of what
	// the noise moves it by is not counted as their error.
	withinBand = 0.25
	// Where the free directions are too many to find, fewDraws of the noise serve to choose the smoothing, and mostDraws
	// give a band to about a tenth.
	fewDraws, mostDraws = 12, 64
	// With those an estimate takes drawWork times as long.
	drawWork = 4
	// To find the roughness that a function's conditions force, they count at most firmConditions times as much as that.
	firmConditions = 1e3
)
