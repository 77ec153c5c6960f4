package run

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/stages"
)

// Status says how far a run or a stage has got.
type Status string

// The statuses. A run that was killed stays Running until it is run again.
const (
	Pending     Status = "pending" // A stage that has not begun.
	Running     Status = "running"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"   // It could not go on. A run that fails its verdict is Finished.
	Finished    Status = "finished" // Converged says whether it can be trusted.
)

// Result is a run's result.json. A number that is not known is NaN here, and null there.
type Result struct {
	Dir    string `json:"-"`
	Format int    `json:"format"`
	Name   string `json:"name"`
	Title  string `json:"title,omitempty"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"` // Why it Failed.
	// TimeLimitReached says that it is Finished only for now, with the best model so far. Running it again goes on.
	TimeLimitReached bool `json:"time_limit_reached,omitzero"`

	Model   string  `json:"model,omitempty"` // The kind that answered, such as "mlp" or "patches".
	Backend string  `json:"backend"`
	Seconds float64 `json:"seconds"` // Wall time, summed over resumes.

	// Verdict is the last stage's, but is Converged, and has ToleranceMet, only if every stage with a verdict does.
	Verdict
	*Score                      // The last stage's; nil without a reference.
	Unknowns map[string]float64 `json:"unknowns"`
	Spectrum                    // The last stage's.

	ModelChecksum string        `json:"model_sha256,omitempty"` // As model.safetensors gives it in its metadata.
	Stages        []StageResult `json:"stages"`
}

// Verdict is a solution's own account of how far it can be trusted.
type Verdict struct {
	Converged      bool    `json:"converged"`
	EstimatedError float64 `json:"estimated_error"`
	// Tolerance is the estimated error that was asked for, or 0. A solution that misses it may still pass.
	Tolerance    float64 `json:"tolerance,omitzero"`
	ToleranceMet *bool   `json:"tolerance_met,omitempty"` // Nil if none was asked for.
	Sensitivity  float64 `json:"sensitivity"`
	// StandardErrors are by unknown, and +Inf for those that are Undetermined by the data.
	StandardErrors map[string]float64 `json:"standard_errors"`
	Undetermined   []string           `json:"undetermined,omitempty"`
	// Outputs are those that are numbers, and OutputErrors their absolute errors. Curves are in outputs.csv.
	Outputs      map[string]float64 `json:"outputs"`
	OutputErrors map[string]float64 `json:"output_errors"`
	// Covariance is by name and name, and Noise each measured column's standard deviation, as "set.column".
	Covariance map[string]map[string]float64 `json:"covariance,omitempty"`
	Noise      map[string]float64            `json:"noise,omitempty"`
	Remarks    []string                      `json:"remarks,omitempty"` // What a reader of those should know.
	Fault      string                        `json:"fault,omitempty"`
	Advice     string                        `json:"advice,omitempty"`
}

// StageResult describes one stage.
type StageResult struct {
	Name    string      `json:"name"`
	Kind    stages.Kind `json:"kind"`
	Status  Status      `json:"status"`
	Steps   int         `json:"steps"`
	Seconds float64     `json:"seconds"`
	Loss    float64     `json:"loss"`
	Stopped string      `json:"stopped,omitempty"` // Why it stopped.

	Model      string `json:"model,omitempty"` // Its kind.
	Parameters int    `json:"parameters"`
	Trainable  int    `json:"trainable"`
	Patches    int    `json:"patches,omitzero"`  // How many, in a model of that kind,
	Degrees    []int  `json:"degrees,omitempty"` // and the least and the greatest of their degrees.

	Evolution *Evolution `json:"evolution,omitempty"` // Nil unless the patches are in windows. Patches is then the most in one.

	*Verdict                    // Nil unless the stage has finished and no other starts from it.
	*Score                      // On the stage's own domain; nil without a reference.
	Unknowns map[string]float64 `json:"unknowns,omitempty"`
	Singular []SingularValues   `json:"singular_values,omitempty"`
	Spectrum

	// File holds what the stage trained, in Bytes bytes, and SharedFile the rest. They are relative to the run directory.
	File       string `json:"file,omitempty"`
	Bytes      int    `json:"bytes,omitzero"`
	SharedFile string `json:"shared_file,omitempty"`

	SettingsChecksum string `json:"settings_sha256"` // Of all in the experiment that its training depends on.
}

// Evolution describes a stage's windows of time.
type Evolution struct {
	Coordinate string  `json:"coordinate"`
	Windows    int     `json:"windows"`
	Reached    float64 `json:"reached"`        // Where the solution ends,
	Until      float64 `json:"until"`          // and where the domain does.
	File       string  `json:"file,omitempty"` // Holds the windows of a finished stage.
}

// Describe returns the kind of the stage's model or, for patches, their number and degrees, and any windows.
func (s StageResult) Describe() string {
	if len(s.Degrees) != 2 {
		return s.Model
	}
	count, degrees := strconv.Itoa(s.Patches), fmt.Sprintf("degrees %d to %d", s.Degrees[0], s.Degrees[1])
	if s.Patches == 1 {
		count = "one"
	}
	if s.Degrees[0] == s.Degrees[1] {
		degrees = fmt.Sprintf("degree %d", s.Degrees[1])
	}
	e := s.Evolution
	if e == nil {
		return fmt.Sprintf("patches: %s, of %s", count, degrees)
	}
	text := fmt.Sprintf("patches in %d windows", e.Windows)
	if e.Windows == 1 {
		text = "patches in one window"
	}
	if e.Reached < e.Until {
		text += fmt.Sprintf(" up to %s = %.10g", e.Coordinate, e.Reached)
	}
	switch {
	case s.Degrees[1] == 0: // It has no other coordinate.
		return text
	case s.Patches > 1:
		count = "at most " + count
	}
	return fmt.Sprintf("%s: %s in each, of %s", text, count, degrees)
}

// SingularValues are those of one hidden matrix, before and after a finetune stage.
type SingularValues struct {
	Layer  string    `json:"layer"`
	Before []float64 `json:"before"`
	After  []float64 `json:"after"`
}

// verdictOf takes the tolerance from the experiment, since a checkpoint of the first release has none.
func verdictOf(v stages.Verdict, tolerance float64) *Verdict {
	out := &Verdict{Converged: v.Passed, EstimatedError: v.EstimatedError, Sensitivity: v.Sensitivity,
		StandardErrors: v.StandardErrors, Covariance: v.Covariance, Noise: v.Noise, Remarks: v.Remarks, Fault: v.Fault, Advice: v.Advice}
	out.Outputs, out.OutputErrors = numbersOf(v.Outputs)
	if v.Tolerance = tolerance; tolerance > 0 {
		out.Tolerance, out.ToleranceMet = tolerance, new(!v.MissedTolerance())
	}
	for _, name := range slices.Sorted(maps.Keys(v.StandardErrors)) {
		if math.IsInf(v.StandardErrors[name], 1) {
			out.Undetermined = append(out.Undetermined, name)
		}
	}
	return out
}

// MissedTolerance says that a tolerance was asked for, and not met.
func (v *Verdict) MissedTolerance() bool {
	return v != nil && v.ToleranceMet != nil && !*v.ToleranceMet
}

// Err returns a *Failure for a finished run that fails its verdict, and otherwise nil.
func (r *Result) Err() error {
	if r.Status != Finished || r.Converged {
		return nil
	}
	var lines []string
	for _, s := range r.Stages {
		if s.Verdict == nil || s.Converged {
			continue
		}
		subject := "the solution"
		if len(r.Stages) > 1 {
			subject = "stage " + s.Name
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s fails its verdict: %s\n%s", subject, s.Fault, s.Advice)))
	}
	return &Failure{strings.Join(lines, "\n")}
}

// ReadResult reads the result.json of the run in dir, and nothing else of it.
func ReadResult(dir string) (*Result, error) {
	if err := rundir.Check(dir); err != nil {
		return nil, err
	}
	numbers := json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *float64) error {
		token, err := d.ReadToken()
		if *v = math.NaN(); err != nil || token.Kind() == 'n' {
			return err
		}
		_, err = fmt.Sscan(token.String(), v)
		return err
	})
	r := &Result{Dir: dir}
	path := filepath.Join(dir, rundir.ResultFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, r, json.WithUnmarshalers(numbers))
	}
	if err := rundir.CheckFormat(path, r.Format); err != nil {
		return nil, err
	}
	if err == nil && len(r.Stages) == 0 {
		err = errors.New("it lists no stages")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, which running the experiment again restores: %w", path, err)
	}
	r.restoreInfinities()
	r.markUnknown()
	for _, s := range r.Stages {
		s.restoreInfinities()
		s.markUnknown()
	}
	return r, nil
}

func (v *Verdict) restoreInfinities() {
	if v != nil && v.StandardErrors != nil {
		for _, name := range v.Undetermined {
			v.StandardErrors[name] = math.Inf(1)
		}
	}
}

// markUnknown keeps the NRMSE of a result that has none, as those of the first release, from reading as zero.
func (s *Score) markUnknown() {
	if s != nil && len(s.NRMSEByField) == 0 {
		s.NRMSE = math.NaN()
	}
}
