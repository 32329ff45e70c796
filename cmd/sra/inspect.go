package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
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
			cluster := diagnose.Snapshot(snapshot.Problem, view.options)
			report := inspection{cluster.Inspect(), append([]string{}, snapshot.IgnoredColumns...), datasets.Fingerprint(snapshot.Problem)}
			return answer(cmd, view.asJSON, report, formatsOf(snapshot.Problem).printInspection)
		},
	}
	view.addFlags(cmd, "max-utilization", "fill-limit")
	return cmd
}

type inspection struct {
	*diagnose.Inspection
	IgnoredColumns []string `json:"ignored_columns"`
	Fingerprint    string   `json:"fingerprint"`
}

func (format formats) printInspection(w io.Writer, r inspection) {
	printField(w, "Machines", page.Count(r.Machines)+ifAny(r.Drained, "drained")+ifAny(r.Cordoned, "cordoned")+ifAny(r.Borrowed, "more borrowed"))
	printField(w, "Shards", page.Count(r.Shards)+ifAny(r.Pinned, "pinned"))
	printField(w, "Imbalance", page.Points(r.Imbalance)+" points")
	// Shards on a drained machine are the job that was asked for, not a fault of the cluster.
	faults := slices.DeleteFunc(slices.Clone(r.Violations), func(v constraints.Violation) bool { return v.Rule == constraints.RuleDrain })
	if r.Drained > 0 {
		shards := constraints.CountViolations(r.Violations) - constraints.CountViolations(faults)
		printField(w, "To drain", page.Counted(shards, "shard")+" on "+page.Counted(r.Drained, "machine"))
	}
	printField(w, "Violations", page.Count(constraints.CountViolations(faults)))
	printViolations(w, faults)
	for _, shortfall := range r.Shortfalls {
		fmt.Fprintf(w, "  %s\n", shortfall.Message)
	}
	if len(r.SkewedIndexes) > 0 {
		printField(w, "Skew", diagnose.SkewAdvice(r.SkewedIndexes))
	}
	if len(r.IgnoredColumns) > 0 {
		printField(w, "Ignored", model.Printable(strings.Join(r.IgnoredColumns, ", ")))
	}
	format.printUsage(w, slices.Concat(r.Usage, r.Pools, r.Zones), len(r.Pools) > 0)
	for _, room := range r.Headroom {
		format.printHeadroom(w, room, len(r.Headroom) > 1)
	}
}

func (format formats) printUsage(w io.Writer, usage []diagnose.Usage, pools bool) {
	var rows [][]string
	for _, row := range usage {
		var where []string
		if pools && row.Target != nil {
			where = append(where, "pool "+model.Printable(row.Pool))
		}
		if row.Zone != "" {
			where = append(where, "zone "+model.Printable(row.Zone))
		}
		if where == nil {
			where = []string{"all"}
		}
		rows = append(rows, []string{
			strings.Join(where, ", "), model.Printable(row.Resource), page.Count(row.Machines), format[row.Resource](row.Load), orMissing(row.Usable, format[row.Resource]),
			orMissing(row.Target, page.Percent), page.Percent(row.Lowest), page.Percent(row.Mean), page.Percent(row.Peak), nameOrMissing(row.Fullest),
		})
	}
	printTable(w, "where\tresource\tmachines\tload\tusable\ttarget\tlowest\tmean\tpeak\ton", rows)
}

func (format formats) printHeadroom(w io.Writer, room diagnose.Headroom, pools bool) {
	count := func(n int64) string { return page.Fixed(float64(n), 0) }
	text := "no typical shard needs a limited resource"
	if room.MoreShards != nil {
		full := 0
		for _, machine := range room.Machines {
			if machine.MoreShards == 0 {
				full++
			}
		}
		text = fmt.Sprintf("typical shards that still fit: %s; %s runs out first; machines that take none: %s of %s",
			count(*room.MoreShards), model.Printable(room.RunsOutFirst), page.Count(full), page.Count(len(room.Machines)))
	}
	if pools {
		text = "in pool " + model.Printable(room.Pool) + ", " + text
	}
	fmt.Fprintln(w)
	printField(w, "Headroom", text)
	var rows [][]string
	var largest []string
	for _, r := range room.Resources {
		rows = append(rows, []string{
			model.Printable(r.Resource), format[r.Resource](r.Typical), format[r.Resource](r.Free), orMissing(r.MoreShards, count),
			format[r.Resource](r.LargestFree), nameOrMissing(r.LargestFreeOn),
		})
		largest = append(largest, format[r.Resource](r.LargestShard)+" "+model.Printable(r.Resource))
	}
	if room.LargestOn != "" {
		printField(w, "", "the largest shard of typical proportions that fits: "+strings.Join(largest, ", ")+", on "+model.Printable(room.LargestOn))
	}
	printTable(w, "resource\ttypical shard\tfree\tshards that fit\tlargest free\ton", rows)
}
