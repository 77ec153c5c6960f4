package bands

const (
	// samplePoints give a field's variation to a few percent.
	samplePoints = 1024
	// A solution that is within flat of its levels, in natural units, is constant.
	flat = 1e-9
	// rounding is the relative error of any number.
	rounding = 0x1p-53
	// smoothShare of the estimated error is taken to be everywhere.
	smoothShare = 0.5
	// A value that is nothing but error is about one standard error large, and seldom a significant number of them.
	significant = 2
	// Until the errors are refined, each derivative may make the true one roughness times larger than it seems.
	roughness = 4
	// An output is to be within three of its errors, and a value may be a good many standard errors off.
	outputMargin = 3
	// A window of under instant of the time, whose worst patch has unresolved times the usual error, follows a jump.
	// It may be off by overshoot times that patch's error.
	instant, unresolved, overshoot = 1e-4, 100, 1e4
	// quickWork takes a second or two.
	quickWork = 1.5e10
)

// Patches.
const (
	// The error is taken to be up to mostUnforeseen times what the highest degrees foretell. The rest was carried there.
	mostUnforeseen = 3
	// The coefficients' fall over two degrees is trusted down to fastestDecay.
	fastestDecay = 0.01
	// Least squares spreads noiseShare of the error to the highest degrees of patches that would have none.
	noiseShare = 0.1
	// A cut patch's polynomials are made orthonormal on pointsPerTerm points for each. At degree p, their curvature
	// counts over curvedGap/p² of the width.
	pointsPerTerm, curvedGap = 4, 4
	// A field's swing through zero takes at most nearWindows on each side.
	nearWindows = 16
)

// Networks.
const (
	// A ripple has at most mostWavenumber radians in half of the domain.
	mostWavenumber = 1e4
)
