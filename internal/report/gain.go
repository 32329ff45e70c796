package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// budgetShares are the parts of a plan's optional copying at which its gain is shown.
var budgetShares = []float64{0.1, 0.25, 0.5, 0.75}

// A plan gets no curve if less than leastOptional of its copying could be left out, or if it has fewer
// than leastMoves, as parts of those say little about whole shards.
const leastOptional, leastMoves = 0.1, 10

// option is a point on the curve of gain against cost.
type option struct {
	label, flag string
	copied      int64
	seconds     float64
	loads       model.Matrix
}

func (v *view) gain() *page.Section {
	options := v.cheaperOptions()
	if options == nil {
		return nil
	}
	resource := &v.p.Resources[v.network.Copied]
	unit, perUnit := v.copiedUnit()
	byData := page.Chart{Title: "By data copied", XLabel: unit, YLabel: "hottest machine, %", NoZero: true}
	byTime := page.Chart{Title: "By time", YLabel: byData.YLabel, NoZero: true}
	table := page.NewTable("flag", "copied")
	var seconds float64
	if v.Schedule != nil {
		byTime.XLabel, seconds = timeUnit(v.Schedule.Duration)
		table.AddColumns("takes")
	}
	for _, o := range options {
		table.AddRow(first([]string{o.flag, resource.Format(o.copied), page.Duration(o.seconds)}, len(table.Columns))...)
	}
	for i, h := range highest(v.Metrics.Hottest, mostResources) {
		data := page.Series{Name: v.subject(h), Style: page.Marked, Color: page.Hue(i)}
		time := data
		table.AddColumns(data.Name)
		for row, o := range options {
			peak := v.peakOf(h, o.loads)
			data.Points = append(data.Points, page.Point{X: resource.Value(o.copied) / perUnit, Y: peak})
			time.Points = append(time.Points, page.Point{X: o.seconds / seconds, Y: peak})
			table.Rows[row] = append(table.Rows[row], page.Percent(peak))
		}
		byData.Series, byTime.Series = append(byData.Series, data), append(byTime.Series, time)
	}
	for _, o := range options {
		byData.Labels = append(byData.Labels, o.label)
	}
	byTime.Labels = byData.Labels
	section := &page.Section{Title: "Gain against cost", Charts: []page.Chart{byData}, Tables: []page.Table{table}, Paragraphs: []string{
		"What less copying would reach. Add a point's flag to the same command to get its plan. " +
			"The points are estimates from the parts of this plan that gain most, so the real plan may end several points cooler or hotter.",
	}}
	if v.Schedule != nil {
		section.Charts = append(section.Charts, byTime)
	}
	return section
}

// cheaperOptions returns the snapshot, some budgets and the plan, or nil if hardly any copying is optional.
func (v *view) cheaperOptions() []option {
	var all int64
	for _, pool := range v.pools {
		all += pool.copied
	}
	if all == 0 || v.Metrics.Moves < leastMoves {
		return nil
	}
	// Promotions copy nothing, so every budget has them.
	savings := diagnose.NewSavings(v.Replay.Ending.Problem, &v.Metrics.Options, v.Replay.Placement)
	optional := float64(all - savings.Forced)
	if optional < leastOptional*float64(all) {
		return nil
	}
	options := []option{{flag: "no plan", loads: v.Replay.Before}}
	for _, share := range budgetShares {
		label, budget := v.roundBudget(float64(savings.Forced) + share*optional)
		if budget > options[len(options)-1].copied && budget < all {
			loads, seconds := savings.Spend(budget)
			options = append(options, option{label, "--max-moved " + v.resource(v.network.Copied) + "=" + label, budget, seconds, loads})
		}
	}
	plan := option{label: "this plan", flag: "this plan", copied: all, loads: v.Replay.After}
	if v.Schedule != nil {
		plan.seconds = v.Schedule.Duration
		for i := range options { // a schedule takes longer than its busiest machine
			options[i].seconds *= v.Schedule.Duration / v.Schedule.Bottleneck.Seconds
		}
	}
	return append(options, plan)
}

// roundBudget rounds an amount of the copied resource up to two digits, and spells it for a flag.
func (v *view) roundBudget(amount float64) (text string, rounded int64) {
	resource := &v.p.Resources[v.network.Copied]
	value := amount * resource.Value(1)
	unit, perUnit := "", 1.0
	if resource.BytesPerUnit() > 0 {
		unit, perUnit = sizeUnit(resource, value)
	}
	digits := 1 - int(math.Floor(math.Log10(max(value/perUnit, 1e-9))))
	number := math.Ceil(value/perUnit*math.Pow10(digits)) / math.Pow10(digits)
	return strconv.FormatFloat(number, 'f', max(0, digits), 64) + unit, int64(number * perUnit / resource.Value(1))
}

// copiedUnit returns a unit for an axis that reaches all that the plan copies.
func (v *view) copiedUnit() (unit string, perUnit float64) {
	resource := &v.p.Resources[v.network.Copied]
	if resource.BytesPerUnit() == 0 {
		return name(resource.Name), 1
	}
	return sizeUnit(resource, v.Metrics.Resources[v.network.Copied].Moved)
}

// sizeUnit returns the unit in which a size is written, such as TiB, and the value of one.
func sizeUnit(resource *model.Resource, value float64) (unit string, perUnit float64) {
	_, unit, _ = strings.Cut(resource.FormatValue(value), " ")
	return unit, (&model.Resource{Unit: unit}).BytesPerUnit() / resource.BytesPerUnit()
}

// peakOf returns the level of the hottest machine, under these loads, in the pool and resource of h.
func (v *view) peakOf(h result.Hottest, loads model.Matrix) float64 {
	r := v.p.ResourceNamed(h.Resource)
	pool := v.pools[slices.IndexFunc(v.pools, func(p *pool) bool { return p.name == h.Pool })]
	return v.level(loads, v.fullest(pool.machines, loads, r), r)
}
