package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// The caps of the map of indexes.
const (
	mappedIndexes  = 16
	mappedMachines = 48
)

// generation matches the date or the counter that ends the name of one index of a series.
var generation = regexp.MustCompile(`\d{4}[._-]?\d\d([._-]?\d\d){0,2}(-\d+)?$`)

// indexSum is what the plan does to an index, or to a series of them.
type indexSum struct {
	name          string
	copies, moves int
	size, copied  int64
	onMap         *page.MapRow
}

func (v *view) byIndex() *page.Section {
	if len(v.p.Indexes) <= 1 {
		return nil
	}
	section := &page.Section{Title: "By index"}
	sums, of := v.sumUpIndexes(func(index string) string { return index })
	section.Tables = []page.Table{v.indexTable("index", sums)}
	if len(sums) > mappedIndexes {
		series, seriesOf := v.sumUpIndexes(func(index string) string { return generation.ReplaceAllString(index, "*") })
		if len(series) < len(sums) {
			sums, of = series, seriesOf
			section.Tables = append([]page.Table{v.indexTable("series", series)}, section.Tables...)
		}
	}
	section.Map = v.indexMap(sums, of)
	return section
}

// sumUpIndexes adds up the indexes that get the same label. It returns the sums, those that are copied
// most first, and the sum of each index.
func (v *view) sumUpIndexes(label func(index string) string) (sums, of []*indexSum) {
	byLabel := map[string]*indexSum{}
	of = []*indexSum{model.NoIndex: {}}
	for _, index := range v.p.Indexes[1:] {
		name := label(index.Name)
		if byLabel[name] == nil {
			byLabel[name] = &indexSum{name: name}
			sums = append(sums, byLabel[name])
		}
		of = append(of, byLabel[name])
	}
	for s, shard := range v.p.Shards {
		of[shard.Index].copies++
		of[shard.Index].size += v.network.Size(model.ShardID(s))
	}
	for _, move := range slices.Concat(v.Plan.Waves...) {
		sum := of[v.p.Shards[move.Shard].Index]
		sum.moves++
		sum.copied += v.network.Size(move.Shard)
	}
	slices.SortStableFunc(sums, func(a, b *indexSum) int { return cmp.Or(cmp.Compare(b.copied, a.copied), cmp.Compare(b.size, a.size)) })
	return sums, of
}

func (v *view) indexTable(what string, sums []*indexSum) page.Table {
	table := page.NewTable(what, "copies", "size", "moves", "copied", "of the plan")
	moved := only(sums, func(sum *indexSum) bool { return sum.moves > 0 })
	for _, sum := range first(moved, mostRows) {
		table.AddRow(name(sum.name), page.Count(sum.copies), v.formatCopied(sum.size), page.Count(sum.moves), v.formatCopied(sum.copied), page.Percent(v.copyShare(sum.copied)))
	}
	table.Caption, table.Footnote = "Data copied by "+what, leftOut(len(table.Rows), len(moved), "largest", "the plan table")
	return table
}

// indexMap counts the copies of the first indexes on the machines that they enter and leave most.
func (v *view) indexMap(sums, of []*indexSum) *page.Map {
	grid := &page.Map{Rows: make([]page.MapRow, min(len(sums), mappedIndexes))}
	for i := range grid.Rows {
		sums[i].onMap = &grid.Rows[i]
	}
	var machines []model.MachineID
	for _, pool := range v.pools {
		machines = append(machines, pool.machines...)
	}
	traffic := map[model.MachineID]float64{}
	for _, move := range slices.Concat(v.Plan.Waves...) {
		if of[v.p.Shards[move.Shard].Index].onMap != nil {
			traffic[move.From]++
			traffic[move.To]++
		}
	}
	column := map[model.MachineID]int{}
	for c, m := range top(machines, mappedMachines, func(m model.MachineID) float64 { return traffic[m] }) {
		column[m], grid.Columns = c, append(grid.Columns, v.label(v.p.Machines[m].ID))
	}
	for i := range grid.Rows {
		grid.Rows[i] = page.MapRow{Name: name(sums[i].name), Before: make([]int, len(column)), After: make([]int, len(column))}
	}
	count := func(counts []int, m model.MachineID) {
		if c, shown := column[m]; shown {
			counts[c]++
		}
	}
	for s, shard := range v.p.Shards {
		if row := of[shard.Index].onMap; row != nil {
			count(row.Before, shard.Home)
			count(row.After, v.Replay.Placement[s])
		}
	}
	grid.Note = "The copies on each machine; a count that changes is underlined."
	if len(grid.Rows) < len(sums) {
		grid.Note += fmt.Sprintf(" The rows are the %d of %s that are copied most.", len(grid.Rows), page.Count(len(sums)))
	}
	if len(column) < len(machines) {
		grid.Note += fmt.Sprintf(" The machines are the %d of %s that their copies enter and leave most.", len(column), page.Count(len(machines)))
	}
	return grid
}
