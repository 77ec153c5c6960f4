package estimate

// What the verdict allows.
const (
	// Below significantUnmet, an unmet residual is what any finite model leaves. Above it, it counts as error.
	significantUnmet = 1e-3
	// An unmet residual above maxUnmet, and above half of the error that is accepted, is a contradiction.
	maxUnmet = 5e-3
	// Where the residual is above closeFit, a poor fit is a likelier fault than a missing condition.
	closeFit = 1e-4

	// Well-posed problems have sensitivities of 1 to 1e3, so a mode below sensitive is determined.
	sensitive = 1e4
	// With three coordinates or more a new network shows a free mode less clearly, from sensitiveSmooth on.
	sensitiveSmooth = 500
	// Above maxSensitivity the normal equations cannot tell a mode from a free one.
	maxSensitivity = 1e7
)
