package bench

import (
	"fmt"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// boundExperiment measures the solvers against a lower bound, as the paper does against a relaxation.
// The paper's range may be nil.
func boundExperiment(subjects []*Subject, limit time.Duration, paper *span) experiment {
	const boundTime = 4 // times a solver's, as the bound is run only once
	// A bound with exchange holds for all three solvers.
	withBound := func(subject *Subject) []Setting {
		return append(trio(subject, limit), usual(subject, SRA, limit).bound(boundTime*limit))
	}
	return experiment{"bound", forEach(subjects, withBound), func(results *Results) (page.Section, []string) {
		about := "No plan goes below the bound. The gap is the share of SRA's imbalance that lies above it: the most that a better search could gain."
		table := solverTable(nil, "lower bound", "SRA's gap")
		if paper != nil {
			table.AddColumns("paper")
			about += " The paper's range is that of its chart's labels, which we take to be gaps to its relaxation."
		}
		chart := newRelativeChart("Against the bound", subjectNames(subjects))
		chart.Series = append(chart.Series, solverSeries(LowerBound, page.Bars))
		var outside []string
		for _, subject := range subjects {
			chart.add(results.imbalances(withBound(subject)))
			row := append([]string{subject.Name}, results.cells(trio(subject, limit))...)
			least, gap, known := results.gap(usual(subject, SRA, limit))
			row = append(row, gapCells(least, gap, known)...)
			if paper != nil {
				row = append(row, paper.String())
				if known && !paper.holds(gap) {
					outside = append(outside, subject.Name+", "+page.Percent(gap))
				}
			}
			table.AddRow(row...)
		}
		section := page.Section{Title: "Against a lower bound", Paragraphs: []string{about}, Charts: []page.Chart{chart.Chart}, Tables: []page.Table{table}}
		return section, disagreement(fmt.Sprintf("SRA's gap lies outside the paper's %s on", paperGaps), outside)
	}}
}
