package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// pool is a pool's part in the plan. A move counts for the pool to which it goes.
type pool struct {
	name     string
	machines []model.MachineID
	peaks    []result.Hottest // by resource
	highest  float64          // share of a capacity, before or after
	moves    int
	copied   int64
	seconds  float64 // until its last move has ended, if there is a schedule
}

// sumUpPools leaves out a pool that has no machine.
func (v *view) sumUpPools() []*pool {
	pools, byName := make([]*pool, len(v.p.Pools)), map[string]*pool{}
	for i, machines := range v.p.PoolMembers() {
		pools[i] = &pool{name: v.p.Pools[i], machines: machines}
		byName[v.p.Pools[i]] = pools[i]
	}
	for _, h := range v.Metrics.Hottest {
		pool := byName[h.Pool]
		pool.peaks = append(pool.peaks, h)
		if h.Base == result.OfCapacity {
			pool.highest = max(pool.highest, h.Before.Percent, h.After.Percent)
		}
	}
	for row, move := range slices.Concat(v.Plan.Waves...) {
		pool := pools[v.p.Machines[move.To].Pool]
		pool.moves++
		pool.copied += v.network.Size(move.Shard)
		if v.Schedule != nil {
			pool.seconds = max(pool.seconds, v.Schedule.End[row])
		}
	}
	return only(pools, func(p *pool) bool { return len(p.machines) > 0 })
}

// copyShare returns an amount of the copied resource in percent of what the whole plan copies.
func (v *view) copyShare(amount int64) float64 {
	return 100 * v.p.Resources[v.network.Copied].Value(amount) / cmp.Or(v.Metrics.Resources[v.network.Copied].Moved, 1)
}

func (v *view) formatCopied(amount int64) string {
	return v.p.Resources[v.network.Copied].Format(amount)
}

// poolCost reads as in "peak 69.0% → 54.3%; copies 10.6 TiB, 75% of the plan, in 15 h 33 min".
func (v *view) poolCost(p *pool) string {
	text := "copies nothing"
	if p.moves > 0 {
		text = fmt.Sprintf("copies %s, %.0f%% of the plan", v.formatCopied(p.copied), v.copyShare(p.copied))
	}
	if p.seconds > 0 {
		text += ", in " + page.Duration(p.seconds)
	}
	for _, h := range highest(only(p.peaks, func(h result.Hottest) bool { return h.Base == result.OfCapacity }), 1) {
		text = fmt.Sprintf("peak %s %s → %s; %s", name(h.Resource), page.Percent(h.Before.Percent), page.Percent(h.After.Percent), text)
	}
	return text
}

// poolTable has the pools that copy most.
func (v *view) poolTable(most int) page.Table {
	table := page.NewTable("pool", "machines", "moves", "copied", "of the plan")
	if v.Schedule != nil {
		table.AddColumns("done after")
	}
	if len(v.pools) == 1 || v.Metrics.Moves == 0 {
		return table
	}
	for _, p := range top(v.pools, most, func(p *pool) float64 { return float64(p.copied) }) {
		row := []string{name(p.name), page.Count(len(p.machines)), page.Count(p.moves), v.formatCopied(p.copied), page.Percent(v.copyShare(p.copied))}
		table.AddRow(first(append(row, page.Duration(p.seconds)), len(table.Columns))...)
	}
	table.Footnote = leftOut(len(table.Rows), len(v.pools), "that copy most", "the plan table")
	return table
}

func (v *view) byPool() *page.Section {
	section := &page.Section{Title: "Peaks", Tables: []page.Table{v.hottestTable(mostRows)}, Paragraphs: append(v.peakBounds(mostRows),
		"“Filled to” is the highest that the plan raises any machine, in any order in which its moves may run.",
	)}
	if table := v.poolTable(mostRows); len(table.Rows) > 0 {
		section.Title, section.Tables = "By pool", append([]page.Table{table}, section.Tables...)
		section.Paragraphs = append(v.poolAdvice(), section.Paragraphs...)
	}
	return section
}

// poolAdvice speaks up where most of the copying goes to a pool that needs no repair, and is cooler than another.
func (v *view) poolAdvice() []string {
	if len(v.pools) < 2 {
		return nil
	}
	costly := top(v.pools, 1, func(p *pool) float64 { return float64(p.copied) })[0]
	hotter := slices.ContainsFunc(v.pools, func(p *pool) bool { return p.highest > costly.highest && p.moves > 0 })
	misplaced := slices.ContainsFunc(v.Metrics.ViolationsBefore, func(broken constraints.Violation) bool { return broken.Resource == "" })
	overfull := slices.ContainsFunc(costly.machines, func(m model.MachineID) bool { return v.overLimit(v.Replay.Before, m) >= 0 })
	if v.copyShare(costly.copied) < 50 || !hotter || misplaced || overfull {
		return nil
	}
	var others []string
	for _, p := range only(v.pools, func(p *pool) bool { return p != costly && p.moves > 0 }) {
		others = append(others, name(p.name))
	}
	return []string{fmt.Sprintf("Pool %s takes %.0f%% of the copying, though no machine of it is above %s. To leave it alone, add --pool %s.",
		name(costly.name), v.copyShare(costly.copied), page.Percent(costly.highest), page.Shorten(strings.Join(others, ","), longestText))}
}
