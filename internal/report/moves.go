package report

import (
	"maps"
	"slices"

	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func (v *view) waves() *page.Section {
	if len(v.Plan.Waves) == 0 {
		return nil
	}
	table := page.NewTable("wave", "moves", "machines sending", "machines receiving", "most moves from one", "most moves to one")
	for _, r := range v.data {
		table.AddColumns(v.resource(r) + " copied")
	}
	promoted := v.p
	for i, wave := range v.Plan.Waves {
		promoted = promoted.Promoted(v.Plan.PromotionsAfter(i))
		sent, received := map[model.MachineID]int{}, map[model.MachineID]int{}
		for _, move := range wave {
			sent[move.From]++
			received[move.To]++
		}
		delete(sent, model.Unassigned)
		most := func(moves map[model.MachineID]int) string {
			return page.Count(slices.Max(slices.AppendSeq([]int{0}, maps.Values(moves))))
		}
		row := []string{page.Count(i + 1), page.Count(len(wave)), page.Count(len(sent)), page.Count(len(received)), most(sent), most(received)}
		moved := (&model.Plan{Waves: [][]model.Move{wave}}).Moved(promoted)
		for _, r := range v.data {
			row = append(row, v.p.Resources[r].Format(moved[r]))
		}
		table.AddRow(row...)
	}
	return &page.Section{Title: "Waves", Tables: []page.Table{table}, Paragraphs: []string{
		"The moves of a wave may run in any order and overlap. Start a wave only when the one before it has ended.",
	}}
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
	return &page.Section{Title: "Moves", Tables: []page.Table{table}}
}
