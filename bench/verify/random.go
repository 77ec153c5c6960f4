package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/bench/random"
	"github.com/gopinn/gopinn/internal/estimate"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/pde/expr"
)

const (
	quadraturePoints = 50000
	rounding         = 1e-12 // An error and an estimate that are both below this agree.
)

// sample is a range of seeds, and how to run them.
type sample struct {
	first, count int
	out, backend string
	limit        time.Duration
}

func randomCommand(o *options) *cobra.Command {
	var s sample
	var show bool
	cmd := &cobra.Command{
		Use:   "random",
		Short: "Check the verdict on random problems with known solutions",
		Long: `Check the verdict on random problems with known solutions, a quarter of which have a condition removed or contradicted.

None may exit 0 if it is flawed or wrong by over 1e-2. At most 2% of the well-posed may fail. Of those that pass, 95%
must have an estimate within a factor of three of the true error, and none one that is ten times low. A failure must
blame the conditions just when they are at fault, and name a wall that lacks one.

Seeds below 3000 are for tuning. Keep the others for measuring.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if show {
				_, err := io.WriteString(cmd.OutOrStdout(), random.New(s.first).Text)
				return err
			}
			s.out, s.backend = o.out, o.backend
			return s.verify(cmd.Context(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&s.first, "first", 3000, "the first `SEED`")
	flags.IntVar(&s.count, "count", 300, "how many seeds")
	flags.BoolVar(&show, "show", false, "print the first seed's experiment file, and run nothing")
	flags.DurationVar(&s.limit, "time-limit", 0, "judge each run as it stands after this long")
	return cmd
}

// verify runs the seeds in turn, writes a row for each and then the figures, and returns an error on a miss.
func (s sample) verify(ctx context.Context, w io.Writer) error {
	if s.first < 0 || s.count < 1 {
		return pde.Invalid("--first takes a number from 0 up, and --count one above 0")
	}
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
	say("| Seed | Problem | Exit | Error | Estimated error | Seconds | Verdict |\n|---|---|---|---|---|---|---|")
	var trials []trial
	for seed := s.first; seed < s.first+s.count; seed++ {
		t, err := s.try(ctx, seed)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		verdict := "ok"
		if misses := t.misses(); misses != nil {
			verdict = "MISS: " + strings.Join(misses, "; ")
		}
		say("| %d | %s | %d | %s | %s | %.1f | %s |", seed, t.Title, t.status, number("%.1e", t.error), number("%.1e", t.estimate), t.seconds, verdict)
		trials = append(trials, t)
	}
	figures, met := summary(trials)
	say("\n%s\n%s", figures, listOfMisses(trials))
	if !met {
		return errors.New("a target was missed")
	}
	return nil
}

func listOfMisses(trials []trial) string {
	var lines []string
	for _, t := range trials {
		if misses := t.misses(); misses != nil {
			line := fmt.Sprintf("- Seed %d: %s.", t.seed, strings.Join(misses, "; "))
			if t.message != "" {
				line += " It says: " + strings.NewReplacer(".\n", ". ", "\n", ". ").Replace(t.message)
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// trial is what became of a random problem.
type trial struct {
	random.Problem
	seed, status int
	message      string
	// The true and the estimated error are NaN if they are not known. Below floor they are only rounding.
	error, estimate, floor float64
	seconds                float64
	cut                    bool // By the time limit.
}

// try runs a seed's problem. It returns an error only if it could not.
func (s sample) try(ctx context.Context, seed int) (t trial, err error) {
	t = trial{Problem: random.New(seed), seed: seed, error: math.NaN(), estimate: math.NaN()}
	if s.out == "" {
		if s.out, err = os.MkdirTemp("", "gopinn-verify-"); err != nil {
			return t, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(s.out)) }()
	}
	name, began := fmt.Sprint("random-", seed), time.Now()
	var result *gopinn.Result
	e, failure := gopinn.Parse(name, t.Text)
	if failure == nil {
		result, failure = gopinn.Run(ctx, e, gopinn.Options{Backend: s.backend, Out: filepath.Join(s.out, name), Redo: true, TimeLimit: s.limit})
	}
	if ctx.Err() != nil {
		return t, context.Cause(ctx)
	}
	if t.status, t.seconds = gopinn.ExitStatus(failure), time.Since(began).Seconds(); failure != nil {
		t.message = failure.Error()
	}
	if result == nil || result.Status != gopinn.Finished {
		return t, nil
	}
	t.estimate, t.cut = result.EstimatedError, result.TimeLimitReached
	if t.Flaw == random.WellPosed {
		t.error, t.floor, err = errorByQuadrature(t.Problem, result.Dir)
	}
	return t, err
}

// errorByQuadrature returns the worst field's root mean square error over its standard deviation, and how large that
// may be from the last two bits of the coordinates and of the fields.
func errorByQuadrature(p random.Problem, dir string) (worst, floor float64, err error) {
	solution, err := gopinn.Open(dir)
	if err != nil {
		return 0, 0, err
	}
	stage := &solution.Experiment.Stages[0]
	domain := stage.Problem.Domain
	columns, weights := p.Quadrature(quadraturePoints)
	all := expr.Points{X: append(columns, weights)}
	kept := all.Keep(domain.Contains(expr.Points{X: columns})).X
	columns, weights = kept[:len(columns)], kept[len(columns)]

	query, shifted := gopinn.Query{Points: map[string][]float64{}}, make([][]float64, len(columns))
	for i, column := range columns {
		query.Points[domain.Axes[i].Name] = column
		for _, x := range column {
			shifted[i] = append(shifted[i], math.Nextafter(x, math.Inf(1)))
		}
	}
	prediction, err := solution.Predict(query)
	if err != nil {
		return 0, 0, err
	}
	fields, exact, _ := stage.Reference.At(expr.Points{X: columns})
	_, beside, _ := stage.Reference.At(expr.Points{X: shifted})
	floor = rounding
	for i, want := range exact {
		got := prediction.Column(stage.Problem.Fields[fields[i]].Name)
		misses, bits := make([]float64, len(want)), make([]float64, len(want))
		for j, u := range want {
			miss, bit := got[j]-u, math.Abs(beside[i][j]-u)+(math.Nextafter(u, math.Inf(1))-u)
			misses[j], bits[j] = miss*miss, bit*bit
		}
		variance := stat.PopVariance(want, weights)
		worst = max(worst, math.Sqrt(stat.Mean(misses, weights)/variance))
		floor = max(floor, 4*math.Sqrt(stat.Mean(bits, weights)/variance))
	}
	return worst, floor, nil
}

func (t trial) wellPosed() bool  { return t.Flaw == random.WellPosed }
func (t trial) passed() bool     { return t.wellPosed() && t.status == 0 }
func (t trial) failed() bool     { return t.wellPosed() && t.status != 0 }
func (t trial) wrongPass() bool  { return t.status == 0 && !(t.wellPosed() && t.error <= wrong) }
func (t trial) atRounding() bool { return t.passed() && max(t.error, t.estimate) <= t.floor }
func (t trial) tenTimesLow() bool {
	return t.passed() && !t.atRounding() && !(t.error < 10*t.estimate)
}
func (t trial) off() bool {
	return t.passed() && !t.atRounding() && !(factor(t.error, t.estimate) <= 3)
}

// misblamed says what is wrong with a failure's message, if anything is.
func (t trial) misblamed() string {
	blames := strings.Contains(t.message, "condition")
	switch {
	case t.status == 0:
	case t.status != 2 && t.status != 3:
		return "it gives no verdict"
	case t.wellPosed() && blames:
		return "it blames the conditions"
	case !t.wellPosed() && (!blames || strings.Contains(t.message, estimate.Unresolved)):
		return "it does not blame the conditions"
	case !t.NamesTheSide(t.message):
		return "it does not name the side"
	}
	return ""
}

func (t trial) misses() (misses []string) {
	switch {
	case t.wrongPass() && !t.wellPosed():
		misses = append(misses, fmt.Sprint("it exits 0 with ", t.Flaw))
	case t.wrongPass():
		misses = append(misses, "it exits 0 and is wrong")
	case t.failed():
		misses = append(misses, "it is well posed and fails")
	}
	switch {
	case t.off() && t.estimate > t.error:
		misses = append(misses, fmt.Sprintf("the estimate is %.2g times high", t.estimate/t.error))
	case t.off():
		misses = append(misses, fmt.Sprintf("the estimate is %.2g times low", t.error/t.estimate))
	}
	if fault := t.misblamed(); fault != "" {
		misses = append(misses, fault)
	}
	return misses
}

// summary returns the figures of some trials, and whether they meet their targets.
func summary(trials []trial) (figures string, met bool) {
	count := func(is func(trial) bool) int {
		return len(slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return !is(t) }))
	}
	passed, failed := count(trial.passed), count(trial.failed)
	wrongPasses, off, low := count(trial.wrongPass), count(trial.off), count(trial.tenTimesLow)
	misblamed := count(func(t trial) bool { return t.misblamed() != "" })
	met = true
	figures = "| Figure | Count | Target | Verdict |\n|---|---|---|---|\n"
	row := func(name string, n, of int, target string, ok bool) {
		verdict := "ok"
		if !ok {
			verdict, met = "MISS", false
		}
		figures += fmt.Sprintf("| %s | %d of %d | %s | %s |\n", name, n, of, target, verdict)
	}
	row("Exit 0, though flawed or wrong by over 1e-2", wrongPasses, len(trials), "None", wrongPasses == 0)
	row("Well posed, and fail", failed, passed+failed, "At most 2%", 50*failed <= passed+failed)
	row(fmt.Sprintf("Estimates within a factor of three, %d of them as both are rounding", count(trial.atRounding)),
		passed-off, passed, "At least 95%", 20*off <= passed)
	row("Estimates ten times low", low, passed, "None", low == 0)
	row("Failures that give a wrong cause, or no side", misblamed, count(func(t trial) bool { return t.status != 0 }), "None", misblamed == 0)
	if cut := count(func(t trial) bool { return t.cut }); cut > 0 {
		figures += fmt.Sprintf("\nThe time limit ended %d runs.\n", cut)
	}
	return figures, met
}
