package rundir

// These types are what a checkpoint of format 2 holds. Gob matches fields by name, so a field may be added, with its
// zero standing for what older checkpoints meant. To rename one or change its meaning takes a new format.

type checkpoint2 struct {
	Stages  []stage2
	Seconds float64
	Backend string
}

type stage2 struct {
	Name             string
	Settings         map[string]string
	Source           string
	Imported, Stored files2
	State            state2
	Accept           float64
	Outputs          map[string]string
	Rows             int
	Loss, Seconds    float64
}

type files2 struct {
	Trained, Fixed string
	Bytes          int
	Windows        string
	WindowsBytes   int64
}

type state2 struct {
	Model          *model2
	Sizes          []size2
	Step, Reported int
	Network        *network2
	Patches        *patches2
	Windows        *march2
	Outcome        *outcome2
}

// model2 is a model as model.safetensors holds it.
type model2 struct {
	Header  string
	Tensors []tensor2
	Windows extent2
}

type extent2 struct {
	File    string
	Windows int
	Bytes   int64
	SHA256  string
}

type tensor2 struct {
	Name  string
	Shape []int
	Data  []float64
}

type size2 struct {
	Field                    string
	Shift, Scale, Correction float64
}

type network2 struct {
	Source        *model2
	Lesson        points2
	Round         round2
	Optim         optim2
	Damping, Work float64
	Memory        memory2
}

type patches2 struct {
	Last     step2
	Reviewed int
	Memory   patchMemory2
}

type step2 struct {
	Length, Damping, Left float64
	Exact                 bool
	Terms                 map[string]float64
	Work                  float64
}

type attempt2 struct{ Load, Damping, Wanted float64 }

type patchMemory2 struct {
	Next                                attempt2
	Steps, Stalls                       int
	Rounds, Reweighs, Unsettled, Stride int
	Shooting                            bool
	Length, AnchorLoad, Work, FirstWork float64
	Contradicted                        bool
	Least                               float64
	Anchor, Latest                      candidate2
	Why                                 string
}

type round2 struct {
	Number, Began int
	Points        []points2
	Weights       [][]float64
	Teacher       points2
}

type points2 struct {
	X, Normal, Measured [][]float64
	Weight              []float64
	Group               int
}

type optim2 struct {
	Theta, Residuals, Gradient, Mean, Square []float64
	Loss, Damping                            float64
	Step                                     int
	Stop                                     string
	History                                  []pair2
}

type pair2 struct{ S, Y []float64 }

type memory2 struct {
	Phase                                       string
	Optimizer, Reviewed, Since                  int
	Readings                                    []reading2
	Estimate, EstimatedAt, EstimateWork         float64
	Resizes, DataWeightCuts, EquationWeightCuts int
	MostParameters, Attempt, IdleWidenings      int
	TriedSwish                                  bool
	Best, Anchor                                candidate2
	Reach, Stride, AnchorReach                  float64
	Why                                         string
	Abandoned                                   bool
}

type reading2 struct {
	Step    int
	HeldOut float64
}

type candidate2 struct {
	Model *model2
	Sizes []size2
	Score float64
}

type outcome2 struct {
	Steps, Parameters, Trainable int
	Loss                         float64
	Stopped                      string
	Abandoned                    bool
	Singular                     []singular2
	Measured                     *measured2
	Verdict                      *verdict2
}

type singular2 struct {
	Layer         string
	Before, After []float64
}

type verdict2 struct {
	Passed                                 bool
	EstimatedError, Tolerance, Sensitivity float64
	StandardErrors, Noise                  map[string]float64
	Covariance                             map[string]map[string]float64
	Remarks                                []string
	Outputs                                []output2
	Fault, Advice                          string
}

type output2 struct {
	Name             string
	Curve            bool
	Values, Errors   []float64
	Relative, Size   float64
	Where            string
	Stuck, Unbounded bool
}
