package bench

import (
	"time"

	"github.com/sra/sra/internal/page"
)

// timeExperiment varies the time limit. A solver paces itself to its limit, so each limit is a
// run of its own, not a moment of the longest.
type timeExperiment struct {
	subjects []*Subject
	limit    time.Duration
}

func (timeExperiment) name() string { return "time" }

func (e timeExperiment) limits() []time.Duration {
	return []time.Duration{e.limit / 4, e.limit / 2, e.limit, 2 * e.limit, 4 * e.limit}
}

func (e timeExperiment) settings() (settings []Setting) {
	for _, subject := range e.subjects {
		for _, limit := range e.limits() {
			settings = append(settings, trio(subject, limit)...)
		}
	}
	return settings
}

func (e timeExperiment) report(results *Results) (page.Section, []string) {
	section, table := page.Section{Title: "Run time"}, page.Table{}
	table.AddText("snapshot")
	table.AddNumbers("time limit", "NLS", "SRA, no exchange", "SRA", "SRA's gain over NLS")
	for _, subject := range e.subjects {
		chart := page.Chart{Title: subject.Name, XLabel: "time limit, seconds", YLabel: "imbalance", LogX: true}
		for _, solver := range Solvers() {
			series := solver.series(page.Marked)
			for _, limit := range e.limits() {
				series.Points = append(series.Points, results.imbalance(usual(subject, solver, limit)).at(limit.Seconds()))
			}
			chart.Series = append(chart.Series, series)
		}
		section.Charts = append(section.Charts, chart)
		for _, limit := range e.limits() {
			row := append([]string{subject.Name, limit.String()}, results.cells(trio(subject, limit))...)
			table.AddRow(append(row, page.Percent(results.ranking(subject, limit).gainOverNLS()))...)
		}
	}
	section.Tables = []page.Table{table}
	return section, nil
}
