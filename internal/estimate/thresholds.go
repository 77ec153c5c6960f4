package estimate

// What the verdict allows.
const (
	// Below significantUnmet, an unmet residual is what any finite model leaves. Above it, it counts as error.
	significantUnmet = 1e-3
	// An unmet residual above maxUnmet, and above half of the error that is accepted, is a contradiction.
	maxUnmet = 5e-3
	// A solution whose error is below settled of what it leaves unmet is as near as any can come.
	settled = 0.03
	// Where the residual is above closeFit, a poor fit is a likelier fault than a missing condition.
	closeFit = 1e-4

	// Well-posed problems have sensitivities of 1 to 1e3, so a mode below sensitive is determined.
	sensitive = 1e4
	// With three coordinates or more a new network shows a free mode less clearly, from sensitiveSmooth on.
	sensitiveSmooth = 500
	// Above maxSensitivity the normal equations cannot tell a mode from a free one.
	maxSensitivity = 1e7
)

// The Gauss-Newton step.
const (
	// MaxParameters limits those that the step may move, since its cost is their cube.
	MaxParameters = 6000
	// The step may use sharpUnits more units, sharpness times as steep as the network's own.
	sharpUnits, sharpness = 12, 3
	// ridge is μ as a share of the trace of JᵀJ: just above rounding.
	ridge = 1e-15
	// Conjugate steps undo the ridge until one removes less than minConjugateGain of the residual that is left.
	maxConjugateSteps, minConjugateGain = 16, 0.02
	// In the balanced step a residual's mean counts meanWeight times as much. From about ten on, more changes nothing.
	meanWeight = 100.0
	// With the choice of its points, and on the slower backend, a step costs workOverhead times its own count.
	workOverhead = 2.5
)

// How the fields are measured.
const (
	// fieldPoints even points give a norm to a few percent.
	fieldPoints = 1536
	// A field counts as varying by at least MinVariation of how far any lies from its level. Otherwise a field that
	// ought to be constant, such as the cross flow in a pipe, would be measured against its own error.
	MinVariation = 0.01
	// A residual below rounding, in natural units, is zero.
	rounding = 1e-12
)

// The weakest mode, and the unknowns.
const (
	// A free mode is far weaker than the next, so a few powerIterations find it.
	powerIterations = 6
	// A mode that lives on spikePoints has only slipped between the residuals' points, so those are left out of its size.
	spikePoints = 8
	// A mode is free if a ridge heavierRidge times as heavy cuts its sensitivity by more than maxSensitivityFall. That
	// of a mode which only the ridge holds falls tenfold, and that of one which the conditions hold not at all.
	heavierRidge, maxSensitivityFall = 100, 2
	// Where the ridge gives more than maxRidgeShareOfMode of the weakest mode's stiffness, it hides any that is weaker.
	maxRidgeShareOfMode = 0.1
	// An unknown's entry of G⁻¹ nears 1/μ where only the ridge holds it. Above maxRidgeShareOfUnknown of that, it is free.
	maxRidgeShareOfUnknown = 1e-3
	// The probe's last layer is probeGain times as large as a new network's, or its inner layers would hardly move it.
	probeGain = 10
	// noiseDraws of the data's noise give its effect on a field to about a quarter.
	noiseDraws = 8
)

// The witness.
const (
	// It is solved to witnessShare of the error that is accepted, or of mostWitnessed, and compared at witnessPoints.
	witnessShare, mostWitnessed, witnessPoints = 0.01, 1e-2, 4096
	// Its own error may be witnessDoubt times its estimate. Below soundWitness it has solved the problem.
	witnessDoubt, soundWitness = 3, 1e-3
	// Fields within flatWitness of their levels, in natural units, are constant.
	flatWitness = 1e-9
)

// A network with no witness.
const (
	// Its boundary is searched at wallPoints. Diffusion across it counts if it is above degenerateWall of that inside, and
	// reaches thinLayer of the domain against the flow.
	wallPoints, degenerateWall, thinLayer = 2048, 1e-6, 1.0 / 300
	// Its own step sees a growth of up to leastGrowth.
	leastGrowth = 100
)

// A misfit that passes is remarked on from leastMisfit.
const leastMisfit = 1e-5
