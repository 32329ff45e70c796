package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/journal"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// errOnlyPlanned ends a job whose plan no cluster can carry out.
var errOnlyPlanned = errors.New("the plan has machines that were added")

// rebalanceFlags are those of the three commands, and the state of the loop over them.
type rebalanceFlags struct {
	applyFlags
	importer importFlags
	job      planner.Job

	engine    string
	driver    execute.Driver // only looks; each run has its own
	allowance *execute.Allowance
	planned   *result.Metrics // of the last plan, or nil
	previous  string          // the last job's snapshot, or ""
}

func newRebalanceCommand() *cobra.Command {
	f := rebalanceFlags{
		applyFlags: applyFlags{options: execute.DefaultOptions()},
		job:        planner.Job{Algorithm: planner.SRA, Options: model.DefaultOptions(), Command: os.Args},
	}
	cmd := &cobra.Command{
		Use:   "rebalance --url URL --dir DIR",
		Short: "Import, solve and apply, as a nightly job does",
		Long: `Import the cluster, plan a rebalance and carry it out. If the cluster changes so
that a quarter of the plan is lost, plan again. It asks before it changes
anything, and takes the flags of import, solve and apply. The window and the
budgets hold for the whole job.

DIR keeps the snapshots, the results, the audit log and metrics.prom.

` + credentialsHelp,
		Example: `  sra rebalance --url https://search.example.com:9200 --dir /var/lib/sra
  sra rebalance --url https://search.example.com:9200 --dir /var/lib/sra --yes --window 4h --max-moved disk=2TB`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.abort {
				return f.keepingJournal(cmd, func() error { return f.undo(cmd) })
			}
			err := f.keepingJournal(cmd, func() error { return f.rebalance(cmd) })
			if err == nil && len(f.planned.Violations) > 0 {
				return exitViolations
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.dir, "dir", "", "keep the job's files in `DIR`")
	flags.StringVar(&f.job.From, "from", "", "change as little as possible of the plan in `RESULT`, under the options given here")
	f.addFlags(flags)
	flags.AddFlagSet(f.importer.flagSet())
	// Where solve has a flag of the same name, the import's is the one that knows the cluster's nodes.
	flags.AddFlagSet(newFlagSet(func(flags *pflag.FlagSet) { addJobFlags(flags, &f.job) }))
	require(cmd, "url")
	require(cmd, "dir")
	cmd.MarkFlagsMutuallyExclusive("yes", "status")
	cmd.MarkFlagsMutuallyExclusive("abort", "status")
	return cmd
}

func (f *rebalanceFlags) rebalance(cmd *cobra.Command) error {
	if err := f.prepare(cmd); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if f.asJSON {
		cmd.SetOut(cmd.ErrOrStderr())
	}
	for {
		status, outcome, err := f.round(cmd)
		if outcome != nil && !f.status && f.allowance.Spend(&f.job.Options.Rules, f.planned, outcome, err) {
			cmd.Println("\nThe cluster has changed too much for that plan, so here is another.")
			continue
		}
		cmd.SetOut(out)
		switch {
		case errors.Is(err, errOnlyPlanned):
			cmd.PrintErrln("The added machines do not exist yet, so nothing was changed. Start them, and run this without --add.")
			return nil
		case err != nil || !f.asJSON:
			return err
		case f.status:
			return printJSON(cmd, status)
		}
		return printJSON(cmd, f.journal.Total())
	}
}

// prepare finds the engine, checks the privileges before any time is spent, and looks for a pause.
func (f *rebalanceFlags) prepare(cmd *cobra.Command) (err error) {
	timing := &f.job.Options.Timing
	f.allowance = execute.NewAllowance(timing.Window)
	f.caps = execute.Caps{PerNode: timing.MaxPerNode, Total: timing.MaxConcurrent}
	f.previous = f.journal.LastSnapshot()
	f.importer.output.format = f.job.Format
	f.engine, err = detectEngine(cmd.Context(), f.connection)
	if err != nil {
		return err
	}
	f.driver, err = connectDriver(f.engine, f.connection, f.journal.Audit, nil)
	if err != nil {
		return err
	}
	if err := f.driver.Preflight(cmd.Context()); err != nil {
		return err
	}
	leftovers, err := execute.FindLeftovers(cmd.Context(), f.driver)
	if err != nil {
		return err
	}
	f.journal.Found(leftovers.Paused, leftovers.PausedSince)
	return nil
}

// round imports, solves and applies once.
func (f *rebalanceFlags) round(cmd *cobra.Command) (*execute.Status, *execute.Outcome, error) {
	if err := f.awaitRestart(cmd); err != nil {
		return nil, nil, err
	}
	folders, err := f.journal.NewPlan()
	if err != nil {
		return nil, nil, err
	}
	f.importer.output.dir = folders.Snapshot
	if err := f.importer.importURL(cmd, f.engine, f.connection); err != nil {
		return nil, nil, err
	}
	if err := f.solve(cmd, folders); err != nil {
		return nil, nil, err
	}
	if len(f.job.Source.Add) > 0 {
		return nil, nil, errOnlyPlanned
	}
	plan, err := execute.Load(folders.Result, f.caps)
	if err != nil {
		return nil, nil, err
	}
	f.options.Window = f.allowance.RunWindow()
	cmd.Println()
	return f.apply(cmd, plan)
}

func (f *rebalanceFlags) awaitRestart(cmd *cobra.Command) error {
	if f.status {
		return nil
	}
	bar := startProgress(cmd)
	defer bar.Stop()
	f.options.Note = bar.Notef
	return execute.AwaitRestart(cmd.Context(), f.driver, f.options)
}

// solve writes a plan. One that leaves violations still helps, so that is no error.
func (f *rebalanceFlags) solve(cmd *cobra.Command, folders journal.Folders) error {
	job := f.job
	job.Source.Dir, job.Out = folders.Snapshot, folders.Result
	job.Source.Previous = cmp.Or(job.Source.Previous, f.previous)
	snapshot, err := datasets.Read(job.Source)
	if err != nil && f.previous != "" { // the last job's snapshot may have no shard in common with this one
		job.Source.Previous = f.job.Source.Previous
		snapshot, err = datasets.Read(job.Source)
	}
	if err != nil {
		return err
	}
	// Solr states no speed of copying. The run then keeps the window by what it measures.
	job.Options.Window = 0
	if job.Options.Timed(snapshot.Problem) {
		job.Options.Window = f.allowance.PlanWindow()
	}
	job.Accept = func(r *planner.Result) bool {
		f.planned = &r.Metrics
		return true
	}
	if err := solve(cmd, &job, false); err != nil && !errors.Is(err, exitViolations) {
		return err
	}
	f.journal.Plan = f.planned.Gauges()
	// Another plan starts from this one, and has what is left of the budgets, now in the snapshot's units.
	f.job.From, f.job.Options.Rules = job.Out, job.Options.InUnitsOf(snapshot.Problem)
	if cmd.Context().Err() != nil {
		return errors.New("interrupted; the plan was not applied")
	}
	return nil
}
