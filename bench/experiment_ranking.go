package bench

import (
	"fmt"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// rankingExperiment is the main comparison: the three solvers on each snapshot.
// The paper's figures, by subject, may be nil.
func rankingExperiment(name, title string, subjects []*Subject, limit time.Duration, paper map[string]ranking, about string) experiment {
	settings := forEach(subjects, func(subject *Subject) []Setting { return trio(subject, limit) })
	return experiment{name, settings, func(results *Results) (page.Section, []string) {
		table := solverTable([]string{"before"}, "SRA's gain over NLS", "gain from exchange", "NLS moves", "SRA moves")
		chart := newRelativeChart("Ours", subjectNames(subjects))
		for _, subject := range subjects {
			settings := trio(subject, limit)
			ours := results.ranking(subject, limit)
			chart.add(results.imbalances(settings))
			row := append([]string{subject.Name, page.Points(results.outcomes[settings[0]][0].Before)}, results.cells(settings)...)
			table.AddRow(append(row, page.Percent(ours.gainOverNLS()), page.Percent(ours.exchangeGain()),
				page.Fixed(results.moves(usual(subject, NLS, limit)), 0), page.Fixed(results.moves(usual(subject, SRA, limit)), 0))...)
		}
		section := page.Section{Title: title, Paragraphs: []string{about}, Charts: []page.Chart{chart.Chart}, Tables: []page.Table{table}}
		if paper == nil {
			return section, nil
		}
		disagreements := addPaper(&section, results, subjects, limit, paper)
		return section, disagreements
	}}
}

// addPaper puts the paper's figures beside ours, and returns the disagreements.
func addPaper(section *page.Section, results *Results, subjects []*Subject, limit time.Duration, paper map[string]ranking) []string {
	table := page.Table{Caption: "The paper's figures beside ours"}
	table.AddColumns("snapshot")
	table.AddColumns("paper: NLS", "paper: SRA, no exchange", "paper: SRA",
		"paper: gain over NLS", "ours", "paper: gain from exchange", "ours")
	chart := newRelativeChart("The paper's, on its private data", subjectNames(subjects))
	var overNLS, fromExchange []string
	for _, subject := range subjects {
		ours, papers := results.ranking(subject, limit), paper[subject.Name]
		chart.add([]sample{{mean: papers.nls}, {mean: papers.noExchange}, {mean: papers.sra}})
		row := []string{subject.Name, page.Points(papers.nls), page.Points(papers.noExchange), page.Points(papers.sra)}
		compare := func(cases *[]string, gain func(ranking) float64) {
			row = append(row, page.Percent(gain(papers)), page.Percent(gain(ours)))
			if !alike(gain(ours), gain(papers)) {
				*cases = append(*cases, fmt.Sprintf("%s, %s against its %s", subject.Name, page.Percent(gain(ours)), page.Percent(gain(papers))))
			}
		}
		compare(&overNLS, ranking.gainOverNLS)
		compare(&fromExchange, ranking.exchangeGain)
		table.AddRow(row...)
	}
	section.Charts, section.Tables = append(section.Charts, chart.Chart), append(section.Tables, table)
	return append(disagreement("SRA's gain over NLS is not within a factor of two of the paper's on", overNLS),
		disagreement("The gain from exchange is not within a factor of two of the paper's on", fromExchange)...)
}

func (r *Results) ranking(subject *Subject, limit time.Duration) ranking {
	mean := func(solver Solver) float64 { return r.imbalance(usual(subject, solver, limit)).mean }
	return ranking{nls: mean(NLS), noExchange: mean(NoExchange), sra: mean(SRA)}
}

func (r *Results) imbalances(settings []Setting) (samples []sample) {
	for _, setting := range settings {
		samples = append(samples, r.imbalance(setting))
	}
	return samples
}

func (r *Results) cells(settings []Setting) (cells []string) {
	for _, sample := range r.imbalances(settings) {
		cells = append(cells, sample.String())
	}
	return cells
}

// relativeChart has a bar per solver in each category, in percent of NLS's. Snapshots whose
// imbalances differ a hundredfold then share an axis.
type relativeChart struct{ page.Chart }

func newRelativeChart(title string, categories []string) *relativeChart {
	chart := page.Chart{Title: title, YLabel: "imbalance, % of NLS's", Categories: categories}
	for _, solver := range Solvers() {
		chart.Series = append(chart.Series, solverSeries(solver, page.Bars))
	}
	return &relativeChart{chart}
}

// add fills the next category with one sample per series, of which the first is NLS's.
func (c *relativeChart) add(samples []sample) {
	for i, sample := range samples {
		series := &c.Series[i]
		series.Points = append(series.Points, sample.percentOf(samples[0].mean).at(float64(len(series.Points))))
	}
}
