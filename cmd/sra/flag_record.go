package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/planner"
)

// typedFlags are flags as the user typed them, in order. They can be repeated on a command line, or
// laid over the options that a result records.
type typedFlags []typedFlag

type typedFlag struct {
	name, text string
	bare       bool // a switch that was turned on
}

// declare gives flags those that bind declares, but for the names in without, and records their uses.
func (t *typedFlags) declare(flags *pflag.FlagSet, bind func(*pflag.FlagSet), without ...string) {
	newFlagSet(bind).VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(without, flag.Name) {
			flag.Value = recordedValue{flag.Value, flag.Name, t}
			flags.AddFlag(flag)
		}
	})
}

// recall gives a job the options that made a result, and replaces each for which a flag was typed.
func (t typedFlags) recall(cmd *cobra.Command, result *progress.Result, job *planner.Job) error {
	recorded := *job
	recorded.Source, recorded.Options = result.Source(job.Source.Dir), result.Stored.Metrics.Options
	if planner.Algorithm(result.Stored.Metrics.Algorithm) == planner.NLS { // another program may record any name
		recorded.Algorithm = planner.NLS
	}
	recorded.Options.TimeLimit, recorded.Options.Threads = 0, 0 // which were for that run only
	flags := newFlagSet(func(flags *pflag.FlagSet) { addJobFlags(flags, job) })
	*job = recorded // binding a flag writes its default
	for _, flag := range t {
		if err := flags.Set(flag.name, flag.text); err != nil {
			return asUsage(err)
		}
	}
	if cmd.Flag("max-utilization").Changed || cmd.Flag("fill-limit").Changed {
		job.Options.OfUsable = false
	}
	job.Source.Recorded = func(flag string) bool { return !cmd.Flag(flag).Changed }
	job.Source = result.RecallBorrowed(job.Source)
	return nil
}

// words spells the flags for a command line.
func (t typedFlags) words() []string {
	words := make([]string, len(t))
	for i, flag := range t {
		words[i] = "--" + flag.name
		if !flag.bare {
			words[i] += "=" + flag.text
		}
	}
	return words
}

func newFlagSet(bind func(*pflag.FlagSet)) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	bind(flags)
	return flags
}

type recordedValue struct {
	pflag.Value
	name string
	uses *typedFlags
}

func (r recordedValue) Set(text string) error {
	*r.uses = append(*r.uses, typedFlag{r.name, text, r.Type() == "bool" && text == "true"})
	return r.Value.Set(text)
}
