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
	"github.com/gopinn/gopinn/models"
)

func verifyCommand() *cobra.Command {
	options := gopinn.Options{Began: time.Now()}
	cmd := &cobra.Command{
		Use:   "verify RUN",
		Short: "Estimate a run's error by solving its problem again, independently",
		Long: `Get a second opinion on a run that has no reference solution.

The problem is solved again in RUN/verify with the other kind of model: patches for a network's run, and a network
for one of patches. Where that cannot serve, fails or is far less accurate, other boxes or another network decide.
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
	cmd.Flags().DurationVar(&options.TimeLimit, "time-limit", 0, "the `TIME` for a network that checks patches (default ten times the run's, from 20s to 5m)")
	return cmd
}

// comparison sets a run beside the opinions on it.
func comparison(o *gopinn.Opinion, passed bool) string {
	results, table := []*gopinn.Result{o.First, o.Second}, [][]string{{"", "the run", "second opinion"}}
	if o.Other != nil {
		results, table[0] = append(results, o.Other.Second), append(table[0], "also tried")
	}
	row := func(name string, cell func(*gopinn.Result) string) {
		cells := []string{name}
		for _, r := range results {
			cells = append(cells, cell(r))
		}
		table = append(table, cells)
	}
	row("model", func(r *gopinn.Result) string { return r.Model })
	row("parameters", func(r *gopinn.Result) string { return strconv.Itoa(r.Stages[len(r.Stages)-1].Parameters) })
	row("estimated error", func(r *gopinn.Result) string { return fmt.Sprintf("%.1e", r.EstimatedError) })
	for _, name := range slices.Sorted(maps.Keys(o.First.Unknowns)) {
		row(name, func(r *gopinn.Result) string { return unknown(r, name) })
	}
	text := "\n" + columns(table) + "\n"
	if o.Other != nil && o.Other.Digits() > 0 {
		text += fmt.Sprintf("The other kind of model, %s, confirms the run to %s.\n", secondKind(o.Other), digits(o.Other))
	}
	if o.Fallback != "" {
		text += fmt.Sprintf("The run's own kind decides, as %s.\n", o.Fallback)
	}
	if !(o.Difference.NRMSE <= o.Accept) {
		return text + fmt.Sprintf("The second opinion is from %s.\nThe two solutions DISAGREE: they differ by %s.\n", secondKind(o), ofVariation(o.Difference))
	}
	if !passed { // The error says why.
		return text + fmt.Sprintf("The second opinion, from %s, does not confirm the run.\n", secondKind(o))
	}
	return text + fmt.Sprintf("The second opinion, from %s, confirms the run to %s.\nThe two solutions agree: they differ by %s.\n",
		secondKind(o), digits(o), ofVariation(o.Difference))
}

// secondKind says what gave an opinion.
func secondKind(o *gopinn.Opinion) string {
	switch first, second := o.First.Model == models.Patched, o.Second.Model == models.Patched; {
	case first && second:
		return "patches on other boxes"
	case second:
		return "patches"
	case first:
		return "a network"
	}
	return "another network"
}

func digits(o *gopinn.Opinion) string {
	if o.Digits() == 1 {
		return "1 digit"
	}
	return fmt.Sprintf("%d digits", o.Digits())
}
