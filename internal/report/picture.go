package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// overview returns the picture for the first screen. Where that cannot name every machine, it names
// the extremes of the hottest pools, and a section has them all, if that stays small.
func (v *view) overview() (*page.Picture, *page.Section) {
	all := &page.Picture{}
	if len(v.p.Machines) <= mostPictured {
		all = v.picture(v.pools, v.machineRows)
		if all.FitsScreen() {
			return all, nil
		}
	}
	pools := top(v.pools, page.ScreenColumns(len(v.gauges)), func(p *pool) float64 { return p.highest })
	brief := v.picture(pools, v.briefRows)
	if slices.ContainsFunc(pools, func(p *pool) bool { return len(p.machines) > page.ScreenRows }) {
		brief.Note += " A row of several machines shows the fullest of them."
	}
	if len(pools) < len(v.pools) {
		brief.Note += fmt.Sprintf(" These are the %d hottest of %s.", len(pools), page.Counted(len(v.pools), "pool"))
	}
	if all.Groups == nil {
		return brief, nil
	}
	return brief, &page.Section{Title: "Every machine", Picture: all}
}

func (v *view) picture(pools []*pool, rows func(machines []model.MachineID, gauges []int) []page.Row) *page.Picture {
	picture := &page.Picture{}
	if slices.ContainsFunc(v.gauges, func(r int) bool { return v.p.Resources[r].BalanceOnly }) {
		picture.Note = relativeNote
	}
	for _, pool := range pools {
		gauges := only(v.gauges, func(r int) bool {
			return r == v.gauges[0] || slices.ContainsFunc(pool.peaks, func(h result.Hottest) bool { return h.Resource == v.p.Resources[r].Name })
		})
		group := page.Group{Rows: rows(v.fullestFirst(pool.machines), gauges)}
		for _, r := range gauges {
			group.Gauges = append(group.Gauges, v.gauge(r)+", %")
		}
		if len(v.pools) > 1 {
			group.Title, group.Detail = name(pool.name), v.poolCost(pool)
		}
		picture.Groups = append(picture.Groups, group)
		for _, row := range group.Rows {
			for _, bar := range only(row.Bars, func(bar *page.Bar) bool { return bar != nil }) {
				picture.Legend = append(picture.Legend, bar.Marks...)
			}
		}
	}
	picture.Legend = legend(picture.Legend)
	return picture
}

// legend keeps one mark of each name. A limit that is the same on all machines gets its level.
func legend(marks []page.Mark) (named []page.Mark) {
	for len(marks) > 0 {
		mark := marks[0]
		differs := slices.ContainsFunc(marks, func(other page.Mark) bool {
			return other.Name == mark.Name && math.Abs(other.Percent-mark.Percent) > 0.1
		})
		marks = only(marks, func(other page.Mark) bool { return other.Name != mark.Name })
		if !differs && mark.Kind != page.Target {
			mark.Name += fmt.Sprintf(", %.3g%%", mark.Percent)
		}
		named = append(named, mark)
	}
	return named
}

// pictured picks the resources to draw: those that a move copies, and then the hottest.
func (v *view) pictured() []int {
	resources, heat := slices.Clone(v.shown), make([]float64, len(v.p.Resources))
	for r, resource := range v.Metrics.Resources {
		heat[r] = max(resource.PeakBefore, resource.PeakAfter)
	}
	heat[v.network.Copied] = math.Inf(1)
	slices.SortStableFunc(resources, func(a, b int) int { return cmp.Compare(heat[b], heat[a]) })
	return first(resources, summaryResources)
}

// fullestFirst sorts machines by the first resource of the picture, as they start.
func (v *view) fullestFirst(machines []model.MachineID) []model.MachineID {
	level := func(m model.MachineID) float64 { return v.level(v.Replay.Before, m, v.gauges[0]) }
	return slices.SortedStableFunc(slices.Values(machines), func(a, b model.MachineID) int { return cmp.Compare(level(b), level(a)) })
}

func (v *view) machineRows(machines []model.MachineID, gauges []int) (rows []page.Row) {
	for _, m := range machines {
		row := page.Row{Name: v.label(v.p.Machines[m].ID), Tag: v.Replay.Role(m)}
		if row.Name != v.machine(m) {
			row.FullName = v.machine(m)
		}
		for _, r := range gauges {
			row.Bars = append(row.Bars, v.bar(m, r))
		}
		rows = append(rows, row)
	}
	return rows
}

// briefRows fits any number of sorted machines into one column. It names the first, and the hottest
// in each resource before and after. The others stand in bands of equal size.
func (v *view) briefRows(machines []model.MachineID, gauges []int) []page.Row {
	const named, bands = 10, page.ScreenRows - 10
	if len(machines) <= page.ScreenRows {
		return v.machineRows(machines, gauges)
	}
	var hottest []model.MachineID
	for _, r := range gauges {
		for _, loads := range []model.Matrix{v.Replay.Before, v.Replay.After} {
			hottest = append(hottest, v.fullest(machines, loads, r))
		}
	}
	leading := top(machines, named, func(m model.MachineID) float64 { return float64(min(0, slices.Index(hottest, m))) })
	rest := only(machines, func(m model.MachineID) bool { return !slices.Contains(leading, m) })
	rows := v.machineRows(leading, gauges)
	for i := range bands {
		rows = append(rows, v.band(rest[i*len(rest)/bands:(i+1)*len(rest)/bands], gauges))
	}
	return rows
}

// band gives some machines one row, with their highest levels, and the marks of the fullest.
func (v *view) band(machines []model.MachineID, gauges []int) page.Row {
	if len(machines) == 1 {
		return v.machineRows(machines, gauges)[0]
	}
	row := page.Row{Name: "the next " + page.Count(len(machines)), Band: true, Bars: make([]*page.Bar, len(gauges))}
	for i, r := range gauges {
		before, after := v.bar(v.fullest(machines, v.Replay.Before, r), r), v.bar(v.fullest(machines, v.Replay.After, r), r)
		if before != nil && after != nil {
			after.Before, after.OverBefore = before.Before, before.OverBefore
			row.Bars[i] = after
		}
	}
	return row
}

func (w words) fullest(machines []model.MachineID, loads model.Matrix, r int) model.MachineID {
	return slices.MaxFunc(machines, func(a, b model.MachineID) int { return cmp.Compare(w.level(loads, a, r), w.level(loads, b, r)) })
}

// commonDomain returns what follows the host in most machines' names, as in ip-10-0-3-17.ec2.internal.
func commonDomain(p *model.Problem) string {
	counts := map[string]int{}
	for _, machine := range p.Machines {
		if _, domain, found := strings.Cut(machine.ID, "."); found {
			counts[domain]++
			if counts[domain] > max(1, len(p.Machines)/2) {
				return "." + domain
			}
		}
	}
	return ""
}

// label fits a machine's name into the first screen, whose columns are narrow if it has many bars.
func (v *view) label(id string) string {
	const fewBars, wide, narrow = 2 * page.ScreenRows, 40, 20
	most := narrow
	if len(v.p.Machines)*len(v.gauges) <= fewBars {
		most = wide
	}
	label := []rune(page.Name(strings.TrimSuffix(id, v.domain)))
	if len(label) > most { // the names of a cluster differ at their ends
		return "…" + string(label[len(label)-most+1:])
	}
	return string(label)
}

// bar returns nil if machine m has none of resource r.
func (v *view) bar(m model.MachineID, r int) *page.Bar {
	if v.measure.PerUnit(m)[r] == 0 {
		return nil
	}
	over := func(loads model.Matrix) bool { return loads.Row(int(m))[r] > v.Limits.Arrival.Row(int(m))[r] }
	bar := &page.Bar{
		Before: v.level(v.Replay.Before, m, r), OverBefore: over(v.Replay.Before),
		After: v.level(v.Replay.After, m, r), OverAfter: over(v.Replay.After),
	}
	if v.Replay.Kept[m] {
		target := v.measure.Target(v.p.Machines[m].Pool)[r]
		bar.Marks = append(bar.Marks, page.Mark{Name: "target", Kind: page.Target, Percent: v.measure.Whole(m, r, target)})
	}
	if rule, limit := v.Limits.Tightest(m, r); rule != constraints.RuleCapacity {
		bar.Marks = append(bar.Marks, page.Mark{Name: v.Limits.LimitName(rule, m, r), Kind: page.SoftLimit, Percent: v.measure.Percent(m, r, limit)})
	}
	if full := v.measure.Whole(m, r, 100); full < 99.9 { // a watermark
		bar.Marks = append(bar.Marks, page.Mark{Name: v.Limits.LimitName(constraints.RuleCapacity, m, r), Kind: page.HardLimit, Percent: full})
	}
	return bar
}
