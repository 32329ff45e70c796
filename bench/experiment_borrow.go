package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// borrowExperiment varies the share of exchangeable machines. NLS and SRA without exchange use
// none, so their usual runs stand for every share.
func borrowExperiment(subjects []*Subject, limit time.Duration) experiment {
	const linesPerChart = 4
	percents := []int{1, 3, usualBorrow, 7, 10}
	row := func(subject *Subject) []Setting {
		settings := []Setting{usual(subject, NLS, limit), usual(subject, NoExchange, limit)}
		for _, percent := range percents {
			settings = append(settings, newSetting(subject, percent, SRA, limit))
		}
		return settings
	}
	return experiment{"borrowing", forEach(subjects, row), func(results *Results) (page.Section, []string) {
		section, table := page.Section{Title: "Exchangeable machines"}, page.NewTable("snapshot", "NLS", "SRA, no exchange")
		for _, percent := range percents {
			table.AddColumns(fmt.Sprintf("SRA, %d%%", percent))
		}
		for group := range slices.Chunk(subjects, linesPerChart) {
			chart := page.Chart{Title: "SRA", XLabel: "borrowed, % of the machines", YLabel: "imbalance, % of that without exchange", WholeX: true}
			for i, subject := range group {
				samples := results.imbalances(row(subject))[1:]
				series := page.Series{Name: page.Shorten(subject.Name, 30), Style: page.Marked, Color: page.Hue(i)}
				for j, percent := range append([]int{0}, percents...) {
					series.Points = append(series.Points, samples[j].percentOf(samples[0].mean).at(float64(percent)))
				}
				chart.Series = append(chart.Series, series)
				table.AddRow(append([]string{subject.Name}, results.cells(row(subject))...)...)
			}
			section.Charts = append(section.Charts, chart)
		}
		section.Tables = []page.Table{table}
		return section, nil
	}}
}
