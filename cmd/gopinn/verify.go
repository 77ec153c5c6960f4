package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
)

func verifyCommand() *cobra.Command {
	options := gopinn.Options{Began: time.Now()}
	cmd := &cobra.Command{
		Use:   "verify RUN",
		Short: "Estimate a run's error by solving its problem again, independently",
		Long: `Get a second opinion on a run that has no reference solution.

The problem is solved again in RUN/verify, on other patches, or with another seed and a network of another size.
The exit status is 3 if the two solutions differ by more than the experiment accepts.`,
		Example:           `  gopinn verify runs/heat`,
		Args:              oneArgument("a run directory"),
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			screen := follow(&options)
			opinion, err := gopinn.Verify(interruptible(cmd), args[0], options)
			screen.close()
			if opinion != nil {
				if _, fault := os.Stdout.WriteString(comparison(opinion, err == nil)); fault != nil {
					return fault
				}
			}
			return err
		},
	}
	backendFlag(cmd, &options.Backend)
	cmd.Flags().BoolVar(&options.Fresh, "fresh", false, "solve again, though a second solution is there")
	return cmd
}

// comparison sets a run beside its second opinion.
func comparison(o *gopinn.Opinion, agree bool) string {
	table := [][]string{{"", "the run", "second opinion"}}
	row := func(name string, cell func(*gopinn.Result) string) {
		table = append(table, []string{name, cell(o.First), cell(o.Second)})
	}
	row("parameters", func(r *gopinn.Result) string { return strconv.Itoa(r.Stages[len(r.Stages)-1].Parameters) })
	row("estimated error", func(r *gopinn.Result) string { return fmt.Sprintf("%.1e", r.EstimatedError) })
	for _, name := range slices.Sorted(maps.Keys(o.First.Unknowns)) {
		row(name, func(r *gopinn.Result) string { return unknown(r, name) })
	}
	word := "agree"
	if !agree {
		word = "DISAGREE"
	}
	return fmt.Sprintf("\n%s\nThe two solutions %s: they differ by %s.\n", columns(table), word, ofVariation(o.Difference))
}
