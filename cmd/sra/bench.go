package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
)

func newBenchCommand() *cobra.Command {
	var (
		batch batchFlags
		quick bool
		only  []string
	)
	scale := bench.FullScale()
	cmd := &cobra.Command{
		Use:   "bench [SNAPSHOT...]",
		Short: "Run the paper's experiments, on its kinds of cluster or on yours",
		Long: `Compare NLS, SRA without exchange and SRA at equal time, with --pure, over several seeds:
by snapshot, run time, machines borrowed and cluster size, and against a lower bound.

Without a snapshot, the clusters are generated like the paper's. Every run is cached, so a
stopped study resumes, and a changed one makes only the runs that changed.`,
		Example: `  sra bench --quick
  sra bench --time-limit 60s --seeds 10
  sra bench my-cluster --only solvers,borrowing
  sra bench --part 2/4 --cache /scratch/cache`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if quick && !cmd.Flags().Changed("time-limit") {
				scale.TimeLimit = bench.QuickScale().TimeLimit
			}
			if quick && !cmd.Flags().Changed("seeds") {
				scale.Seeds = bench.QuickScale().Seeds
			}
			if len(dirs) > 0 && cmd.Flags().Changed("leaves") {
				return usagef("--leaves sizes the generated clusters; leave it out with a SNAPSHOT")
			}
			if err := scale.Validate(); err != nil {
				return asUsage(err)
			}
			subjects, err := batch.subjects(cmd, dirs, nil)
			if err != nil {
				return err
			}
			study := bench.PaperStudy(scale)
			if len(subjects) > 0 {
				study = bench.OwnStudy(subjects, scale)
			}
			if len(only) > 0 {
				if err := study.Only(only); err != nil {
					return asUsage(err)
				}
			}
			return batch.run(cmd, study, bench.Level{})
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&quick, "quick", false, "make shorter runs with fewer seeds, to end within 3 minutes")
	flags.Var(timeFlag{value: &scale.TimeLimit}, "time-limit", "give each solver this long; the whole study takes time in proportion")
	flags.IntVar(&scale.Seeds, "seeds", scale.Seeds, "repeat each run with `N` seeds")
	flags.IntVar(&scale.Threads, "threads", scale.Threads, "search on `N` threads")
	flags.IntVar(&scale.Leaves, "leaves", scale.Leaves, "generate c1 to c8 with `N` machines")
	flags.StringSliceVar(&only, "only", nil, "run only the experiments `NAME,...`: synthetic, lookalikes, time, borrowing, size, bound; with snapshots: solvers, time, borrowing, bound")
	batch.add(flags)
	cmd.AddCommand(newBenchCompareCommand(), newBenchMonthCommand())
	return cmd
}
