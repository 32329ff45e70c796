package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report"
)

func newExplainCommand() *cobra.Command {
	var (
		view           snapshotView
		shard, machine string
	)
	cmd := &cobra.Command{
		Use:   "explain SNAPSHOT (--shard ID | --machine ID)",
		Short: "Say what blocks a shard, or keeps a machine from the target",
		Example: `  sra explain cluster --shard logs-3-r1
  sra explain result/after --machine node-7`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			cluster := diagnose.Snapshot(snapshot.Problem, view.options)
			if cmd.Flag("shard").Changed {
				s, found := snapshot.Problem.FindShard(shard)
				if !found {
					return usagef("the snapshot has no shard %q", shard)
				}
				return answer(cmd, view.asJSON, report.ExplainShard(snapshot.Problem, cluster.Shard(s)), report.PrintShard)
			}
			m, err := snapshot.Problem.SelectMachine(machine)
			if err != nil {
				return asUsage(err)
			}
			return answer(cmd, view.asJSON, report.ExplainMachine(snapshot.Problem, cluster.Machine(m)), report.PrintMachine)
		},
	}
	cmd.Flags().StringVar(&shard, "shard", "", "ask every machine to take the shard `ID`")
	cmd.Flags().StringVar(&machine, "machine", "", "say why the machine `ID` is off target")
	require(cmd, "shard", "machine")
	cmd.MarkFlagsMutuallyExclusive("shard", "machine")
	view.addFlags(cmd, "max-utilization", "fill-limit", "no-exchange", "no-promotions", "min-gain", "pure")
	return cmd
}
