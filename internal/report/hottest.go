package report

import (
	"slices"
	"strings"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
)

// highest keeps the highest peaks, in the order of the pools.
func highest(peaks []result.Hottest, most int) []result.Hottest {
	return top(peaks, most, func(h result.Hottest) float64 { return max(h.Before.Percent, h.After.Percent) })
}

func (v *view) hottestTable(most int) page.Table {
	table := page.NewTable("hottest machine", "before", "on", "after", "on", "filled to", "on", "target")
	rows, bases := highest(v.Metrics.Hottest, most), map[result.Base]bool{}
	for _, h := range rows {
		table.AddRow(slices.Concat([]string{v.subject(h)}, levelCells(&h.Before), levelCells(&h.After), levelCells(h.Filled), []string{page.Percent(h.Target)})...)
		bases[h.Base] = true
	}
	notes := []string{leftOut(len(rows), len(v.Metrics.Hottest), "highest", result.MetricsFile)}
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

// subject names what a peak is of, as in "disk in pool hot".
func (v *view) subject(h result.Hottest) string {
	text := v.gauge(v.p.ResourceNamed(h.Resource))
	if len(v.p.Pools) > 1 {
		text += " in pool " + name(h.Pool)
	}
	return text
}
