package report

import (
	"slices"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

func (v *view) hottest() *page.Section {
	return &page.Section{Title: "Hottest machines", Tables: []page.Table{v.hottestTable(mostRows)}, Paragraphs: append(v.peakBounds(mostRows),
		"“Filled to” is the highest that the plan raises any machine. For a transient resource, such as disk, every copy of a wave "+
			"counts at both ends. Any other, such as CPU, is measured between waves, and may be higher for a while within one.",
	)}
}

// highest keeps the highest peaks, in the order of the pools.
func highest(peaks []result.Hottest, most int) []result.Hottest {
	return top(peaks, most, func(h result.Hottest) float64 { return max(h.Before.Percent, h.After.Percent) })
}

func (v *view) hottestTable(most int) page.Table {
	table := page.NewTable("hottest machine", "before", "on", "after", "on", "filled to", "on", "target")
	rows, bases := highest(v.Metrics.Hottest, most), map[result.Base]bool{}
	for _, h := range rows {
		table.AddRow(slices.Concat([]string{v.subject(h)}, levelCells(&h.Before), levelCells(&h.After), levelCells(h.Filled), []string{orMissing(h.Target, page.Percent)})...)
		bases[h.Base] = true
	}
	notes := []string{leftOut(len(rows), len(v.Metrics.Hottest), "highest", result.MetricsFile)}
	if bases[result.OfUsable] {
		notes = append(notes, "Usable leaves out what is reserved; other rows are shares of the whole capacity.")
	}
	if bases[result.Relative] {
		notes = append(notes, relativeNote)
	}
	table.Footnote = strings.TrimSpace(strings.Join(notes, " "))
	return table
}

const relativeNote = "A relative resource has no capacity: 50% is the mean of its pool."

func levelCells(level *result.Level) []string {
	if level == nil || level.Machine == "" {
		return []string{page.Missing, ""}
	}
	return []string{page.Percent(level.Percent), name(level.Machine)}
}

// subject names what a percentage measures, as in "disk (usable) in pool hot".
func (v *view) subject(h result.Hottest) string {
	text := name(h.Resource)
	if h.Base != result.OfCapacity {
		text += " (" + string(h.Base) + ")"
	}
	if len(v.p.Pools) > 1 {
		text += " in pool " + name(h.Pool)
	}
	return text
}

// measured is subject for the percentages that the search works with, on some machines of one pool.
func (v *view) measured(r int, machines ...model.MachineID) string {
	p := v.p
	h := result.Hottest{Pool: p.Pools[p.Machines[machines[0]].Pool], Resource: p.Resources[r].Name, Base: result.OfCapacity}
	if p.Resources[r].BalanceOnly {
		h.Base = result.Relative
	} else if slices.ContainsFunc(machines, func(m model.MachineID) bool { return p.Reserved.Row(int(m))[r] > 0 }) {
		h.Base = result.OfUsable
	}
	return v.subject(h)
}
