package report

import (
	"fmt"
	"slices"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
)

// mostOfGain is the share of the plan's gain that makes a shorter plan worth a mention.
const mostOfGain = 0.9

func (v *view) gain() *page.Section {
	m := v.Metrics
	if len(m.Curve) < 2 {
		return nil
	}
	curve := []result.CurvePoint{{Imbalance: m.ImbalanceBefore}}
	for _, point := range m.Curve {
		if point.Moves > 0 {
			curve = append(curve, point)
		}
	}
	data := &m.Resources[v.data[0]]
	copied := func(point result.CurvePoint) float64 { return data.Share(point.Moved[data.Name]) }
	gained := func(point result.CurvePoint) float64 { return m.ImbalanceBefore - point.Imbalance }
	whole := m.ImbalanceBefore - m.ImbalanceAfter
	section := &page.Section{
		Title:      "Gain against cost",
		Paragraphs: []string{"Each point is a valid plan that the search met on its way."},
		Charts: []page.Chart{
			v.gainChart(curve, "By data copied", "% of all "+name(data.Name), copied),
			v.gainChart(curve, "By moves", "moves", func(point result.CurvePoint) float64 { return float64(point.Moves) }),
		},
	}
	section.Charts[1].WholeX = true
	enough := slices.IndexFunc(curve, func(point result.CurvePoint) bool { return gained(point) >= mostOfGain*whole })
	// Where the plan repairs, a shorter one may not.
	if 0 < enough && enough < len(curve)-1 && len(m.ViolationsBefore) == 0 {
		point := curve[enough]
		section.Paragraphs = append(section.Paragraphs, fmt.Sprintf(
			"One had %s of the gain after %s and %s of all %s. For a plan of that size, solve with --max-moves %d.",
			page.Percent(100*gained(point)/whole), page.Counted(point.Moves, "move"),
			page.Percent(copied(point)), name(data.Name), point.Moves))
	}
	return section
}

func (v *view) gainChart(curve []result.CurvePoint, title, label string, cost func(result.CurvePoint) float64) page.Chart {
	plans := page.Series{Style: page.Marked, Color: page.Blue}
	for _, i := range spaced(len(curve)) {
		plans.Points = append(plans.Points, page.Point{X: cost(curve[i]), Y: curve[i].Imbalance})
	}
	if len(curve) > 40 { // dots would merge
		plans.Style = page.Line
	}
	last := plans.Points[len(plans.Points)-1]
	chart := page.Chart{Title: title, XLabel: label, YLabel: "imbalance", Series: []page.Series{
		plans, {Name: "this plan", Style: page.Ring, Color: page.Ink, Points: []page.Point{last}},
	}}
	if bound := v.Metrics.LowerBound; bound != nil && *bound > 0 {
		chart.Series = append(chart.Series, page.Level("lower bound", page.Green, *bound, 0, last.X))
	}
	return chart
}
