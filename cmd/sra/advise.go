package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/report/advice"
	"github.com/sra/sra/model"
)

type adviseFlags struct {
	question advise.Question
	source   datasets.Source
	cache    cacheFlags
	out      string
	asJSON   bool
	sizing   sizingFlags
	// forSolve holds the flags that `sra solve` has too, as they were typed.
	forSolve typedFlags
}

func newAdviseCommand() *cobra.Command {
	a := &adviseFlags{question: advise.Question{Options: model.DefaultOptions(), MostBorrowed: advise.UsualMostBorrowed, MostWaves: 4, Trials: 10}}
	cmd := &cobra.Command{
		Use:   "advise SNAPSHOT",
		Short: "Find how many machines to borrow, to retire or to add",
		Long: `Solve the snapshot with a few numbers of borrowed machines and waves, each picked from the
results so far. Recommend the cheapest that meets --target, or else the knee, past which more
gains little. Cheapest means fewest machines, then fewest waves.

Machines beyond those of the exchangeable table, if there is one, are assumed to be like its own.

With --shrink, find the machines of each pool that can be retired, and plan their drain.
With --grow, find the fewest to add for that much more demand, and plan how to fill them.`,
		Example: `  sra advise my-cluster
  sra advise my-cluster --target 5% --max-waves 2
  sra advise my-cluster --shrink --survive machine
  sra advise my-cluster --grow 30% --survive zone`,
		Args: arguments("SNAPSHOT"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd, args[0]) },
	}
	flags, q := cmd.Flags(), &a.question
	flags.SortFlags = false
	flags.Var(&q.Target, "target", "the imbalance to meet: points, or a share of today's as in 5%")
	flags.IntVar(&q.Trials, "trials", q.Trials, "solve at most `N` settings")
	flags.IntVar(&q.MostBorrowed, "max-borrowed", q.MostBorrowed, "consider up to `N` machines (default a tenth of the cluster, and at least 3)")
	flags.Lookup("max-borrowed").DefValue = ""
	flags.IntVar(&q.MostWaves, "max-waves", q.MostWaves, "consider up to `N` waves")
	flags.StringVar(&a.out, "out", "advice", "write the charts and the machines to borrow, or the plan of --shrink or --grow, to `DIR`")
	addJSONFlag(flags, &a.asJSON)
	a.cache.add(flags)
	a.forSolve.declare(flags, func(shared *pflag.FlagSet) {
		addSearchFlags(shared, &q.Options)
		addRuleFlags(shared, &q.Options.Rules)
		addSnapshotFlags(shared, &a.source)
	}, "waves", "no-exchange", "survive") // which the advice decides
	a.sizing.add(cmd)
	return cmd
}

func (a *adviseFlags) run(cmd *cobra.Command, dir string) error {
	if a.out == "" {
		return usagef("--out is empty; give a folder")
	}
	out := bench.Folder(a.out)
	if out.Holds(advise.BorrowedFile, a.source.Exchangeable) {
		return usagef("the advice would replace %s; give another --out", a.source.Exchangeable)
	}
	snapshot, err := readSnapshot(cmd, a.source, dir)
	if err != nil {
		return err
	}
	a.question.Problem, a.question.Thorough = snapshot.Problem, cmd.Flag("trials").Changed
	if err := a.question.Validate(); err != nil {
		return asUsage(err)
	}
	if a.sizing != (sizingFlags{}) {
		return a.runSizing(cmd, dir)
	}
	var found *advise.Advice
	err = a.cache.withRunner(cmd, out, func(runner *bench.Runner) (err error) {
		found, err = advise.Borrowing(cmd.Context(), runner, a.question)
		return err
	})
	if err != nil {
		return err
	}
	borrowed, err := a.question.WriteBorrowed(out, found.Recommended)
	if err != nil {
		return err
	}
	command := advice.SolveCommand(dir, a.forSolve.words(), borrowed, found.Recommended.Waves)
	if err := advice.Page(found, out, dir, command); err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(cmd, struct {
			*advise.Advice
			Command string `json:"command"`
		}{found, command})
	}
	advice.Borrowing(cmd.OutOrStdout(), found, command, out.Path(advise.PageFile))
	return nil
}
