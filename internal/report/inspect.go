package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Inspection is the answer of sra inspect.
type Inspection struct {
	*diagnose.Inspection
	IgnoredColumns []string            `json:"ignored_columns"`
	Fingerprint    string              `json:"fingerprint"`
	Load           *datasets.LoadMatch `json:"load,omitempty"`

	words
}

// Inspect words the findings about a snapshot.
func Inspect(snapshot *datasets.Snapshot, findings *diagnose.Inspection) *Inspection {
	r := &Inspection{findings, append([]string{}, snapshot.IgnoredColumns...), datasets.Fingerprint(snapshot.Problem), snapshot.Load, wordsFor(snapshot.Problem)}
	r.wordShortfalls(r.Shortfalls)
	return r
}

// PrintInspection writes the answer for a terminal.
func PrintInspection(w io.Writer, r *Inspection) {
	page.Field(w, "Machines", page.Count(r.Machines)+ifAny(r.Drained, "drained")+ifAny(r.Cordoned, "cordoned")+ifAny(r.Borrowed, "more borrowed"))
	page.Field(w, "Shards", page.Count(r.Shards)+ifAny(r.Pinned, "pinned"))
	page.Field(w, "Imbalance", page.Points(r.Imbalance)+" points")
	// Shards on a drained machine are the job that was asked for, not a fault of the cluster.
	faults := only(r.Violations, func(v constraints.Violation) bool { return v.Rule != constraints.RuleDrain })
	if r.Drained > 0 {
		shards := constraints.CountViolations(ofRule(r.Violations, constraints.RuleDrain))
		page.Field(w, "To drain", page.Counted(shards, "shard")+" on "+page.Counted(r.Drained, "machine"))
	}
	page.Field(w, "Violations", page.Count(constraints.CountViolations(faults)))
	printViolations(w, faults)
	for _, shortfall := range r.Shortfalls {
		fmt.Fprintf(w, "  %s\n", shortfall.Message)
	}
	if len(r.SkewedIndexes) > 0 {
		page.Field(w, "Skew", skewAdvice(r.SkewedIndexes))
	}
	if len(r.IgnoredColumns) > 0 {
		page.Field(w, "Ignored", model.Printable(strings.Join(r.IgnoredColumns, ", ")))
	}
	r.printUsage(w)
	for _, room := range r.Headroom {
		r.printHeadroom(w, room)
	}
}

func (r *Inspection) printUsage(w io.Writer) {
	table := page.NewTable("where", "resource", "machines", "load", "usable", "target", "lowest", "mean", "peak", "on")
	for _, row := range slices.Concat(r.Usage, r.Pools, r.Zones) {
		if row.Machines == 0 || r.named(row.Resource).Auxiliary() {
			continue
		}
		var where []string
		if len(r.Pools) > 0 && row.Target != nil {
			where = append(where, "pool "+name(row.Pool))
		}
		if row.Zone != "" {
			where = append(where, "zone "+name(row.Zone))
		}
		if where == nil {
			where = []string{"all"}
		}
		format := r.named(row.Resource).FormatValue
		table.AddRow(strings.Join(where, ", "), gauge(r.named(row.Resource)), page.Count(row.Machines), format(row.Load), orMissing(row.Usable, format),
			orMissing(row.Target, page.Percent), page.Percent(row.Lowest), page.Percent(row.Mean), page.Percent(row.Peak), page.Name(row.Fullest))
	}
	table.Print(w)
}

func (r *Inspection) printHeadroom(w io.Writer, room diagnose.Headroom) {
	count := func(n int64) string { return page.Count(int(n)) }
	text := "no typical shard needs a limited resource"
	if room.MoreShards != nil {
		full := only(room.Machines, func(machine diagnose.MachineRoom) bool { return machine.MoreShards == 0 })
		text = fmt.Sprintf("typical shards that still fit: %s; %s runs out first; machines that take none: %s of %s",
			count(*room.MoreShards), name(room.RunsOutFirst), page.Count(len(full)), page.Count(len(room.Machines)))
	}
	if len(r.Headroom) > 1 {
		text = "in pool " + name(room.Pool) + ", " + text
	}
	fmt.Fprintln(w)
	page.Field(w, "Headroom", text)
	table := page.NewTable("resource", "typical shard", "free", "shards that fit", "largest free", "on")
	for _, row := range room.Resources {
		resource := r.named(row.Resource)
		table.AddRow(name(row.Resource), resource.FormatValue(row.Typical), resource.FormatValue(row.Free), orMissing(row.MoreShards, count),
			resource.FormatValue(row.LargestFree), page.Name(row.LargestFreeOn))
	}
	table.Print(w)
}

// skewAdvice names the most skewed of some indexes, and the remedy.
func skewAdvice(skewed []diagnose.SkewedIndex) string {
	worst, others := skewed[0], ""
	if len(skewed) > 1 {
		others = fmt.Sprintf(" Other skewed indexes: %d; sra inspect --json lists them.", len(skewed)-1)
	}
	remedy := "--spread " + model.Printable(worst.Index) + " evens it out."
	if worst.Pinned {
		remedy = "Its shards are pinned, so --spread cannot even it out."
	}
	return fmt.Sprintf("Index %s is skewed: %s holds %d of its %d copies, where an even share is %d. %s%s",
		name(worst.Index), name(worst.Fullest), worst.Holds, worst.Shards, worst.Share, remedy, others)
}
