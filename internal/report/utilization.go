package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// profile is one resource on the machines of one pool.
type profile struct {
	pool     model.PoolID
	resource int
	machines []model.MachineID // of the pool, kept or not
	uneven   float64           // their summed distance from the target at the start, in points
}

func (v *view) utilization() *page.Section {
	section := &page.Section{Title: "Utilization", Paragraphs: []string{
		"Before and after are each sorted from the fullest machine to the emptiest. A balanced pool lies flat on its target.",
	}}
	keptBefore := v.p.Kept(v.p.Borrowed())
	profiles := v.profiles()
	if len(profiles) > mostCharts {
		slices.SortStableFunc(profiles, func(a, b profile) int { return cmp.Compare(b.uneven, a.uneven) })
		section.Paragraphs[0] += fmt.Sprintf(" These are the %d most uneven charts of %s.", mostCharts, page.Count(len(profiles)))
	}
	for _, profile := range first(profiles, mostCharts) {
		before, after := v.levels(profile, v.Replay.Before, keptBefore), v.levels(profile, v.Replay.After, v.Replay.Kept)
		section.Charts = append(section.Charts, v.profileChart(profile, before, after))
	}
	return section
}

func (v *view) profiles() []profile {
	p := v.p
	members := make([][]model.MachineID, len(p.Pools))
	for m := range p.Machines {
		members[p.Machines[m].Pool] = append(members[p.Machines[m].Pool], model.MachineID(m))
	}
	var profiles []profile
	for pool, machines := range members {
		for r := range p.Resources {
			profile := profile{pool: model.PoolID(pool), resource: r, machines: machines}
			for _, m := range machines {
				profile.uneven += math.Abs(v.measure.Deviation(m, r, v.Replay.Before.Row(int(m))[r]))
			}
			if len(machines) > 0 {
				profiles = append(profiles, profile)
			}
		}
	}
	return profiles
}

// levels returns the utilization of the profile's kept machines that have the resource.
func (v *view) levels(profile profile, loads model.Matrix, kept []bool) []float64 {
	levels, r := make([]float64, 0, len(profile.machines)), profile.resource
	for _, m := range profile.machines {
		if kept[m] && v.measure.PerUnit(m)[r] > 0 {
			levels = append(levels, v.measure.Utilization(m, r, loads.Row(int(m))[r]))
		}
	}
	return levels
}

// fewMachines is the most that a chart shows as a pair of bars each.
const fewMachines = 16

func (v *view) profileChart(profile profile, before, after []float64) page.Chart {
	r := profile.resource
	chart := page.Chart{Title: v.measured(r, profile.machines...), XLabel: "machines, fullest first", YLabel: "utilization, %", WholeX: true}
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
	limit := math.Inf(1)
	for _, m := range profile.machines {
		if arrival := v.Limits.Arrival.Row(int(m))[r]; v.Replay.Kept[m] && arrival < v.Limits.Capacity.Row(int(m))[r] {
			limit = min(limit, v.measure.Utilization(m, r, arrival))
		}
	}
	if !math.IsInf(limit, 1) {
		chart.Series = append(chart.Series, page.Level("lowest limit", page.Purple, limit, from, to))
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
