package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// The caps that keep the summary to about one screen.
const (
	summaryPeaks     = 12
	summaryBounds    = 3
	summaryChanges   = 5
	summaryResources = 3
)

// field is a labelled line of the summary.
type field struct{ label, text string }

// fields are the figures of the plan, for the summary and the page alike.
func (v *view) fields() []field {
	m := v.Metrics
	return slices.Concat(
		v.copied(),
		v.imbalance(),
		v.cost(),
		[]field{{"Plan", v.planSize()}},
		v.adjustment(),
		v.primaries(),
		v.survival(),
		v.duration(),
		v.budget(),
		v.chores(),
		v.violations(),
		v.borrowed(),
		[]field{{"Snapshot", page.Counted(m.Machines, "machine") + ", " + page.Counted(m.Shards, "shard")}, {"Search", fmt.Sprintf("%s, %.1f s, stopped: %s", m.Algorithm, m.Seconds.Total, m.Stopped)}},
	)
}

// PrintSummary writes the Summary of the result in dir, and where that is.
func (in *Input) PrintSummary(w io.Writer, dir string, width int) {
	fmt.Fprintf(w, "%sThe plan and report.html are in %s\n", in.Summary(width), model.Printable(dir))
}

// Summary returns the text for a terminal that has that many columns.
func (in *Input) Summary(width int) string {
	v, m := in.view(), in.Metrics
	var text strings.Builder
	sentence := func(sentence string) {
		if sentence != "" {
			text.WriteString(page.Wrap(sentence, width) + "\n")
		}
	}

	peaks := v.hottestTable(summaryPeaks)
	text.WriteString(peaks.Text())
	sentence(peaks.Footnote)
	for _, bound := range v.peakBounds(summaryBounds) {
		sentence(bound)
	}
	forecast := v.forecastTable(summaryPeaks)
	forecast.Print(&text)
	text.WriteString("\n")
	for _, f := range v.fields() {
		page.Field(&text, f.label, f.text)
	}
	pools := v.poolTable(summaryPools)
	pools.Print(&text)
	sentence(pools.Footnote)
	sentence(strings.Join(v.poolAdvice(), " "))
	if changes := v.changesTable(summaryChanges, summaryResources, false); len(changes.Rows) > 0 {
		changes.Columns[0] = "largest changes"
		text.WriteString("\n" + changes.Text())
		if more := m.MachinesChanged - len(changes.Rows); more > 0 {
			sentence("and " + page.Count(more) + " more")
		}
	}

	text.WriteString("\n")
	verdict, _ := v.verdict()
	sentence(verdict)
	printViolations(&text, v.problems())
	for _, warning := range v.warnings() {
		sentence(warning)
	}
	for _, assumption := range v.assumptions() {
		sentence("Assumed: " + assumption)
	}
	for _, note := range v.otherNotes() {
		sentence(note)
	}
	return text.String()
}

func (v *view) copied() []field {
	if v.Metrics.Moves == 0 {
		return []field{{"Copied", "nothing"}}
	}
	r := &v.Metrics.Resources[v.network.Copied]
	return []field{{"Copied", fmt.Sprintf("%s of %s (%s of all)", r.Format(r.Moved), name(r.Name), page.Percent(r.Share(r.Moved)))}}
}

func (v *view) imbalance() []field {
	text := page.Points(v.Metrics.ImbalanceBefore) + " -> " + page.Points(v.Metrics.ImbalanceAfter) + " points"
	if bound := v.bound(); bound != "" {
		text += "; " + bound
	}
	return []field{{"Imbalance", text}}
}

func (v *view) budget() []field {
	var budgets []string
	options := &v.Metrics.Options
	if options.MaxMoves != model.Unlimited {
		budgets = append(budgets, page.Counted(options.MaxMoves, "move"))
	}
	for _, r := range v.Metrics.Resources {
		if amount, set := options.MaxMoved[r.Name]; set {
			budgets = append(budgets, r.Format(amount)+" of "+name(r.Name)+", of which "+r.Format(r.Moved)+" is used")
		}
	}
	if len(budgets) == 0 {
		return nil
	}
	return []field{{"Budget", strings.Join(budgets, ", ")}}
}
