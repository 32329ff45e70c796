package report

import (
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func (v *view) waves() page.Table {
	table, promoted := page.NewTable("wave", "moves", "copied"), v.p
	for i, wave := range v.Plan.Waves {
		promoted = promoted.Promoted(v.Plan.PromotionsAfter(i))
		moved := (&model.Plan{Waves: [][]model.Move{wave}}).Moved(promoted)
		table.AddRow(page.Count(i+1), page.Count(len(wave)), v.formatCopied(moved[v.network.Copied]))
	}
	return table
}

// waveMove is a move with the number of its wave.
type waveMove struct {
	model.Move
	wave int
}

func (v *view) moves() *page.Section {
	var all []waveMove
	for i, wave := range v.Plan.Waves {
		for _, move := range wave {
			all = append(all, waveMove{move, i + 1})
		}
	}
	if all == nil {
		return nil
	}
	table := page.NewTable("wave", "shard", "from", "to")
	for _, r := range v.shown {
		table.AddColumns(v.resource(r))
	}
	for _, move := range top(all, mostMoves, func(move waveMove) float64 { return v.measure.Size(move.Shard) }) {
		row := []string{page.Count(move.wave), v.shard(move.Shard), v.machine(move.From), v.machine(move.To)}
		for _, r := range v.shown {
			row = append(row, v.p.Resources[r].Format(v.p.Demand.Row(int(move.Shard))[r]))
		}
		table.AddRow(row...)
	}
	table.Footnote = leftOut(len(table.Rows), len(all), "largest", "the plan table")
	return &page.Section{Title: "Moves", Tables: []page.Table{v.waves(), table}, Paragraphs: []string{
		"The moves of a wave may run in any order and overlap. Start a wave only when the one before it has ended.",
	}}
}
