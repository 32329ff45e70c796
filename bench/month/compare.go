package month

import (
	"context"

	"github.com/sra/sra/internal/report/page"
)

// Compare runs every job on each scenario, and returns the means over the seeds. After an error the
// table has the rows that were finished.
func Compare(ctx context.Context, scenarios []Scenario, seeds int) (page.Table, error) {
	table := page.NewTable("cluster", "job", "GiB a day", "hot disk", "warm disk", "writes")
	for _, scenario := range scenarios {
		for _, job := range Jobs() {
			var mean Outcome
			for seed := range uint64(seeds) {
				outcome, err := Run(ctx, scenario, job, seed+1)
				if err != nil {
					return table, err
				}
				mean.add(outcome, 1/float64(seeds))
			}
			table.AddRow(scenario.Name, job.Name, page.Fixed(mean.Copied, 0), page.Fixed(mean.HotDisk, 1), page.Fixed(mean.WarmDisk, 1), page.Fixed(mean.Writes, 1))
		}
	}
	return table, nil
}
