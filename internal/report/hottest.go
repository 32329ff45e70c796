package report

import (
	"cmp"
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

// hottestRows picks the highest peaks among those that wanted accepts, and keeps them in the order of the pools.
func (v *view) hottestRows(most int, wanted func(*result.Hottest) bool) []*result.Hottest {
	all := v.Metrics.Hottest
	var picked []int
	for i := range all {
		if wanted(&all[i]) {
			picked = append(picked, i)
		}
	}
	height := func(i int) float64 { return max(all[i].Before.Percent, all[i].After.Percent) }
	slices.SortStableFunc(picked, func(a, b int) int { return cmp.Compare(height(b), height(a)) })
	var rows []*result.Hottest
	for _, i := range slices.Sorted(slices.Values(first(picked, most))) {
		rows = append(rows, &all[i])
	}
	return rows
}

func (v *view) hottestTable(most int) page.Table {
	table, rows := page.Table{}, v.hottestRows(most, func(*result.Hottest) bool { return true })
	table.AddColumns("hottest machine")
	for _, when := range []string{"before", "after", "filled to"} {
		table.AddColumns(when, "on")
	}
	table.AddColumns("target")
	bases := map[result.Base]bool{}
	for _, h := range rows {
		target := ""
		if h.Target != nil {
			target = page.Percent(*h.Target)
		}
		table.AddRow(slices.Concat([]string{v.subject(h)}, levelCells(&h.Before), levelCells(&h.After), levelCells(h.Filled), []string{target})...)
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
func (v *view) subject(h *result.Hottest) string {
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
	return v.subject(&h)
}
