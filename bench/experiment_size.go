package bench

import (
	"fmt"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// sizeExperiment varies the number of machines, with time in proportion.
func sizeExperiment(recipes []*Subject, scale Scale) experiment {
	type sized struct {
		recipe  string
		leaves  int
		subject *Subject
		limit   time.Duration
	}
	var sizes []sized
	for _, base := range recipes {
		sizes = append(sizes, sized{base.Name, scale.Leaves, base, scale.TimeLimit})
		for _, factor := range []int{2, 5} {
			larger := generated(factor*scale.Leaves, base.Name)[0]
			larger.Name = fmt.Sprintf("%s-%d", base.Name, factor*scale.Leaves)
			sizes = append(sizes, sized{base.Name, factor * scale.Leaves, larger, time.Duration(factor) * scale.TimeLimit})
		}
	}
	settings := forEach(sizes, func(size sized) []Setting { return trio(size.subject, size.limit) })
	return experiment{"size", settings, func(results *Results) (page.Section, []string) {
		table := solverTable([]string{"machines", "time limit"}, "SRA's gain over NLS", "paper")
		chart := newRelativeChart("By number of machines", nil)
		var outside []string
		for _, size := range sizes {
			settings, gain := trio(size.subject, size.limit), results.ranking(size.subject, size.limit).gainOverNLS()
			chart.Categories = append(chart.Categories, size.recipe+", "+page.Count(size.leaves))
			chart.add(results.imbalances(settings))
			row := append([]string{size.recipe, page.Count(size.leaves), size.limit.String()}, results.cells(settings)...)
			table.AddRow(append(row, page.Percent(gain), paperSizeGains.String())...)
			if !paperSizeGains.holds(gain) {
				outside = append(outside, fmt.Sprintf("%s with %s machines, %s", size.recipe, page.Count(size.leaves), page.Percent(gain)))
			}
		}
		section := page.Section{Title: "Cluster size", Charts: []page.Chart{chart.Chart}, Tables: []page.Table{table}, Paragraphs: []string{
			"Time grows with the machines. The paper's range is that of its chart's labels, which we take to be gains over NLS.",
		}}
		return section, disagreement(fmt.Sprintf("SRA's gain over NLS lies outside the paper's %s on", paperSizeGains), outside)
	}}
}
