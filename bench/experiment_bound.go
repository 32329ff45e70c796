package bench

import (
	"fmt"
	"time"

	"github.com/sra/sra/internal/page"
)

// boundExperiment measures the solvers against a lower bound, as the paper does against a relaxation.
type boundExperiment struct {
	subjects []*Subject
	limit    time.Duration
	paper    *span // nil if the paper has no figures
}

// boundTime is how many times longer than a solver the bound may take. It is run only once.
const boundTime = 4

func (boundExperiment) name() string { return "bound" }

// row returns the solvers, then a bound with exchange, which holds for all three.
func (e boundExperiment) row(subject *Subject) []Setting {
	return append(trio(subject, e.limit), usual(subject, SRA, e.limit).bound(boundTime*e.limit))
}

func (e boundExperiment) settings() (settings []Setting) {
	for _, subject := range e.subjects {
		settings = append(settings, e.row(subject)...)
	}
	return settings
}

func (e boundExperiment) report(results *Results) (page.Section, []string) {
	about := "No plan goes below the bound. The gap is the share of SRA's imbalance that lies above it: the most that a better search could gain."
	table := page.Table{}
	table.AddText("snapshot")
	table.AddNumbers("NLS", "SRA, no exchange", "SRA", "lower bound", "SRA's gap")
	if e.paper != nil {
		table.AddNumbers("paper")
		about += " The paper's range is that of its chart's labels, which we take to be gaps to its relaxation."
	}
	chart := newRelativeChart("Against the bound", subjectNames(e.subjects))
	chart.Series = append(chart.Series, lowerBound.series(page.Bars))
	var outside []string
	for _, subject := range e.subjects {
		chart.add(results.imbalances(e.row(subject)))
		row := append([]string{subject.Name}, results.cells(trio(subject, e.limit))...)
		least, gap, known := results.gap(usual(subject, SRA, e.limit))
		if row = append(row, gapCells(least, gap, known)...); e.paper != nil {
			row = append(row, e.paper.String())
			if known && !e.paper.holds(gap) {
				outside = append(outside, subject.Name+", "+page.Percent(gap))
			}
		}
		table.AddRow(row...)
	}
	section := page.Section{Title: "Against a lower bound", Paragraphs: []string{about}, Charts: []page.Chart{chart.Chart}, Tables: []page.Table{table}}
	return section, disagreement(fmt.Sprintf("SRA's gap lies outside the paper's %s on", paperGaps), outside)
}
