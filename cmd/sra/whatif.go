package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report"
)

func newWhatifCommand() *cobra.Command {
	var (
		view snapshotView
		lose []string
	)
	cmd := &cobra.Command{
		Use:   "whatif SNAPSHOT --lose WHAT",
		Short: "Say whether the cluster survives the loss of a machine, host or zone",
		Long: `For each loss, count the groups with no copy left, find the hottest survivor, and
see whether the lost copies can be rebuilt within the rules.

Exit status 3 means that a group is lost or a survivor passes its capacity.`,
		Example: `  sra whatif cluster --lose machine
  sra whatif result/after --lose zone
  sra whatif cluster --lose node-1,node-2
  sra whatif cluster --lose zone=a --json`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			p := snapshot.Problem
			limits := constraints.NewLimits(p, view.options.Rules)
			losses, err := failure.Select(limits, lose)
			if err != nil {
				return usagef("--lose: %w", err)
			}
			outcomes, err := failure.Assess(cmd.Context(), limits, p.Homes(), losses, true)
			if err != nil {
				return fmt.Errorf("not every loss was tried: %w", err)
			}
			found := whatifReport{failure.WorstOf(outcomes), failure.WorstFirst(p, outcomes)}
			err = answer(cmd, view.asJSON, found, func(w io.Writer, found whatifReport) { report.Losses(w, p, found.Losses, terminalWidth(os.Stdout)) })
			if err != nil || found.Survives {
				return err
			}
			return exitViolations
		},
	}
	cmd.Flags().StringSliceVar(&lose, "lose", nil, "`WHAT` fails: each machine, host or zone in turn, or the machines named, together")
	require(cmd, "lose")
	view.addFlags(cmd, "max-utilization", "fill-limit")
	return cmd
}

type whatifReport struct {
	failure.Worst
	Losses []failure.Outcome `json:"losses"` // the worst first
}
