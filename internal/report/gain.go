package report

import (
	"fmt"
	"slices"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

// mostOfGain is the share of the plan's gain that makes a shorter plan worth a mention.
const mostOfGain = 0.9

func (v *view) gain() *page.Section {
	if v.plan.Moves() == 0 {
		return nil
	}
	whole := model.CurvePoint{Moves: v.plan.Moves(), Moved: v.moved, Imbalance: v.after}
	curve := []model.CurvePoint{{Moved: make([]int64, len(v.moved)), Imbalance: v.before}}
	for _, point := range v.Solution.Curve {
		if 0 < point.Moves && point.Moves < whole.Moves {
			curve = append(curve, point)
		}
	}
	curve = append(curve, whole)

	r := v.data[0]
	section := &page.Section{
		Title:      "Gain against cost",
		Paragraphs: []string{"Each point is a valid plan that the search met on its way."},
		Charts: []page.Chart{
			v.gainChart(curve, "By data moved", "% of all "+v.resource(r), func(point model.CurvePoint) float64 { return v.share(r, point.Moved[r]) }),
			v.gainChart(curve, "By moves", "moves", func(point model.CurvePoint) float64 { return float64(point.Moves) }),
		},
	}
	section.Charts[1].WholeX = true
	enough := slices.IndexFunc(curve, func(point model.CurvePoint) bool { return v.before-point.Imbalance >= mostOfGain*(v.before-v.after) })
	// Where the plan repairs, a shorter one may not.
	if 0 < enough && enough < len(curve)-1 && len(v.Replay.ViolationsBefore) == 0 {
		point := curve[enough]
		section.Paragraphs = append(section.Paragraphs, fmt.Sprintf(
			"One had %s of the gain after %s and %s of all %s. For a plan of that size, solve with --max-moves %d.",
			page.Percent(100*(v.before-point.Imbalance)/(v.before-v.after)), page.Counted(point.Moves, "move"),
			page.Percent(v.share(r, point.Moved[r])), v.resource(r), point.Moves))
	}
	return section
}

func (v *view) gainChart(curve []model.CurvePoint, title, label string, cost func(model.CurvePoint) float64) page.Chart {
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
	if v.LowerBound != nil {
		chart.Series = append(chart.Series, page.Level("lower bound", page.Green, *v.LowerBound, 0, last.X))
	}
	return chart
}
