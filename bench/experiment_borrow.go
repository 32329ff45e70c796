package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/sra/sra/internal/page"
)

// borrowExperiment varies the share of exchangeable machines. NLS and SRA without exchange use
// none, so their usual runs stand for every share.
type borrowExperiment struct {
	groups [][]*Subject // a chart each
	limit  time.Duration
}

func (borrowExperiment) name() string { return "borrowing" }

func (borrowExperiment) percents() []int { return []int{1, 3, usualBorrow, 7, 10} }

// row returns NLS, SRA without exchange, and SRA at each share.
func (e borrowExperiment) row(subject *Subject) []Setting {
	settings := []Setting{usual(subject, NLS, e.limit), usual(subject, NoExchange, e.limit)}
	for _, percent := range e.percents() {
		settings = append(settings, newSetting(subject, percent, SRA, e.limit))
	}
	return settings
}

func (e borrowExperiment) settings() (settings []Setting) {
	for _, subject := range slices.Concat(e.groups...) {
		settings = append(settings, e.row(subject)...)
	}
	return settings
}

func (e borrowExperiment) report(results *Results) (page.Section, []string) {
	section, table := page.Section{Title: "Exchangeable machines"}, page.Table{}
	table.AddText("snapshot")
	table.AddNumbers("NLS", "SRA, no exchange")
	for _, percent := range e.percents() {
		table.AddNumbers(fmt.Sprintf("SRA, %d%%", percent))
	}
	for _, group := range e.groups {
		chart := page.Chart{Title: "SRA", XLabel: "borrowed, % of the leaves", YLabel: "imbalance, % of that without exchange", WholeX: true}
		for i, subject := range group {
			samples := results.imbalances(e.row(subject))[1:]
			series := page.Series{Name: page.Shorten(subject.Name, 30), Style: page.Marked, Color: page.Hue(i)}
			for j, percent := range append([]int{0}, e.percents()...) {
				series.Points = append(series.Points, samples[j].percentOf(samples[0].mean).at(float64(percent)))
			}
			chart.Series = append(chart.Series, series)
			table.AddRow(append([]string{subject.Name}, results.cells(e.row(subject))...)...)
		}
		section.Charts = append(section.Charts, chart)
	}
	section.Tables = []page.Table{table}
	return section, nil
}
