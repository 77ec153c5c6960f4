package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde"
)

func sweepCommand() *cobra.Command {
	var changes overrides
	var options gopinn.SweepOptions
	var useSlurm bool
	cmd := &cobra.Command{
		Use:   "sweep NAME|FILE --over KEY=A,B... [--slurm [-- SBATCH-OPTIONS]]",
		Short: "Run an experiment for every combination of some values",
		Long: `Run an experiment for every combination of some values, and write sweep.csv and report.html.

Every member is checked before any runs, and one that fails does not stop the others. The same command resumes the
sweep, and may add values. With --slurm it submits the members that are neither finished nor queued, and returns.
The exit status is 3 if a member's is not 0.`,
		Example: `  gopinn sweep fw-longtime --over constants.lambda=0.64,0.81 --over seed=0,1,2
  gopinn sweep heat --over "model.hidden=[8,8],[16,16]" --jobs 2 --out runs/widths
  gopinn sweep heat --over seed=0,1,2 --slurm -- --partition=short --time=30`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 && useSlurm {
				args = args[:dash]
			} else if dash > 0 && dash < len(args) {
				return fmt.Errorf("what follows -- is for sbatch, and needs --slurm")
			}
			return oneArgument("a file, or a name from `gopinn list`")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("jobs") && options.Jobs < 1 {
				return pde.Invalid("--jobs %d: give 1 or more", options.Jobs)
			}
			if options.Sets = changes.all(); useSlurm {
				program, err := os.Executable()
				if err != nil {
					return err
				}
				options.Slurm = &gopinn.Slurm{Options: args[1:], Program: program}
			}
			return sweep(cmd, args[0], options)
		},
	}
	cmd.Flags().StringArrayVar(&options.Over, "over", nil, "a key and its values, as `KEY=A,B`; may be repeated. A comma in brackets or quotes is part of a value")
	cmd.Flags().IntVar(&options.Jobs, "jobs", 0, "run `N` members at once (default 1, or on Slurm any number)")
	cmd.Flags().BoolVar(&useSlurm, "slurm", false, "submit a job array; what follows -- goes to sbatch")
	cmd.Flags().StringVar(&options.Out, "out", "", "the sweep's directory `DIR` (default runs/NAME-sweep)")
	cmd.Flags().BoolVar(&options.Redo, "redo", false, "train again the stages that have changed")
	cmd.Flags().BoolVar(&options.Fresh, "fresh", false, "train every member again from the start")
	backendFlag(cmd, &options.Backend)
	changes.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("redo", "fresh")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func sweep(cmd *cobra.Command, source string, options gopinn.SweepOptions) error {
	screen := newScreen()
	options.Note = func(text string) {
		screen.unseen = false // A member that has ended has no live line.
		screen.note(text)
	}
	screen.shown = time.Now()
	options.Progress = func(folder string, p gopinn.Progress) {
		p.Stage = folder + " " + p.Stage
		screen.latest.Stage = p.Stage // All members share one line, so that several at once do not flood the screen.
		screen.progress(p)
	}
	result, err := gopinn.Sweep(interruptible(cmd), source, options)
	screen.close()
	switch {
	case result == nil:
		return err
	case gopinn.ExitStatus(err) > 128:
		return fmt.Errorf("%w; the checkpoints are saved in %s, and the same command resumes the sweep%s",
			err, result.Dir, unlessFresh(options.Fresh))
	}
	if _, fault := os.Stdout.WriteString(sweepSummary(result)); fault != nil {
		return fault
	}
	return err
}

// sweepSummary has a line for each member, and says where the files are.
func sweepSummary(s *gopinn.SweepResult) string {
	unknowns, outputs := s.Unknowns(), s.Outputs()
	table := [][]string{slices.Concat(s.Keys, []string{"outcome", "estimated error", "NRMSE", "rel L2"}, unknowns, outputs, []string{"seconds"})}
	for _, m := range s.Members {
		cells := slices.Repeat([]string{"-"}, len(unknowns)+len(outputs)+5)
		cells[0] = string(m.Status())
		if r := m.Result; m.Status() == gopinn.Finished {
			cells[0], cells[1] = map[bool]string{true: "passed", false: "FAILED"}[r.Converged], fmt.Sprintf("%.1e", r.EstimatedError)
			if r.Converged && r.MissedTolerance() {
				cells[0] += ", tolerance not met"
			}
			if r.Score != nil {
				cells[2], cells[3] = fmt.Sprintf("%.1e", r.NRMSE), fmt.Sprintf("%.1e", r.RelL2)
			}
			for i, name := range unknowns {
				cells[4+i] = unknown(r, name)
			}
			for i, name := range outputs {
				cells[4+len(unknowns)+i] = output(r, name)
			}
			cells[len(cells)-1] = fmt.Sprintf("%.1f", r.Seconds)
		} else if m.Ended {
			cells[0] = "COULD NOT RUN"
		}
		table = append(table, slices.Concat(m.Values, cells))
	}
	facts := [][]string{{"table", filepath.Join(s.Dir, "sweep.csv")}, {"pictures", filepath.Join(s.Dir, "report.html")}}
	if s.Job != "" {
		facts = append(facts, []string{"submitted", fmt.Sprintf("%d of %d members, as job %s", len(s.Submitted), len(s.Members), s.Job)})
	}
	if n := s.Unfinished(); n > 0 {
		facts = append(facts, []string{"unfinished", fmt.Sprintf("%d; the same command shows how far they are, and submits any that have left the queue", n)})
	}
	return "\n" + columns(table) + "\n" + columns(facts)
}

// sweepTaskCommand is what the script of a sweep's job array runs.
func sweepTaskCommand() *cobra.Command {
	options := gopinn.Options{Began: time.Now()}
	cmd := &cobra.Command{
		Use:    "sweep-task DIR INDEX",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			index, err := strconv.Atoi(args[1])
			if err != nil {
				return pde.Invalid("%q is not the index of a task in a job array", args[1])
			}
			defer follow(&options).close()
			return gopinn.SweepTask(interruptible(cmd), args[0], index, options)
		},
	}
	backendFlag(cmd, &options.Backend)
	return cmd
}
