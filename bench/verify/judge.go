package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/pde/expr"
)

// measure names a number that a run gives.
type measure string

const (
	relativeError     measure = ""
	worstField        measure = "worst field"              // Its relative L2 error, after the target's Level is taken from it and from the reference.
	estimatedError    measure = "estimated error"          // For a problem with no reference.
	estimateOffBy     measure = "estimate off by"          // The larger of the estimated and the true error, over the smaller.
	standardError     measure = "standard error"           // An unknown's, relative to its true value.
	standardErrorsOff measure = "standard errors off"      // An unknown's distance from its true value.
	standardErrorMiss measure = "standard error misses by" // The relative distance of an unknown's from the target's.
	bandsOff          measure = "bands off"                // A field's distance from the reference at the target's point, in its standard errors.
	errorsOff         measure = "errors off"               // An output's distance from its true value, in its estimated errors.
)

// Under the default accept, a verdict must fail an error above wrong, and pass one below right.
const (
	defaultAccept = 1e-2
	wrong, right  = 1e-2, 1e-4
)

// reading is what one run says of a target. A number that is not known is NaN.
type reading struct {
	value, estimate, seconds float64
	status                   int
	message                  string // Why it failed.
}

// stage returns the index of the target's stage in an experiment, or -1.
func (t target) stage(e *gopinn.Experiment) int {
	for i, s := range slices.Backward(e.Stages) {
		if t.Stage == "" || t.Stage == s.Name {
			return i
		}
	}
	return -1
}

func (t target) read(r *run) reading {
	out := reading{math.NaN(), math.NaN(), math.NaN(), gopinn.ExitStatus(r.err), fmt.Sprint(r.err)}
	i := t.stage(r.experiment)
	if !r.finished() || i < 0 || r.result.Stages[i].Verdict == nil {
		return out
	}
	s := r.result.Stages[i]
	out.estimate, out.seconds = s.EstimatedError, r.seconds
	if t.Stage != "" {
		out.seconds = s.Seconds
		if s.Converged { // The run may have failed for another member.
			out.status = 0
		}
	}
	truth := math.NaN()
	if reference := r.experiment.Stages[i].Reference; reference != nil && t.Unknown != "" {
		truth = reference.Unknowns[t.Unknown]
	}
	if t.Unknowns != nil {
		truth = t.Unknowns[t.Unknown][0]
	}
	switch off := math.Abs(s.Unknowns[t.Unknown] - truth); {
	case t.Measure == standardErrorMiss:
		out.value = math.Abs(s.StandardErrors[t.Unknown]/t.Unknowns[t.Unknown][1] - 1)
	case t.Measure == bandsOff:
		out.value = t.offInBands(r, &r.experiment.Stages[i])
	case t.Modes != nil:
		out.value = t.modesError(s.Modes)
	case t.output != "":
		out.value, out.estimate = t.outputError(s.Verdict)
	case t.Measure == estimatedError:
		out.value = s.EstimatedError
	case t.Measure == estimateOffBy:
		out.value = factor(s.EstimatedError, trueError(s, t.Fields))
	case t.Measure == worstField:
		out.value = t.errorAboveLevel(r, &r.experiment.Stages[i])
	case t.Measure == standardError:
		out.value = s.StandardErrors[t.Unknown] / math.Abs(truth)
	case t.Measure == standardErrorsOff:
		out.value = off / s.StandardErrors[t.Unknown]
	case t.Measure == relativeError && t.Unknown != "":
		out.value = off / math.Abs(truth)
	case t.Measure == relativeError:
		out.value = errorOf(s, t.Fields)
	}
	return out
}

// outputError returns the measure of the target's output, and its estimated relative error.
func (t target) outputError(v *gopinn.Verdict) (value, estimate float64) {
	found, known := v.Outputs[t.output]
	if !known {
		return math.NaN(), math.NaN()
	}
	truth := t.Outputs[t.output]
	off, size := math.Abs(found-truth), cmp.Or(math.Abs(truth), 1)
	if t.Measure == errorsOff {
		return off / v.OutputErrors[t.output], v.OutputErrors[t.output] / size
	}
	return off / size, v.OutputErrors[t.output] / size
}

// modesError returns the largest relative error among the eigenvalues, of which a problem has one list.
func (t target) modesError(lists map[string][]float64) float64 {
	for _, found := range lists {
		if len(found) == len(t.Modes) {
			ratios := floats.DivTo(make([]float64, len(found)), found, t.Modes)
			return max(slices.Max(ratios)-1, 1-slices.Min(ratios))
		}
	}
	return math.NaN()
}

// errorOf returns the relative L2 error of the worst of some fields, or with none named that of all together.
func errorOf(s gopinn.StageResult, fields []string) float64 {
	if s.Score == nil {
		return math.NaN()
	}
	return worstOf(s.ByField, fields, s.RelL2)
}

// trueError returns what a verdict estimates: the worst field's error, over how much that field varies.
func trueError(s gopinn.StageResult, fields []string) float64 {
	if s.Score == nil {
		return math.NaN()
	}
	return worstOf(s.NRMSEByField, fields, s.NRMSE)
}

// worstOf returns the largest error of some fields, or overall if none is named.
func worstOf(errors map[string]float64, fields []string, overall float64) (worst float64) {
	if fields == nil {
		return overall
	}
	for _, field := range fields {
		e, scored := errors[field]
		if !scored {
			return math.NaN()
		}
		worst = max(worst, e)
	}
	return worst
}

// predictReference returns a stage's solution at its reference's points, and the reference by field. It returns nil if it cannot.
func predictReference(r *run, s *experiments.Stage, bands bool) (*gopinn.Prediction, map[string][]float64) {
	solution, err := gopinn.Open(r.result.Dir)
	if err != nil || s.Reference == nil {
		return nil, nil
	}
	points, fields, values := s.Reference.Sample(s.Problem.Domain, 0)
	query := gopinn.Query{Stage: s.Name, Points: map[string][]float64{}, Bands: bands}
	for i, column := range s.Problem.Domain.Positions(points).X {
		query.Points[s.Problem.Domain.Axes[i].Name] = column
	}
	p, err := solution.Predict(query)
	if err != nil {
		return nil, nil
	}
	reference := map[string][]float64{}
	for i, want := range values {
		reference[s.Problem.Fields[fields[i]].Name] = want
	}
	return p, reference
}

// errorAboveLevel returns the measure worstField, over the fields that the stage's reference gives.
func (t target) errorAboveLevel(r *run, s *experiments.Stage) float64 {
	p, reference := predictReference(r, s, false)
	if p == nil {
		return math.NaN()
	}
	errors, worst := map[string]float64{}, 0.0
	for name, want := range reference {
		errors[name] = floats.Distance(p.Column(name), want, 2) / floats.Distance(want, slices.Repeat([]float64{t.Level}, len(want)), 2)
		worst = max(worst, errors[name])
	}
	return worstOf(errors, t.Fields, worst)
}

// offInBands returns the measure bandsOff.
func (t target) offInBands(r *run, s *experiments.Stage) float64 {
	solution, err := gopinn.Open(r.result.Dir)
	if err != nil || s.Reference == nil {
		return math.NaN()
	}
	query, point := gopinn.Query{Stage: s.Name, Points: map[string][]float64{}, Bands: true}, expr.PointsOf(len(t.At), t.At)
	for i, column := range point.X {
		query.Points[s.Problem.Domain.Axes[i].Name] = column
	}
	p, err := solution.Predict(query)
	fields, reference, _ := s.Reference.At(point)
	for i, field := range fields {
		if name := s.Problem.Fields[field].Name; err == nil && name == t.Fields[0] {
			return math.Abs(p.Column(name)[0]-reference[i][0]) / p.Column(name + "_se")[0]
		}
	}
	return math.NaN()
}

func factor(a, b float64) float64 { return max(a/b, b/a) }

// met says whether readings, one for each seed, meet the target.
func (t target) met(readings []reading) bool {
	if t.FailsWith != nil {
		return !slices.ContainsFunc(readings, func(r reading) bool {
			return r.status != 2 && r.status != 3 || !t.FailsWith.MatchString(r.message)
		})
	}
	within := 0
	for _, r := range readings {
		excused := r.status == 3 && t.MayFail
		if r.status != 0 && !excused {
			return false
		}
		if excused || r.value <= t.AtMost {
			within++
		}
	}
	if t.Share == 0 {
		return 2*within > len(readings)
	}
	share := float64(within) / float64(len(readings))
	return share >= t.Share && share <= cmp.Or(t.MostShare, 1)
}

// audit is how well some runs knew their own errors.
type audit struct {
	scored, near int      // Verdicts beside a reference, and those whose estimate is within a factor of three.
	faults       []string // The verdicts that were wrong.
}

// noisy says that the noise in some data could account for a stage's error. Its estimate leaves that out.
func noisy(s gopinn.StageResult) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Noise)), func(noise float64) bool { return 100*noise > s.L1 })
}

// beyondNoise says that some field is wrong, and further off than three of its standard errors, in the mean square.
func beyondNoise(r *run, s *experiments.Stage, errors map[string]float64) bool {
	p, reference := predictReference(r, s, true)
	for name, want := range reference {
		if (r.fields == nil || slices.Contains(r.fields, name)) && !(errors[name] <= wrong) &&
			!(floats.Distance(p.Column(name), want, 2) <= 3*floats.Norm(p.Column(name+"_se"), 2)) {
			return true
		}
	}
	return p == nil
}

func auditOf(runs []*run) (a audit) {
	for _, r := range runs {
		if !r.finished() {
			continue
		}
		for i, s := range r.result.Stages {
			if s.Verdict == nil || s.Score == nil {
				continue
			}
			e, stage := trueError(s, r.fields), &r.experiment.Stages[i]
			if !noisy(s) {
				if a.scored++; factor(s.EstimatedError, e) <= 3 {
					a.near++
				}
			}
			wrongPass := s.Converged && !(e <= wrong) && (!noisy(s) || beyondNoise(r, stage, s.NRMSEByField))
			if stage.Accept == defaultAccept && (wrongPass || !s.Converged && e < right) {
				a.faults = append(a.faults, fmt.Sprintf("%s, stage %s, has an error of %.1e, and its verdict is: %s",
					r.name, s.Name, e, cmp.Or(s.Fault, "passed")))
			}
		}
	}
	return a
}
