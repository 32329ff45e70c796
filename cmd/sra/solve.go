package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/report/meter"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

func newSolveCommand() *cobra.Command {
	job := planner.Job{Algorithm: planner.SRA, Options: model.DefaultOptions()}
	var given typedFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "solve SNAPSHOT --out DIR",
		Short: "Plan a rebalance",
		Long: `Plan a rebalance of the cluster in SNAPSHOT, a folder with the tables machines
and shards, as Parquet or CSV. Violations are repaired first, and then the load
is evened out. The plan is verified before it is written.

An interrupt writes the best plan so far. Exit status 3 means that a safe plan
was written but violations remain.`,
		Example: `  # Rebalance, and read result/report.html
  sra solve snapshot --out result

  # Drain two machines
  sra solve snapshot --out result --drain node-7,node-8

  # The best plan that copies at most 2 TB
  sra solve snapshot --out result --max-moved disk=2TB

  # The best plan that takes at most four hours
  sra solve snapshot --out result --bandwidth 100mb/s --window 4h

  # Veto one move of that plan, and keep the others
  sra solve snapshot --from result --pin 'logs-7/2/*' --out second

  # An export with its own column names
  sra solve --machines nodes.csv --shards shards.csv --out result \
      --rename node=machine_id --no-conflicts

  # A long search that survives a kill
  sra solve snapshot --out result --time-limit 1h --checkpoint search.json`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Source.Dir = optionalDir(args)
			if err := recallEarlier(cmd, given, &job); err != nil {
				return err
			}
			job.Command = os.Args
			return solve(cmd, &job, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&job.Out, "out", "o", "", "write the result to `DIR`, replacing only an earlier result")
	addJSONFlag(flags, &asJSON)
	flags.StringVar(&job.From, "from", "", "change as little as possible of the plan in `RESULT`, whose options apply again")
	given.declare(flags, func(flags *pflag.FlagSet) { addJobFlags(flags, &job) })
	require(cmd, "out")
	return cmd
}

// recallEarlier gives a job the options of the result that it starts from, so that a drain or a budget is
// not lost by being left out. Pins add up, so that one veto can follow another.
func recallEarlier(cmd *cobra.Command, given typedFlags, job *planner.Job) error {
	if job.From == "" {
		return nil
	}
	earlier, err := progress.Open(job.From)
	if err != nil {
		return err
	}
	recorded := &earlier.Stored.Metrics
	if recorded.Options.Horizon == 0 && !recorded.ForecastIgnored { // there was nothing to foresee, but now there may be
		recorded.Options.Horizon = model.DefaultHorizon
	}
	if recorded.Options.Waves == model.MaxWaves { // which is how a result records automatic waves
		recorded.Options.Waves = model.AutoWaves
	}
	pins := slices.Concat(recorded.Source.Pin, job.Source.Pin)
	err = given.recall(cmd, earlier, job)
	job.Source.Pin, job.Options.OfUsable = slices.Compact(slices.Sorted(slices.Values(pins))), false
	return err
}

// addJobFlags binds the flags that rebalance has too.
func addJobFlags(flags *pflag.FlagSet, job *planner.Job) {
	addFormatFlag(flags, &job.Format)
	addRuleFlags(flags, &job.Options.Rules)
	addTimingFlags(flags, &job.Options.Timing)
	addSnapshotFlags(flags, &job.Source)
	flags.Var(newChoice(&job.Algorithm, planner.SRA, planner.NLS), "algorithm", "the solver; nls is a baseline that borrows no machine")
	addSearchFlags(flags, &job.Options)
	flags.StringVar(&job.Checkpoint, "checkpoint", "", "save the search to `FILE` as it goes, and resume from there")
}

func solve(cmd *cobra.Command, job *planner.Job, asJSON bool) error {
	log := newLogger(cmd)
	log.Info("started", "version", planner.Version(), "snapshot", job.Source.Paths(), "out", job.Out)
	bar := startProgress(cmd)
	job.Notify = func(message string) { bar.Notef("%s", message) }
	job.Options.Observe = func(progress model.Progress) { showSearch(bar, progress) }
	result, err := job.Run(cmd.Context())
	bar.Stop()
	if err != nil {
		return err
	}

	m := &result.Metrics
	log.Info("finished", "imbalance_before", m.ImbalanceBefore, "imbalance_after", m.ImbalanceAfter, "moves", m.Moves, "waves", m.Waves,
		"violations", constraints.CountViolations(m.Violations), "stopped", m.Stopped, "seconds", m.Seconds.Total, "notes", m.Notes)
	if asJSON {
		err = printJSON(cmd, m)
	} else {
		result.Report.PrintSummary(cmd.OutOrStdout(), job.Out, terminalWidth(os.Stdout))
	}
	if err == nil && len(m.Violations) > 0 {
		return exitViolations
	}
	return err
}

func showSearch(bar *meter.Bar, progress model.Progress) {
	switch progress.Phase {
	case planner.PhaseRead, planner.PhaseBound, planner.PhaseSearch, planner.PhaseVerify, planner.PhaseWrite:
		bar.Update(progress.Phase, meter.Unknown, "")
	default:
		bar.Update(planner.PhaseSearch, progress.Done, fmt.Sprintf("imbalance %s, %s", page.Points(progress.Imbalance), page.Counted(progress.Moves, "move")))
	}
}
