package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/predict"
	"github.com/gopinn/gopinn/pde"
)

func predictCommand() *cobra.Command {
	var query gopinn.Query
	var out string
	var force bool
	cmd := &cobra.Command{
		Use:   "predict RUN (--at FILE | --grid GRID)",
		Short: "Evaluate a run's solution at points or on a grid",
		Long: `Evaluate a run's solution, and print it as CSV: the coordinates, the fields, then any expressions.

A point outside the trained domain gets NaN. A grid has an entry for each coordinate: x=101 for 101 values from end
to end, x=0:0.5:11 for 11 from 0 to 0.5, or t=@0.5 for that value alone.

For ParaView, a .vtu holds the grid fitted to the domain, and a .pvd lists a .vtu for each time.

--bands adds each column's standard error. With or without it, a warning names any column that is mostly smaller than
its numerical error.`,
		Example: `  gopinn predict runs/heat --at points.csv
  gopinn predict runs/heat --grid x=101,t=@1 --expr u_x --expr "u_t - 0.1*u_xx"
  gopinn predict runs/heat --grid x=11,t=@1 --expr u_xx --bands
  gopinn predict runs/heat --grid x=101,t=51 --out heat.npz
  gopinn predict runs/heat --grid x=101,t=51 --out heat.pvd`,
		Args:              oneArgument("a run directory"),
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("mode") && query.Mode < 1 {
				return pde.Invalid("--mode counts from 1, and is %d", query.Mode)
			}
			debug.SetGCPercent(30) // The table is most of the heap, and should not be allowed to double it.
			if out != "" {
				if err := gopinn.CheckExport(out, force); err != nil {
					return err
				}
			}
			solution, err := gopinn.Open(args[0])
			if err != nil {
				return err
			}
			if query.File == "-" {
				query.File = os.Stdin.Name()
			}
			query.Mesh = predict.NeedsMesh(out)
			prediction, err := solution.Predict(query)
			if err != nil {
				return err
			}
			for _, warning := range prediction.Warnings {
				fmt.Fprintln(os.Stderr, "warning:", warning)
			}
			if out != "" {
				return gopinn.Export(prediction, out, force)
			}
			return prediction.WriteCSV(os.Stdout)
		},
	}
	cmd.Flags().StringVar(&query.File, "at", "", "a `FILE` with a header and a column for each coordinate; - for standard input")
	cmd.Flags().StringVar(&query.Grid, "grid", "", "a `GRID` such as x=101,t=51")
	cmd.Flags().StringVar(&query.Stage, "stage", "", "the stage `NAME` (default the last)")
	cmd.Flags().IntVar(&query.Mode, "mode", 0, "the `NUMBER` of a mode, in a run that lists them (default the first)")
	cmd.Flags().StringArrayVar(&query.Expressions, "expr", nil, "an `EXPRESSION` to add as a column, such as u_x; may be repeated")
	cmd.Flags().BoolVar(&query.Bands, "bands", false, "add a standard error NAME_se for each field and expression")
	cmd.Flags().StringVar(&out, "out", "", "write a `FILE` ending in .csv, .npz, .vtk, .vtu or .pvd, and print nothing")
	cmd.Flags().BoolVar(&force, "force", false, "let --out replace a file that gopinn did not write")
	return cmd
}
