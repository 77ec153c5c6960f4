package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the shipped experiments",
		Example: "  gopinn list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var rows [][]string
			for _, entry := range gopinn.List() {
				rows = append(rows, []string{entry.Name, entry.Title})
			}
			_, err := fmt.Print(columns(rows))
			return err
		},
	}
}

func newCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:        "new NAME",
		SuggestFor: []string{"init", "create"},
		Short:      "Write NAME.toml, a commented experiment to start from",
		Example: `  gopinn new mine
  gopinn new mine --from fw-longtime`,
		Args: oneArgument("a name for the experiment"),
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := gopinn.New(args[0], from)
			if err != nil {
				return err
			}
			_, err = fmt.Printf("Wrote %s. Edit it, then: gopinn check %[1]s && gopinn run %[1]s\n", path)
			return err
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "start from a copy of this `SHIPPED` experiment")
	_ = cmd.RegisterFlagCompletionFunc("from", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return completeExperiment(cmd, nil, typed)
	})
	return cmd
}

func checkCommand() *cobra.Command {
	var changes overrides
	cmd := &cobra.Command{
		Use:        "check NAME|FILE",
		SuggestFor: []string{"validate", "explain"},
		Short:      "Validate an experiment without training, and show how it was understood",
		Example: `  gopinn check heat.toml
  gopinn check fw-longtime --set constants.lambda=0.64`,
		Args: oneArgument("a file, or a name from `gopinn list`"),
		RunE: func(_ *cobra.Command, args []string) error {
			e, err := gopinn.Load(args[0], changes.all()...)
			if err != nil {
				return err
			}
			if err := gopinn.Check(e); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			_, err = fmt.Println(strings.TrimRight(e.Explain(), "\n"))
			return err
		},
	}
	changes.register(cmd)
	return cmd
}
