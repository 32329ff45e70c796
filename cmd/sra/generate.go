package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/datasets"
)

func newGenerateCommand() *cobra.Command {
	var (
		recipe datasets.Recipe
		output snapshotOutput
	)
	cmd := &cobra.Command{
		Use:   "generate NAME --out DIR",
		Short: "Make a synthetic snapshot",
		Long: `Make a synthetic snapshot that breaks no rule but is out of balance.

logs, tenants and catalog are shaped like search clusters: 90 machines in three zones
with 500 skewed shards each, placed by their counts. They hold daily indexes, an index
for each customer, and wide indexes on two generations of machines.

c1 to c4 have 1,000 equal machines and c5 to c8 mixed ones, about 75% full. Within
each four, the shards' CPU and disk are small/small, small/large, large/small and
large/large. ds1 to ds4 have the sizes of the paper's private clusters.`,
		Example: `  sra generate logs --lasting --out logs
  sra generate c5 --machines 60 --zones 3 --pools 2 --format csv --out small
  sra generate c1 --machines 5000 --shards 1000000 --out dense`,
		Args:      arguments("NAME"),
		ValidArgs: datasets.RecipeNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			recipe.Name = args[0]
			p, err := datasets.Generate(recipe)
			if err != nil {
				return err
			}
			return output.write(cmd, &datasets.Snapshot{Problem: p, Maker: "sra generate " + recipe.String()})
		},
	}
	output.addFlags(cmd)
	flags := cmd.Flags()
	flags.IntVar(&recipe.Machines, "machines", 0, "make `N` machines, with shards in proportion (default: the recipe's)")
	flags.Float64Var(&recipe.ExchangeablePercent, "exchangeable", 5, "borrow this `PERCENT` of the machines")
	flags.Uint64Var(&recipe.Seed, "seed", 1, "another `N` gives another cluster")
	flags.IntVar(&recipe.Shards, "shards", 0, "divide the same demand among `N` shards")
	flags.IntVar(&recipe.Resources, "resources", 0, "make `N` resources (default: cpu and disk)")
	flags.IntVar(&recipe.Zones, "zones", 0, "spread the machines and each group over `N` zones")
	flags.BoolVar(&recipe.Lasting, "lasting", false, "keep the counts of shards even, as a lasting import does")
	flags.IntVar(&recipe.Pools, "pools", 0, "divide the machines and the groups among `N` pools")
	return cmd
}
