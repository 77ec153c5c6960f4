package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn/internal/pipe"
)

func pipeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "pipe",
		Short:  "Answer the Python package on standard input and output",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return pipe.Serve(interruptible(cmd), os.Stdin, os.Stdout) },
	}
}
