package gopinn

import "github.com/gopinn/gopinn/internal/run"

// ReadResult reads the result.json of the run in dir, and nothing else of it.
func ReadResult(dir string) (*Result, error) { return run.ReadResult(dir) }

// Result is a run's result.json. A number that is not known is NaN here, and null there.
//
//	Dir           string
//	Format        int
//	Name, Title   string
//	Status        Status
//	Error         string             // Why it Failed.
//	Model         string             // The kind that answered, such as "mlp" or "patches".
//	Backend       string
//	Seconds       float64            // Wall time, summed over resumes.
//	Verdict                          // The last stage's, but any other's failure or MissedTolerance counts.
//	*Score                           // The last stage's; nil without a reference.
//	Unknowns      map[string]float64
//	Spectrum                         // The last stage's.
//	ModelChecksum string             // As model.safetensors gives it in its metadata.
//	Stages        []StageResult
//
//	TimeLimitReached bool // It is Finished only for now, with the best model so far. Running it again goes on.
//
// Its method Err returns a *[Failure] for a finished run that fails its verdict, and otherwise nil.
// Numbers returns the outputs and the modes by name, as sweep.csv has them, and their errors.
type Result = run.Result

// Spectrum lists the modes of a problem that asks for them.
//
//	Modes      map[string][]float64 // By the eigenvalue's name: ascending, with repeats.
//	ModeErrors map[string][]float64 // Absolute.
type Spectrum = run.Spectrum

// Status says how far a run or a stage has got.
type Status = run.Status

// The statuses. A run that was killed stays Running until it is run again.
const (
	Pending     = run.Pending // A stage that has not begun.
	Running     = run.Running
	Interrupted = run.Interrupted
	Failed      = run.Failed   // It could not go on. A run that fails its verdict is Finished.
	Finished    = run.Finished // Converged says whether it can be trusted.
)

// Verdict is a solution's own account of how far it can be trusted.
//
//	Converged      bool
//	EstimatedError float64
//	Tolerance      float64            // The estimated error that was asked for, or 0.
//	ToleranceMet   *bool              // Nil if none was asked for. A solution that misses it may still pass.
//	Sensitivity    float64
//	StandardErrors map[string]float64 // By unknown, and +Inf for those that are Undetermined by the data.
//	Undetermined   []string
//	Covariance     map[string]map[string]float64 // Of the unknowns of a fit, by name and name.
//	Noise          map[string]float64 // Each measured column's standard deviation, as "set.column".
//	Remarks        []string           // What a reader of those should know.
//	Outputs        map[string]float64 // Those that are numbers, by name,
//	OutputErrors   map[string]float64 // and their absolute errors. [Solution] has the curves.
//	Fault, Advice  string
//
// Its method MissedTolerance says that a tolerance was asked for, and not met.
type Verdict = run.Verdict

// Score is a model's distance from a reference, over all the fields that the reference gives.
//
//	RelL2        float64            // ‖model − reference‖ / ‖reference‖.
//	L1           float64            // The mean of |model − reference|.
//	ByField      map[string]float64 // RelL2, for each field alone.
//	NRMSE        float64            // The largest of NRMSEByField. No field's offset or unit changes it.
//	NRMSEByField map[string]float64 // The root mean square error, over the reference's standard deviation.
//	NotReached   int                // Points past the solution's end. Each is wrong by the reference's root mean square.
//	RelL2Reached float64            // RelL2 without them, if there are any.
type Score = run.Score

// StageResult describes one stage.
//
//	Name                  string
//	Kind                  stages.Kind
//	Status                Status
//	Steps                 int
//	Seconds, Loss         float64
//	Stopped               string // Why it stopped.
//	Model                 string // Its kind.
//	Parameters, Trainable int
//	Patches               int    // How many, in a model of that kind,
//	Degrees               []int  // and the least and the greatest of their degrees.
//	Evolution             *Evolution // Nil unless the patches are in windows. Patches is then the most in one.
//	*Verdict                     // Nil unless the stage has finished and no other starts from it.
//	*Score                       // On the stage's own domain; nil without a reference.
//	Unknowns              map[string]float64
//	Spectrum
//	Singular              []SingularValues
//	File                  string // Holds what the stage trained, relative to the run directory,
//	Bytes                 int    // in this many bytes.
//	SharedFile            string // Holds the rest of its model.
//	SettingsChecksum      string // Of all in the experiment that its training depends on.
//
// Its MissedTolerance is safe to call without a Verdict. Its Describe gives the kind of model in words, with the number
// and degrees of any patches.
type StageResult = run.StageResult

// Evolution describes a stage's windows of time.
//
//	Coordinate string
//	Windows    int
//	Reached    float64 // Where the solution ends,
//	Until      float64 // and where the domain does.
//	File       string  // Holds the windows of a finished stage.
type Evolution = run.Evolution

// SingularValues are those of one hidden matrix, the Layer, Before and After a finetune stage.
type SingularValues = run.SingularValues
