package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde"
)

type options struct {
	root, out, data, backend string
	jobs, seeds              int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if err := command().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		os.Exit(gopinn.ExitStatus(err))
	}
}

func command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "verify [GROUP|NAME...]",
		Short: "Run experiments, and check each against its target in bench/verify/targets.toml",
		Long: `Run experiments, and check each against its target in bench/verify/targets.toml.

The groups main, da, svd and examples run unless something is named, and that file has the others. Where a target gives
a time, that is for two free cores, and is checked only with --jobs 1.`,
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, words []string) error {
			groups, err := readGroups(o.root)
			if err == nil {
				groups, err = choose(groups, words)
			}
			if err != nil {
				return err
			}
			return verify(cmd.Context(), groups, o, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&o.jobs, "jobs", 1, "runs at a time")
	flags.IntVar(&o.seeds, "seeds", 0, "use seeds 0 to `N`-1, in place of each target's own")
	flags.StringVar(&o.data, "data", "", "the `DIR` that holds NAME.csv for each published problem")
	flags = cmd.PersistentFlags()
	flags.StringVar(&o.backend, "backend", "", "run everything on auto, cpu, gpu or go")
	flags.StringVar(&o.out, "out", "", "keep the runs in `DIR`, and reuse those that it holds, even if the solver has changed")
	flags.StringVar(&o.root, "root", ".", "the repository's `DIR`")
	cmd.AddCommand(randomCommand(&o))
	cmd.CompletionOptions.DisableDefaultCmd = true
	return cmd
}

// verify runs the groups, writes the table and its summary, and returns an error on a miss.
func verify(ctx context.Context, groups []group, o options, w io.Writer) (err error) {
	if o.jobs < 1 || o.seeds < 0 {
		return pde.Invalid("--jobs and --seeds take a number above 0")
	}
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
	groups = slices.DeleteFunc(groups, func(g group) bool {
		skip := g.NeedsData && o.data == ""
		if skip {
			say("Skipping %s: give --data DIR, the folder of its reference solutions.\n", g.Name)
		}
		return skip
	})
	for _, g := range groups {
		for _, t := range slices.CompactFunc(slices.Clone(g.Targets), func(a, b target) bool { return a.Name == b.Name }) {
			if _, found := t.dataSets(o.data); !found {
				say("Skipping %s: give --data DIR, a folder that holds %s.\n", t.Name, strings.Join(slices.Sorted(maps.Values(t.Data)), " and "))
			}
		}
	}
	rows, runs, err := plan(groups, o)
	if err != nil || rows == nil {
		return err
	}
	if o.out == "" {
		if o.out, err = os.MkdirTemp("", "gopinn-verify-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(o.out)) }()
	}
	start(ctx, runs, o)
	defer wait(runs)

	say("%s", header)
	misses := map[string]int{} // By group.
	for _, r := range rows {
		if wait(r.runs); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		line, met := r.line()
		say("%s", line)
		if !met {
			misses[r.group]++
		}
	}
	say("")
	for _, g := range groups {
		count, its := partOf(g, rows)
		say("- %s: %d of %d targets are met; %v.", g.Title, count-misses[g.Title], count, auditOf(its))
	}
	all := auditOf(runs)
	say("- In all: %v.", all)
	for _, fault := range all.faults {
		say("- WRONG VERDICT: %s", fault)
	}
	for _, r := range runs {
		if !r.finished() {
			say("- DID NOT FINISH: %s: %v", r.name, r.err)
		}
	}
	if len(misses) > 0 {
		return errors.New("a target was missed")
	}
	return nil
}

// partOf returns how many rows a group has, and their distinct runs.
func partOf(g group, rows []row) (count int, runs []*run) {
	for _, r := range rows {
		if r.group != g.Title {
			continue
		}
		count++
		for _, run := range r.runs {
			if !slices.Contains(runs, run) {
				runs = append(runs, run)
			}
		}
	}
	return count, runs
}
