package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/bound"
	"github.com/sra/sra/internal/bound/mip"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/report/meter"
	"github.com/sra/sra/model"
)

func newBoundCommand() *cobra.Command {
	var view snapshotView
	var mps string
	cmd := &cobra.Command{
		Use:   "bound SNAPSHOT",
		Short: "Prove how low the imbalance can go",
		Long: `Prove an imbalance that no plan can beat, if it obeys the rules given and ends
with no violation. Every solve reports such a bound; this command works harder.
An interrupt prints the best bound so far.

With --mps it writes the one-wave problem as an integer program instead.`,
		Example: `  sra bound cluster
  sra bound cluster --pure --max-moves 500 --time-limit 1m
  sra bound cluster --mps cluster.mps`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			started := time.Now()
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			if mps != "" {
				view.options.Pure = true // the program is the paper's problem
				return writeProgram(cmd, mps, snapshot.Problem, view.options.PlanningRules())
			}
			return answer(cmd, view.asJSON, proveBound(cmd, snapshot.Problem, &view.options, started), report.PrintBound)
		},
	}
	view.addFlags(cmd, "waves", "no-exchange", "quota", "max-moves", "max-moved", "max-utilization", "fill-limit", "pure", "time-limit", "effort", "threads")
	cmd.Flag("time-limit").Usage = "work for up to this `TIME`, such as 90s; the bound then varies from run to run"
	cmd.Flag("pure").Usage = "bound the plans of solve --pure: one wave unless --waves says more, and no default fill limit"
	cmd.Flags().StringVar(&mps, "mps", "", "write the integer program to `FILE`, in free MPS format")
	for _, idle := range []string{"json", "time-limit", "effort"} {
		cmd.MarkFlagsMutuallyExclusive("mps", idle)
	}
	return cmd
}

func proveBound(cmd *cobra.Command, p *model.Problem, options *model.Options, started time.Time) *report.Bound {
	bar := startProgress(cmd)
	defer bar.Stop()
	bar.Update("bounding", meter.Unknown, "")
	proven := &report.Bound{ImbalanceBefore: model.NewMeasure(p).ImbalanceBefore()}
	if result := bound.Compute(cmd.Context(), p, options.PlanningRules(), bound.Thorough(options, time.Since(started))); !result.Infeasible {
		proven.LowerBound = &result.Value
	}
	proven.Interrupted, proven.Seconds = cmd.Context().Err() != nil, time.Since(started).Seconds()
	return proven
}

// writeProgram makes the file appear whole or not at all.
func writeProgram(cmd *cobra.Command, path string, p *model.Problem, rules model.Rules) error {
	if err := mip.Check(p, rules); err != nil {
		return asUsage(err)
	}
	if found, err := os.Lstat(path); err == nil && !found.Mode().IsRegular() {
		return usagef("--mps %s is not a plain file, and would be replaced by one; give another name", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return usagef("cannot write --mps %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // only a temporary file could be left
	bar := startProgress(cmd)
	defer bar.Stop()
	bar.Update("writing", meter.Unknown, "")
	if err := mip.Write(cmd.Context(), file, p, rules); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}
