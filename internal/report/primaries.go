package report

import (
	"github.com/sra/sra/internal/report/page"
)

// summaryPools bounds the summary's lines about primaries.
const summaryPools = 4

func (v *view) primaries() (fields []field) {
	span := func(counts [2]int) string {
		if counts[0] == counts[1] {
			return page.Count(counts[0])
		}
		return page.Count(counts[0]) + " to " + page.Count(counts[1])
	}
	for _, counts := range first(v.Metrics.Primaries, summaryPools) {
		text := span(counts.Before) + " -> " + span(counts.After) + " on a machine"
		if counts.Pool != "" {
			text += " of pool " + name(counts.Pool)
		}
		fields = append(fields, field{"Primaries", text})
	}
	return fields
}

func (v *view) promotions() *page.Section {
	if len(v.Metrics.Primaries) == 0 {
		return nil
	}
	p, all := v.p, v.Plan.Promotions
	section := &page.Section{Title: "Primaries", Paragraphs: sentences(v.primaries())}
	if len(all) == 0 {
		return section
	}
	section.Paragraphs = append(section.Paragraphs, "A promotion makes a replica the primary of its group, and copies nothing.")
	table := page.NewTable("when", "group", "from shard", "on", "to shard", "on")
	at, waves := p.Homes(), 0
	for _, promotion := range first(all, mostRows) {
		when := "before any move"
		for ; waves < min(promotion.Wave, len(v.Plan.Waves)); waves++ {
			for _, move := range v.Plan.Waves[waves] {
				at[move.Shard] = move.To
			}
		}
		if promotion.Wave > 0 {
			when = "after wave " + page.Count(promotion.Wave)
		}
		from, to := &p.Shards[promotion.From], &p.Shards[promotion.To]
		table.AddRow(when, name(p.Groups[to.Group].Name), name(from.ID), v.machine(at[promotion.From]), name(to.ID), v.machine(at[promotion.To]))
	}
	table.Footnote = leftOut(len(table.Rows), len(all), "first", "the promotions table")
	section.Tables = append(section.Tables, table)
	return section
}
