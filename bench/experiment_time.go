package bench

import (
	"time"

	"github.com/sra/sra/internal/report/page"
)

// timeExperiment varies the time limit. A solver paces itself to its limit, so each limit is a
// run of its own, not a moment of the longest.
func timeExperiment(subjects []*Subject, base time.Duration) experiment {
	limits := []time.Duration{base / 4, base / 2, base, 2 * base, 4 * base}
	settings := forEach(subjects, func(subject *Subject) []Setting {
		return forEach(limits, func(limit time.Duration) []Setting { return trio(subject, limit) })
	})
	return experiment{"time", settings, func(results *Results) (page.Section, []string) {
		section, table := page.Section{Title: "Run time"}, solverTable([]string{"time limit"}, "SRA's gain over NLS")
		for _, subject := range subjects {
			chart := page.Chart{Title: subject.Name, XLabel: "time limit, seconds", YLabel: "imbalance", LogX: true}
			for _, solver := range Solvers() {
				series := solverSeries(solver, page.Marked)
				for _, limit := range limits {
					series.Points = append(series.Points, results.imbalance(usual(subject, solver, limit)).at(limit.Seconds()))
				}
				chart.Series = append(chart.Series, series)
			}
			section.Charts = append(section.Charts, chart)
			for _, limit := range limits {
				row := append([]string{subject.Name, limit.String()}, results.cells(trio(subject, limit))...)
				table.AddRow(append(row, page.Percent(results.ranking(subject, limit).gainOverNLS()))...)
			}
		}
		section.Tables = []page.Table{table}
		return section, nil
	}}
}
