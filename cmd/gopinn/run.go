package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/pde"
)

func runCommand() *cobra.Command {
	var changes overrides
	options := gopinn.Options{Began: time.Now()}
	cmd := &cobra.Command{
		Use:   "run NAME|FILE",
		Short: "Solve a shipped experiment or a file, or resume it",
		Long: `Solve a shipped experiment or a file.

The same command resumes a run that was stopped, and trains nothing for one that has finished.
Appended stages simply run. A change to anything already trained is refused unless --redo or --fresh is given.`,
		Example: `  gopinn run fw-longtime
  gopinn run heat.toml --backend go --out runs/heat-go
  gopinn run fw-longtime --set constants.lambda=0.64 --seed 3 --out runs/fw-064`,
		Args: oneArgument("a file, or a name from `gopinn list`"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.CheckpointEvery <= 0 {
				return pde.Invalid("--checkpoint-every %v: give a time above 0, such as 30s", options.CheckpointEvery)
			}
			if cmd.Flags().Changed("time-limit") && options.TimeLimit <= 0 {
				return pde.Invalid("--time-limit %v: give a time above 0, such as 30s", options.TimeLimit)
			}
			memory.UseHugePages()
			e, err := gopinn.Load(args[0], changes.all()...)
			if err != nil {
				return err
			}
			screen := follow(&options)
			result, err := gopinn.Run(interruptible(cmd), e, options)
			screen.close()
			switch {
			case result == nil:
				return fmt.Errorf("cannot run %s: %w", args[0], err)
			case result.Status == gopinn.Interrupted:
				return fmt.Errorf("%w; the checkpoint is saved in %s, and the same command resumes it%s", err, result.Dir, unlessFresh(options.Fresh))
			case result.Status == gopinn.Finished:
				if _, fault := os.Stdout.WriteString(summary(result, options.Fresh)); fault != nil {
					return fault
				}
			}
			return err
		},
	}
	backendFlag(cmd, &options.Backend)
	changes.register(cmd)
	cmd.Flags().StringVar(&options.Out, "out", "", "the run directory `DIR` (default runs/NAME)")
	cmd.Flags().BoolVar(&options.Redo, "redo", false, "train again the stages that have changed")
	cmd.Flags().BoolVar(&options.Fresh, "fresh", false, "train again from the start")
	cmd.Flags().DurationVar(&options.CheckpointEvery, "checkpoint-every", 2*time.Second, "the `TIME` between checkpoints")
	cmd.Flags().DurationVar(&options.TimeLimit, "time-limit", 0, "stop training after this `TIME`, such as 30s, and judge the best model so far; running again goes on")
	cmd.MarkFlagsMutuallyExclusive("redo", "fresh")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func unlessFresh(fresh bool) string {
	if fresh {
		return " (without --fresh)"
	}
	return ""
}
