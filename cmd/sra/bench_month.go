package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/bench/month"
)

func newBenchMonthCommand() *cobra.Command {
	seeds, days, every := 3, 30, 24
	cmd := &cobra.Command{
		Use:   "month [CLUSTER...]",
		Short: "Simulate a month of a logging cluster under a nightly job",
		Long: `Simulate clusters whose indexes roll over, change tier and are deleted, and compare no job, a greedy
script, and sra without and with its forecast. Each row has the GiB copied a day, and the points by
which the hottest node stands above the mean at the worst hour of a day.

The clusters are daily, mixed-disks, staggered, by-size and archive.`,
		Example: `  sra bench month
  sra bench month daily --every 3 --seeds 1`,
		RunE: func(cmd *cobra.Command, names []string) error {
			scenarios, err := month.Scenarios(names)
			if err == nil {
				err = bench.ValidateSeeds(seeds)
			}
			if err != nil {
				return asUsage(err)
			}
			if min(days, every) < 1 || days > month.MostDays {
				return usagef("give --days from 1 to %d, and --every of 1 or more", month.MostDays)
			}
			for i := range scenarios {
				scenarios[i].Days, scenarios[i].Every = days, every
			}
			table, err := month.Compare(cmd.Context(), scenarios, seeds)
			table.Print(cmd.OutOrStdout())
			return err
		},
	}
	cmd.Flags().IntVar(&seeds, "seeds", seeds, "take the mean of `N` clusters of each kind")
	cmd.Flags().IntVar(&days, "days", days, "simulate `N` days")
	cmd.Flags().IntVar(&every, "every", every, "run the job every `N` hours, starting at 02:00")
	return cmd
}
