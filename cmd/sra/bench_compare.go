package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/model"
)

func newBenchCompareCommand() *cobra.Command {
	var (
		batch   batchFlags
		solvers []string
	)
	comparison := bench.Comparison{Options: model.DefaultOptions(), Seeds: 3}
	cmd := &cobra.Command{
		Use:   "compare SNAPSHOT...",
		Short: "Benchmark the solvers side by side, with the options of a solve",
		Long: `Run each solver on each snapshot over several seeds, one run at a time, and report imbalance,
lower bound and gap, moves, time to reach an imbalance, evaluations a second and peak memory.

A solver has the whole time limit to itself: the lower bound is a run of its own.`,
		Example: `  sra bench compare c1 c5 --pure --time-limit 10s
  sra bench compare my-cluster --solvers sra --waves 3 --reach 5% --seeds 10`,
		Args: func(cmd *cobra.Command, dirs []string) error {
			return arguments("SNAPSHOT")(cmd, dirs[:min(1, len(dirs))])
		},
		RunE: func(cmd *cobra.Command, dirs []string) (err error) {
			comparison.Solvers, err = bench.ParseSolvers(solvers)
			if err != nil {
				return asUsage(err)
			}
			if err := bench.ValidateSeeds(comparison.Seeds); err != nil {
				return asUsage(err)
			}
			comparison.Subjects, err = batch.subjects(cmd, dirs, &comparison.Options)
			if err != nil {
				return err
			}
			return batch.run(cmd, &comparison, comparison.Reach)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&solvers, "solvers", nil, "run only `NAME,...` of nls, sra-no-exchange and sra")
	flags.IntVar(&comparison.Seeds, "seeds", comparison.Seeds, "repeat each run with `N` seeds, counting up from --seed")
	flags.Var(&comparison.Reach, "reach", "time the runs to this imbalance: points, or a share of the start as in 5% (default the worst result)")
	addSearchFlags(flags, &comparison.Options)
	addRuleFlags(flags, &comparison.Options.Rules)
	batch.add(flags)
	return cmd
}
