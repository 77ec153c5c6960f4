package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde"
)

func backendsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backends",
		Short: "Say which backends can run here, and why the others cannot",
		Example: `  gopinn backends
  gopinn backends install cpu`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var rows [][]string
			state := "ready, and chosen by auto"
			for _, b := range gopinn.Backends() {
				if b.Err != nil {
					rows = append(rows, []string{b.Name, "unavailable", strings.TrimPrefix(b.Err.Error(), "backend "+b.Name+": ")})
					continue
				}
				if b.Name == "gpu" {
					rows = append(rows, []string{b.Name, state + " for large runs", b.Description})
					continue
				}
				rows, state = append(rows, []string{b.Name, state, b.Description}), "ready"
			}
			_, err := fmt.Print(columns(rows))
			return err
		},
	}
	cmd.AddCommand(installCommand())
	return cmd
}

func installCommand() *cobra.Command {
	var cuda int
	cmd := &cobra.Command{
		Use:   "install cpu|gpu",
		Short: "Install an XLA plugin, with pip",
		Long: `Install an XLA plugin from its makers' Python wheel, unless it is there already. It needs pip or uv.
Plugins go in ~/.local/lib/gopinn, or in the folder that GOPINN_PLUGINS names.`,
		Example: `  gopinn backends install cpu
  gopinn backends install gpu --cuda 12`,
		Args:      oneArgument("cpu or gpu"),
		ValidArgs: []string{"cpu", "gpu"},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case !cmd.Flags().Changed("cuda"):
				err = gopinn.Install(interruptible(cmd), args[0], os.Stderr)
			case args[0] == "gpu":
				err = gopinn.InstallCUDA(interruptible(cmd), cuda, os.Stderr)
			default:
				err = pde.Invalid("--cuda goes only with gpu")
			}
			if err == nil {
				_, err = fmt.Printf("The %s plugin is installed. `gopinn backends` tries it.\n", args[0])
			}
			return err
		},
	}
	cmd.Flags().IntVar(&cuda, "cuda", 0, "the `release` of CUDA, 12 or 13, in place of any installed (default: what the cards here need)")
	return cmd
}
