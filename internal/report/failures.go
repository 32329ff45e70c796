package report

import (
	"slices"

	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report/page"
)

func (v *view) failures() *page.Section {
	section := &page.Section{Title: "If a machine or zone fails"}
	table := page.Table{Footnote: "Each figure is the worst over all such losses. For more, run sra whatif on after/."}
	table.AddColumns("loss of a", "")
	for _, when := range []string{"before", "after"} {
		table.AddColumns(when, "")
	}
	groups := func(worst *failure.Worst) []string {
		if worst.GroupsLost == 0 {
			return []string{"0", ""}
		}
		return []string{page.Count(worst.GroupsLost), "if " + page.Shorten(worst.Lost, longestName) + " is lost"}
	}
	peak := func(survivor failure.Survivor) []string {
		if survivor.Machine == "" {
			return []string{page.Missing, ""}
		}
		return []string{page.Percent(survivor.Percent), name(survivor.Machine) + ", if " + page.Shorten(survivor.Lost, longestName) + " is lost"}
	}
	for _, c := range v.Metrics.Failures {
		for _, warning := range first(c.Warnings, mostResources) {
			section.Paragraphs = append(section.Paragraphs, "Warning. "+page.Shorten(warning, longestText))
		}
		table.AddRow(slices.Concat([]string{c.Lose, "groups with no copy left"}, groups(&c.Before), groups(&c.After))...)
		for _, r := range only(v.shown, v.p.FailsOver) {
			subject := "hottest survivor in " + v.gauge(r)
			table.AddRow(slices.Concat([]string{c.Lose, subject}, peak(c.Before.Hottest[r]), peak(c.After.Hottest[r]))...)
		}
	}
	section.Tables = []page.Table{table}
	return section
}

// survival gives the worst peak after the loss that the plan was to survive.
func (v *view) survival() (fields []field) {
	for _, c := range v.Metrics.Failures {
		for _, r := range first(only(v.shown, v.p.FailsOver), summaryResources) {
			if c.Lose == v.Metrics.Options.Survive {
				fields = append(fields, field{"Survivors", "at worst " + page.Percent(c.Before.Hottest[r].Percent) + " -> " + page.Percent(c.After.Hottest[r].Percent) +
					" of " + v.gauge(r) + ", if a " + c.Lose + " is lost"})
			}
		}
	}
	return fields
}
