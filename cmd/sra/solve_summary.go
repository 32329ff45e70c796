package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/internal/run"
	"github.com/sra/sra/model"
)

// The summary lists this many of each; metrics.json has the rest.
const (
	summaryMachines   = 4
	summaryViolations = 5
)

// printSummary writes the before-and-after of a solve whose files are in out.
func printSummary(w io.Writer, m *run.Metrics, out string) {
	line := func(label, text string) { fmt.Fprintf(w, "%-11s %s\n", label, text) }
	line("Snapshot", page.Counted(m.Machines, "machine")+", "+page.Counted(m.Shards, "shard"))
	line("Imbalance", describeImbalance(m))
	if m.Moves == 0 {
		line("Plan", "no moves")
	} else {
		line("Plan", page.Counted(m.Moves, "move")+" in "+page.Counted(m.Waves, "wave"))
	}
	if len(m.BorrowedMachines) > 0 {
		line("Borrowed", describeExchange(m))
	}
	if before, after := run.CountViolations(m.ViolationsBefore), run.CountViolations(m.Violations); before+after > 0 {
		line("Violations", page.Count(before)+" -> "+page.Count(after))
	}
	line("Search", fmt.Sprintf("%s, %.1f s, stopped: %s", m.Algorithm, m.Seconds.Total, m.Stopped))
	fmt.Fprintln(w)
	printResources(w, m.Resources)
	fmt.Fprintln(w)
	printRemaining(w, m)
	for _, note := range m.Notes {
		fmt.Fprintln(w, note)
	}
	fmt.Fprintf(w, "The plan and report.html are in %s\n", model.Printable(out))
}

func describeImbalance(m *run.Metrics) string {
	text := page.Points(m.ImbalanceBefore) + " -> " + page.Points(m.ImbalanceAfter) + " points"
	if m.LowerBound != nil && m.Gap != nil {
		text += fmt.Sprintf(" (lower bound %s, gap %s)", page.Points(*m.LowerBound), page.Percent(100**m.Gap))
	}
	return text
}

// describeExchange names the leaves that go back in place of borrowed machines.
func describeExchange(m *run.Metrics) string {
	borrowed := slices.Sorted(slices.Values(m.BorrowedMachines))
	var leaves []string
	for _, id := range m.ReturnedMachines {
		if _, found := slices.BinarySearch(borrowed, id); !found {
			leaves = append(leaves, model.Printable(id))
		}
	}
	text := fmt.Sprintf("%s; %s returned", page.Counted(len(borrowed), "machine"), page.Count(len(m.ReturnedMachines)))
	if len(leaves) == 0 {
		return text + ", the same"
	}
	text += fmt.Sprintf(", %s by exchange: %s", page.Count(len(leaves)), strings.Join(leaves[:min(len(leaves), summaryMachines)], ", "))
	if len(leaves) > summaryMachines {
		text += ", ..."
	}
	return text
}

func printResources(w io.Writer, resources []run.ResourceMetrics) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "\tmean\tmean\tpeak\tpeak\tpeak\t\tshare\t\n")
	fmt.Fprint(table, "resource\tbefore\tafter\tbefore\tduring\tafter\tmoved\tof all\t\n")
	for _, r := range resources {
		fmt.Fprint(table, model.Printable(r.Name), "\t")
		for _, percent := range []float64{r.MeanBefore, r.MeanAfter, r.PeakBefore, r.PeakDuring, r.PeakAfter} {
			fmt.Fprint(table, page.Percent(percent), "\t")
		}
		share := 0.0
		if r.Demand > 0 {
			share = 100 * r.Moved / r.Demand
		}
		fmt.Fprint(table, page.Compact(r.Moved), "\t", page.Percent(share), "\t\n")
	}
	table.Flush()
}

func printRemaining(w io.Writer, m *run.Metrics) {
	if len(m.Violations) == 0 {
		return
	}
	fmt.Fprintln(w, "The plan is safe, but these violations remain:")
	shown := min(len(m.Violations), summaryViolations)
	for _, violation := range m.Violations[:shown] {
		fmt.Fprintf(w, "  %s\n", violation.Message)
	}
	if rest := run.CountViolations(m.Violations[shown:]); rest > 0 {
		fmt.Fprintf(w, "  and %s more; see metrics.json\n", page.Count(rest))
	}
}
