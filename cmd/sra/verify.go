package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

func newVerifyCommand() *cobra.Command {
	var given typedFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify SNAPSHOT RESULT",
		Short: "Replay a plan, also against a newer snapshot",
		Long: `Replay the plan in RESULT under every rule, and exit 4 if it breaks one.

On a newer snapshot, find which moves are done and check the rest with today's
sizes. The options that made the plan apply again; a flag replaces one.`,
		Example: `  sra verify cluster result
  sra verify cluster-now result --json`,
		Args: arguments("SNAPSHOT", "RESULT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := progress.Open(args[1])
			if err != nil {
				return err
			}
			job := planner.Job{Source: datasets.Source{Dir: args[0]}}
			if err := given.recall(cmd, result, &job); err != nil {
				return err
			}
			source := job.Source
			result.Rules = job.Options.Rules
			snapshot, err := readSnapshot(cmd, source, args[0])
			if err != nil {
				return err
			}
			found, err := result.Check(snapshot.Problem)
			if err != nil {
				return asUsage(err)
			}
			found.Notes = append(found.Notes, result.TableNotes(source, found.Safe)...)
			report.WordDrift(found.Drift)
			if err := answer(cmd, asJSON, found, report.PrintVerification); err != nil || found.Safe {
				return err
			}
			return exitUnverified
		},
	}
	given.declare(cmd.Flags(), func(flags *pflag.FlagSet) {
		addRuleFlags(flags, new(model.DefaultOptions().Rules))
		addSnapshotFlags(flags, &datasets.Source{})
	})
	cmd.Flag("waves").DefValue, cmd.Flag("quota").DefValue = "", "" // the defaults are the result's
	addJSONFlag(cmd.Flags(), &asJSON)
	return cmd
}
