package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/gopinn/gopinn/experiments"
	"github.com/gopinn/gopinn/internal/rundir"
	"github.com/gopinn/gopinn/models"
	"github.com/gopinn/gopinn/stages"
	"github.com/gopinn/gopinn/xla"
)

// Run is what a run's report shows. The run need not have finished.
type Run struct {
	Experiment *experiments.Experiment
	Status     string // running, interrupted, failed or finished.
	Error      string // Why it failed.
	Backend    string
	Seconds    float64
	Stages     []Stage // One for each of the experiment's.
	History    *rundir.History
	Log        string

	Model            string // The kind that answered, in words.
	Patches          bool   // It is patches,
	Windows          bool   // in windows of time.
	TimeLimitReached bool

	Outputs, OutputErrors map[string]float64
	Curves                func() (Table, error) // Reads the outputs that are curves.
}

// Stage is a stage and what has come of it so far.
type Stage struct {
	*experiments.Stage
	stages.Outcome
	Begun, Finished  bool
	Seconds          float64
	NRMSE, RelL2, L1 float64 // NaN without a reference.
	Unknowns         map[string]float64
	Load             func() (*models.Model, error) // Reads its latest model.
}

// HTML returns the page. If a bug has spoilt a part of it, it returns the rest, and the error too.
func (r *Run) HTML() ([]byte, error) {
	host, err := xla.Open("go")
	if err != nil {
		return nil, err
	}
	defer host.Close()
	answer := r.answer()
	p := &page{Title: r.Experiment.Title, Verdict: r.verdict()}
	r.qualify(&p.Verdict)
	if answer.Verdict != nil {
		p.fact("Estimated relative error", scientific(answer.Verdict.EstimatedError))
	}
	p.fact("Error over variation (NRMSE)", scientific(answer.NRMSE))
	p.fact("Relative L2 error", scientific(answer.RelL2))
	p.fact("Mean absolute error", scientific(answer.L1))
	p.fact("Model", r.Model)
	p.fact("Time", duration(r.Seconds))
	p.fact("Backend", r.Backend)
	p.add("Outputs", r.outputs)
	p.add("Problem", r.problem)
	p.add("Unknowns", r.unknowns)

	var v *view
	p.add("Solution", func(s *section) (err error) {
		if !answer.Begun {
			s.Text = []string{"There is nothing to draw yet."}
			return nil
		}
		if v, err = newView(host, answer); err != nil {
			return err
		}
		if len(r.Stages) > 1 || !answer.Finished {
			s.Text = []string{r.whose(answer)}
		}
		if v.endsEarly() {
			s.Text = append(s.Text, "The windows stop short: "+v.model.Evolution().Lack()+".")
		}
		if v.empty() {
			v = nil
			return nil
		}
		return v.solution(s)
	})
	if v != nil {
		p.add("Modes", v.modes)
		p.add("Windows", v.windows)
		p.add("Data against fit", v.data)
		p.add("Error and residual", v.accuracy)
	}
	p.add("The other members of the family", func(s *section) error { return r.family(s, host) })
	p.add("Training", r.training)
	p.add("Singular values", r.singularValues)
	p.add("The experiment as run", func(s *section) error {
		s.Listing = string(r.Experiment.Files()[rundir.ExperimentFile])
		return nil
	})
	p.add("The log", func(s *section) error {
		s.Listing = r.Log
		return nil
	})
	return p.html()
}

// answer returns the last stage that has begun, or else the first.
func (r *Run) answer() *Stage {
	i := len(r.Stages) - 1
	for i > 0 && !r.Stages[i].Begun {
		i--
	}
	return &r.Stages[i]
}

func (r *Run) verdict() banner {
	answer := r.answer()
	progress := fmt.Sprintf("It has reached step %d of stage %s, and has no verdict. The same command resumes it.", answer.Steps, answer.Name)
	switch r.Status {
	case "failed":
		return banner{bad, "The run could not go on", []string{r.Error, progress}}
	case "interrupted":
		return banner{neutral, "Unfinished: the run was interrupted", []string{progress}}
	case "running":
		return banner{neutral, "Unfinished: the run is still going, or was killed", []string{progress}}
	}
	var names []string
	var last *stages.Verdict
	for _, s := range r.Stages {
		if s.Verdict != nil && !s.Verdict.Passed {
			names, last = append(names, s.Name), s.Verdict
		}
	}
	if n := len(names); n > 0 {
		head, others := "Do not trust this solution: it fails its verdict", ""
		if len(r.Stages) > 1 {
			head = "Do not trust stage " + names[n-1] + ": it fails its verdict"
		}
		if n > 1 {
			others = "Other stages that fail: " + strings.Join(names[:n-1], ", ") + "."
		}
		return banner{bad, head, []string{sentence(last.Fault), sentence(last.Advice), others}}
	}
	tone, limit := good, "and up to "+plain(answer.Accept, 3)+" passes"
	if math.IsInf(answer.Accept, 1) {
		tone, limit = neutral, "but with accept = inf any error passes"
	}
	how := "from points that it never trained on"
	if r.Windows {
		how = "from the errors of its windows, carried forward"
	} else if r.Patches {
		how = "from how it changes with the degrees of its patches"
	}
	return banner{tone, "The solution passes its verdict", []string{fmt.Sprintf(
		"Its relative error is estimated at %s %s, %s.", scientific(answer.Verdict.EstimatedError), how, limit)}}
}

// qualify adds to a verdict a time limit that was reached, remarks on a fit, and each tolerance that was not met. A pass
// is then no longer plainly good.
func (r *Run) qualify(b *banner) {
	var lines []string
	if r.TimeLimitReached {
		lines = append(lines, "The time limit was reached, and this is the best model so far. The same command goes on.")
	}
	if v := r.answer().Verdict; v != nil {
		for _, remark := range v.Remarks {
			lines = append(lines, "Note that "+remark+".")
		}
	}
	for _, s := range r.Stages {
		if s.Verdict == nil || !s.Verdict.MissedTolerance() {
			continue
		}
		where := ""
		if len(r.Stages) > 1 {
			where = " in stage " + s.Name
		}
		lines = append(lines, fmt.Sprintf("The tolerance of %s was not met%s: the estimated error is %s.",
			plain(s.Verdict.Tolerance, 3), where, scientific(s.Verdict.EstimatedError)))
	}
	if b.Lines = append(b.Lines, lines...); lines != nil && b.Tone == good {
		b.Tone = neutral
	}
}

// sentence gives a message its full stop, and its capital if it begins with a word and not a symbol.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	if word, _, _ := strings.Cut(text, " "); strings.Contains(" the its it in a an this some no ", " "+word+" ") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// whose says which stage is drawn.
func (r *Run) whose(s *Stage) string {
	text := "This is stage " + s.Name
	if changes := r.changes(s); changes != "" {
		text += ", with " + changes
	}
	if !s.Finished {
		text += fmt.Sprintf(", as it was saved at step %d", s.Steps)
	}
	return text + "."
}

// changes lists what a stage changes in the problem at the top of the file.
func (r *Run) changes(s *Stage) string {
	var changes []string
	for _, c := range r.Experiment.Statement.Constants {
		if text := s.Settings["constants."+c.Name]; text != "" && text != strings.Join(strings.Fields(c.Text), "") {
			changes = append(changes, c.Name+" = "+text)
		}
	}
	for i, a := range s.Problem.Domain.Axes {
		a.Low, a.High = a.Tails.Position(a.Low), a.Tails.Position(a.High)
		if whole := r.Experiment.Problem.Domain.Axes[i]; a.Low != whole.Tails.Position(whole.Low) || a.High != whole.Tails.Position(whole.High) {
			changes = append(changes, fmt.Sprintf("%s in [%s, %s]", a.Name, plain(a.Low, 6), plain(a.High, 6)))
		}
	}
	return strings.Join(changes, ", ")
}

// family draws the first field of each finished stage, beside the answer, that no other starts from.
func (r *Run) family(s *section, host *xla.Backend) error {
	for i := range r.Stages {
		stage := &r.Stages[i]
		if !stage.Final || !stage.Finished || stage == r.answer() {
			continue
		}
		if len(s.Figures) == mostPanels {
			s.Text = []string{fmt.Sprintf("The first %d are drawn. For the rest, use gopinn predict --stage.", mostPanels)}
			break
		}
		v, err := newView(host, stage)
		if err != nil {
			return err
		}
		if v.empty() {
			continue
		}
		field := v.field(0)
		profile := v.profiles(field.axes)[0]
		s.show(stage.Name+": "+profile.title(field), r.whose(stage), v.chart(field, profile))
		if v.err != nil {
			return v.err
		}
	}
	return nil
}
