package report

import (
	"slices"

	"github.com/sra/sra/internal/report/page"
)

func (v *view) moves() *page.Section {
	if v.Plan.Moves() == 0 {
		return nil
	}
	p, table := v.p, page.NewTable("wave", "shard", "from", "to")
	for r := range v.shown() {
		table.AddColumns(v.resource(r))
	}
	least, ties := v.smallestListed()
	for i, wave := range v.Plan.Waves {
		for _, move := range wave {
			size := v.measure.Size(move.Shard)
			if size == least {
				ties--
			}
			if size < least || (size == least && ties < 0) {
				continue
			}
			row := []string{page.Count(i + 1), name(p.Shards[move.Shard].ID), v.machine(move.From), v.machine(move.To)}
			for r, amount := range p.Demand.Row(int(move.Shard))[:v.shown()] {
				row = append(row, p.Resources[r].Format(amount))
			}
			table.AddRow(row...)
		}
	}
	table.Footnote = leftOut(len(table.Rows), v.Plan.Moves(), "largest", "the plan table")
	return &page.Section{Title: "Moves", Tables: []page.Table{table}}
}

// smallestListed returns the size of the smallest move that the table has room for, and for how
// many of that size it has room.
func (v *view) smallestListed() (size float64, ties int) {
	sizes := make([]float64, 0, v.Plan.Moves())
	for _, wave := range v.Plan.Waves {
		for _, move := range wave {
			sizes = append(sizes, v.measure.Size(move.Shard))
		}
	}
	slices.Sort(sizes)
	listed := sizes[max(0, len(sizes)-mostMoves):]
	for ties < len(listed) && listed[ties] == listed[0] {
		ties++
	}
	return listed[0], ties
}
