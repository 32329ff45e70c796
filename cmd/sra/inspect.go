package main

import (
	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report"
)

func newInspectCommand() *cobra.Command {
	var view snapshotView
	cmd := &cobra.Command{
		Use:   "inspect SNAPSHOT",
		Short: "Validate a snapshot, and show its balance, violations and headroom",
		Example: `  sra inspect cluster
  sra inspect cluster --drain node-7 --max-utilization disk=85
  sra inspect cluster --json`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			inspection := report.Inspect(snapshot, diagnose.Snapshot(snapshot.Problem, view.options).Inspect())
			return answer(cmd, view.asJSON, inspection, report.PrintInspection)
		},
	}
	view.addFlags(cmd, "max-utilization", "fill-limit")
	return cmd
}
