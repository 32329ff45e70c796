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
	all := v.Plan.Promotions
	if len(all) == 0 {
		return nil
	}
	table := page.NewTable("when", "group", "old primary", "new primary")
	for _, promotion := range first(all, mostRows) {
		when := "before any move"
		if promotion.Wave > 0 {
			when = "after wave " + page.Count(promotion.Wave)
		}
		table.AddRow(when, name(v.p.Groups[v.p.Shards[promotion.To].Group].Name), v.shard(promotion.From), v.shard(promotion.To))
	}
	table.Footnote = leftOut(len(table.Rows), len(all), "first", "the promotions table")
	return &page.Section{Title: "Promotions", Tables: []page.Table{table}, Paragraphs: []string{
		"A promotion makes a replica the primary of its group, and copies nothing.",
	}}
}
