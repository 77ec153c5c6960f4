package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gopinn/gopinn"
	"github.com/gopinn/gopinn/pde"
)

// overrides are the flags that change an experiment.
type overrides struct {
	sets []string
	seed string
}

func (o *overrides) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.sets, "set", nil, "override a key of the file, as `KEY=VALUE`; may be repeated")
	cmd.Flags().StringVar(&o.seed, "seed", "", "the random seed: short for --set seed=`N`")
	cmd.ValidArgsFunction = completeExperiment
}

// all returns the overrides as gopinn.Load takes them.
func (o *overrides) all() []string {
	if o.seed == "" {
		return o.sets
	}
	return append(o.sets[:len(o.sets):len(o.sets)], "seed="+o.seed)
}

func backendFlag(cmd *cobra.Command, backend *string) {
	cmd.Flags().StringVar(backend, "backend", "auto", "the backend's `NAME`: cpu or gpu (XLA), go (pure Go), or auto for the first of gpu, cpu and go that works")
	_ = cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions([]string{"auto", "cpu", "gpu", "go"}, cobra.ShellCompDirectiveNoFileComp))
}

// oneArgument is cobra.ExactArgs(1) with a message that says what is wanted.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		case 1:
			return nil
		}
		return fmt.Errorf("%s takes one argument, %s, and %q is one too many", cmd.Name(), what, args[1])
	}
}

// refuseEmptyFlags keeps --seed "$SEED", with the variable unset, from passing for the default.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Value.String() == "" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", f.Name)
		}
	})
	return err
}

func completeExperiment(_ *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, entry := range gopinn.List() {
		if strings.HasPrefix(entry.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(entry.Name, entry.Title))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func completeRun(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w%s", err, pde.Suggest("--"+unknown.GetSpecifiedName(), names))
}
