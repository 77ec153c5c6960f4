package pipe

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/memory"
)

type solveRequest struct {
	Name      string // A shipped name or a path, or else what to call the Text.
	Text      string
	Sets      []string
	Out       string
	Backend   string
	Redo      bool
	Fresh     bool
	TimeLimit float64 `json:"time_limit"` // In seconds.
}

type progress struct {
	Stage string   `json:"stage"`
	Step  int      `json:"step"`
	Loss  string   `json:"loss"`
	Share *float64 `json:"share"` // Of the time, in a stage that marches.
}

func (s *server) solve(ctx context.Context, q solveRequest) (r reply, err error) {
	const pace = 100 * time.Millisecond
	memory.UseHugePages()
	e, err := q.load()
	if err != nil {
		return r, err
	}
	o := gopinn.Options{Out: q.Out, Backend: q.Backend, Redo: q.Redo, Fresh: q.Fresh, TimeLimit: time.Duration(q.TimeLimit * float64(time.Second))}
	if o.Out == "" {
		o.Out = ownDirectory(e)
	}
	var shown time.Time
	o.Progress = func(p gopinn.Progress) {
		if time.Since(shown) < pace {
			return
		}
		message := progress{Stage: p.Stage, Step: p.Step, Loss: fmt.Sprintf("%.1e", p.Loss)}
		for _, axis := range e.Problem.Domain.Axes {
			if axis.Name == p.Coordinate {
				message.Share = new(min(max((p.Reached-axis.Low)/(p.Until-axis.Low), 0), 1))
			}
		}
		shown, _ = time.Now(), s.send(message) // If nobody listens, the end of the input stops the run.
	}
	result, err := gopinn.Run(ctx, e, o)
	if result != nil {
		r.Dir = result.Dir
	}
	return r, err
}

func (q solveRequest) load() (*gopinn.Experiment, error) {
	if q.Text != "" {
		return gopinn.Parse(q.Name, q.Text, q.Sets...)
	}
	return gopinn.Load(q.Name, q.Sets...)
}

// ownDirectory names a run after all that its training depends on. The same call then resumes it, and any other leaves it be.
func ownDirectory(e *gopinn.Experiment) string {
	sum := sha256.New()
	for _, stage := range e.Stages {
		_, _ = fmt.Fprintf(sum, "%q %q\n", stage.Name, stage.Settings) // A map prints in the order of its keys.
	}
	return filepath.Join("runs", fmt.Sprintf("%s-%x", e.Name, sum.Sum(nil)[:5]))
}
