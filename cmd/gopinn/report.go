package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report RUN|SWEEP",
		Short: "Draw a run or a sweep as it stands, in report.html",
		Long: `Write report.html in a run's or a sweep's directory, and print its path.

Every run writes one when it ends. This draws one again, or one of a run that is still going or was killed.`,
		Example:           `  gopinn report runs/heat`,
		Args:              oneArgument("the directory of a run or a sweep"),
		ValidArgsFunction: completeRun,
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := gopinn.Report(args[0])
			if err == nil {
				_, err = fmt.Println(path)
			}
			return err
		},
	}
}
