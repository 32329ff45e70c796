package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

// profile is one resource on the machines of one pool.
type profile struct {
	pool     model.PoolID
	resource int
	machines []model.MachineID // of the pool, kept or not
	// The summed distance of the kept machines from the target, in points.
	before, after float64
}

func (v *view) utilization() *page.Section {
	profiles := v.profiles()
	all := len(profiles)
	section := &page.Section{Title: "Utilization", Paragraphs: []string{
		"Before and after are each sorted from the fullest machine to the emptiest. A balanced cluster lies flat on the target.",
	}}
	if all > mostCharts {
		slices.SortStableFunc(profiles, func(a, b profile) int { return cmp.Compare(max(b.before, b.after), max(a.before, a.after)) })
		section.Paragraphs[0] += fmt.Sprintf(" The charts show the %d most uneven of the table's rows.", mostCharts)
	}
	table := page.Table{}
	table.AddText("resource")
	table.AddNumbers("target", "fullest before", "fullest during the moves", "fullest after", "emptiest before", "emptiest after",
		"points off before", "points off after")
	for i, profile := range profiles[:min(all, mostRows)] {
		before, after := v.levels(profile, v.Replay.Before, v.keptBefore), v.levels(profile, v.Replay.After, v.Replay.Kept)
		table.AddRow(v.title(profile), page.Percent(v.measure.Target(profile.pool)[profile.resource]),
			extreme(v.levels(profile, v.Replay.Before, nil), slices.Max), extreme(v.levels(profile, v.Replay.Peak, nil), slices.Max),
			extreme(v.levels(profile, v.Replay.After, nil), slices.Max), extreme(before, slices.Min), extreme(after, slices.Min),
			page.Points(profile.before), page.Points(profile.after))
		if i < mostCharts {
			section.Charts = append(section.Charts, v.profileChart(profile, before, after))
		}
	}
	table.Footnote = leftOut(len(table.Rows), all, "most uneven", "the utilization table")
	section.Tables = []page.Table{table}
	return section
}

func (v *view) profiles() []profile {
	p := v.Problem
	members := make([][]model.MachineID, len(p.Pools))
	for m := range p.Machines {
		members[p.Machines[m].Pool] = append(members[p.Machines[m].Pool], model.MachineID(m))
	}
	var profiles []profile
	for pool, machines := range members {
		for r := range p.Resources {
			profile := profile{pool: model.PoolID(pool), resource: r, machines: machines}
			for _, m := range machines {
				if v.keptBefore[m] {
					profile.before += math.Abs(v.measure.Deviation(m, r, v.Replay.Before.Row(int(m))[r]))
				}
				if v.Replay.Kept[m] {
					profile.after += math.Abs(v.measure.Deviation(m, r, v.Replay.After.Row(int(m))[r]))
				}
			}
			if len(machines) > 0 {
				profiles = append(profiles, profile)
			}
		}
	}
	return profiles
}

func (v *view) title(profile profile) string {
	if len(v.Problem.Pools) == 1 {
		return v.resource(profile.resource)
	}
	return v.resource(profile.resource) + " in pool " + name(v.Problem.Pools[profile.pool])
}

// levels returns the utilization of the profile's machines that have the resource: of those marked
// in kept, or of all if that is nil.
func (v *view) levels(profile profile, loads model.Matrix, kept []bool) []float64 {
	levels, r := make([]float64, 0, len(profile.machines)), profile.resource
	for _, m := range profile.machines {
		if (kept == nil || kept[m]) && v.measure.PerUnit(m)[r] > 0 {
			levels = append(levels, v.measure.Utilization(m, r, loads.Row(int(m))[r]))
		}
	}
	return levels
}

func extreme(levels []float64, pick func([]float64) float64) string {
	if len(levels) == 0 {
		return page.Missing
	}
	return page.Percent(pick(levels))
}

// fewMachines is the most that a chart shows as a pair of bars each.
const fewMachines = 16

func (v *view) profileChart(profile profile, before, after []float64) page.Chart {
	chart := page.Chart{Title: v.title(profile), XLabel: "machines, fullest first", YLabel: "utilization, %", WholeX: true}
	count, style := max(len(before), len(after)), page.Line
	from, to := 0.0, float64(count-1)
	if count <= fewMachines {
		style, from, to = page.Bars, -0.5, to+0.5
		for rank := range count {
			chart.Categories = append(chart.Categories, page.Count(rank+1))
		}
	}
	chart.Series = []page.Series{
		{Name: "before", Style: style, Color: page.Orange, Points: descending(before)},
		{Name: "after", Style: style, Color: page.Blue, Points: descending(after)},
		page.Level("target", page.Ink, v.measure.Target(profile.pool)[profile.resource], from, to),
	}
	if ceiling, set := v.Options.MaxUtilization[v.Problem.Resources[profile.resource].Name]; set {
		chart.Series = append(chart.Series, page.Level("ceiling", page.Purple, ceiling, from, to))
	}
	return chart
}

// descending sorts levels and samples them by rank. The fullest and the emptiest are always kept.
func descending(levels []float64) []page.Point {
	slices.Sort(levels)
	var points []page.Point
	for _, rank := range spaced(len(levels)) {
		points = append(points, page.Point{X: float64(rank), Y: levels[len(levels)-1-rank]})
	}
	return points
}

// spaced picks up to chartPoints of count positions, evenly, with the first and the last.
func spaced(count int) []int {
	picks := make([]int, min(count, chartPoints))
	for i := range picks {
		picks[i] = i * (count - 1) / max(1, len(picks)-1)
	}
	return picks
}
