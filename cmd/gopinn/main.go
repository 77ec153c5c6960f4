package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/pde"
	"github.com/gopinn/gopinn/xla"
)

// version is set by the linker in a release.
var version string

func main() {
	memory.Pace(context.Background())
	err := execute()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gopinn:", err)
	}
	os.Exit(gopinn.ExitStatus(err))
}

func execute() (err error) {
	defer xla.Recover(&err) // A panic would exit with 2, the status of bad input.
	root := rootCommand()
	begun := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseEmptyFlags(cmd)); err != nil {
			return err
		}
		begun = true
		return nil
	}
	cmd, err := root.ExecuteC()
	if err != nil && !begun { // All that cobra refuses is bad input.
		return pde.Invalid("%v\nSee `%s --help`.", err, cmd.CommandPath())
	}
	return err
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gopinn",
		Short: "Solve differential equations with physics-informed neural networks",
		Long: `Solve differential equations with physics-informed neural networks.

Exit status: 0 done; 1 could not run, read or write; 2 bad input; 3 finished, but the solution fails its verdict;
130 or 143 stopped by a signal, after a checkpoint.`,
		Example: `  gopinn run fw-longtime                        solve a shipped problem
  gopinn new mine && gopinn run mine.toml       solve your own
  gopinn predict runs/mine --grid x=101,t=51    take the solution away`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(runCommand(), predictCommand(), reportCommand(), verifyCommand(), sweepCommand(), sweepTaskCommand(),
		listCommand(), newCommand(), checkCommand(), backendsCommand(), pipeCommand())
	return root
}

func buildVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(name, info.Main.Version)
	}
	return fmt.Sprintf("%s, %s, %s/%s", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// interruptible returns a context that SIGINT or SIGTERM cancels with a gopinn.Interrupt. A later signal ends the
// process at once. One within a second is an echo, as when both a process and its group are signalled.
func interruptible(cmd *cobra.Command) context.Context {
	ctx, cancel := context.WithCancelCause(cmd.Context())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		cause := gopinn.Interrupt{Signal: (<-signals).(syscall.Signal)}
		cancel(cause)
		first := time.Now()
		for range signals {
			if time.Since(first) > time.Second {
				os.Exit(gopinn.ExitStatus(cause))
			}
		}
	}()
	return ctx
}
