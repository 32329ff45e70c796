package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/report"
	"github.com/sra/sra/internal/report/meter"
)

// addSnapshotFlags binds the flags that say where a snapshot's tables are, and override what they hold.
func addSnapshotFlags(flags *pflag.FlagSet, source *datasets.Source) {
	flags.StringSliceVar(&source.Drain, "drain", nil, "empty `MACHINES`: ids, globs, or zone=, pool=, host= or label= and a value")
	flags.Var(&additions{list: &source.Add}, "add", "add N empty machines like this one, over its pool's zones, or with N@ZONE in one")
	flags.StringVar(&source.Load, "load", "", "join the demands in `FILE`, by index, group or shard_id")
	flags.StringSliceVar(&source.Pools, "pool", nil, "move only the shards of the pools `NAME,...`")
	flags.StringSliceVar(&source.Pin, "pin", nil, "leave the shards whose id or group matches `GLOB,...` alone")
	flags.StringSliceVar(&source.PinIndex, "pin-index", nil, "leave the indexes that match `GLOB,...` alone")
	flags.StringSliceVar(&source.Spread, "spread", nil, "even out the copies of each index that matches `GLOB,...`")
	flags.StringSliceVar(&source.Transient, "transient", nil, "hold only `RES,...` on both machines during a move, or none")
	flags.StringSliceVar(&source.BalanceOnly, "balance-only", nil, "balance `RES,...` with no limit, such as queries a second")
	flags.Var(newPairs(&source.Weight, "RES=W", parseNumber), "weight", "weigh a resource in the imbalance")
	flags.Var(newPairs(&source.Tolerance, "RES=POINTS", parsePoints), "tolerance", "make no move for a deviation this small")
	flags.StringVar(&source.Previous, "previous", "", "measure the tolerances from the noise since an earlier `SNAPSHOT`")
	flags.StringVar(&source.Machines, "machines", "", "read the machines table from `FILE`")
	flags.StringVar(&source.Shards, "shards", "", "read the shards table from `FILE`")
	flags.StringVar(&source.Exchangeable, "exchangeable", "", "read the borrowed machines from `FILE`")
	flags.Var(newPairs(&source.Rename, "OLD=NEW", parseName), "rename", "read a column under another name")
	flags.StringSliceVar(&source.AsWritten, "as-written", nil, "accept `COLUMN,...` although they look like a mistake")
	flags.BoolVar(&source.NoConflicts, "no-conflicts", false, "say that no shard has replicas, so that no group column is needed")
}

// parsePoints reads a difference of percentages, which may well be 1 or less.
func parsePoints(text string) (float64, error) { return parseNumber(strings.TrimSuffix(text, "%")) }

// readSnapshot reads the snapshot in dir, with the overrides of source, and shows progress meanwhile.
func readSnapshot(cmd *cobra.Command, source datasets.Source, dir string) (*datasets.Snapshot, error) {
	bar := startProgress(cmd)
	defer bar.Stop()
	bar.Update("reading", meter.Unknown, "")
	source.Dir = dir
	snapshot, err := datasets.Read(source)
	if err != nil {
		return nil, err
	}
	for _, note := range report.OverrideNotes(&snapshot.Source, snapshot.Load) {
		bar.Notef("%s", note)
	}
	return snapshot, nil
}

// optionalDir returns the snapshot's folder, or "" where --machines and --shards stand in for it.
func optionalDir(args []string) string { return append(args, "")[0] }
