package datasets

import (
	"slices"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

func writePlan(dir string, p *model.Problem, plan *model.Plan, format Format) error {
	l := planLayout(p, plan)
	return writeTable(dir, planTable.name, format, l.rows, l.columns)
}

func planLayout(p *model.Problem, plan *model.Plan) layout {
	p = p.Promoted(plan.PromotionsAfter(0))
	moves, waves := slices.Concat(plan.Waves...), make([]int64, 0, plan.Moves())
	for w, wave := range plan.Waves {
		for range wave {
			waves = append(waves, int64(w+1))
		}
	}
	l := layout{rows: len(moves)}
	l.add(
		table.Output{Name: "wave", Int: func(row int) int64 { return waves[row] }},
		table.Output{Name: "shard_id", Text: func(row int) string { return p.Shards[moves[row].Shard].ID }},
		table.Output{Name: "from_machine", Text: func(row int) string { return machineName(p, moves[row].From) }},
		table.Output{Name: "to_machine", Text: func(row int) string { return machineName(p, moves[row].To) }},
	)
	for r := range p.Resources {
		l.add(l.amounts(demandPrefix+p.Resources[r].Name, &p.Resources[r], func(row int) int64 { return p.Demand.Row(int(moves[row].Shard))[r] }))
	}
	return l
}

// writePromotions writes the table, if need be without a row, for any snapshot that marks primaries.
func writePromotions(dir string, p *model.Problem, plan *model.Plan, format Format) error {
	if p.Primaries() == nil {
		return nil
	}
	rows := plan.Promotions
	return writeTable(dir, promotionTable.name, format, len(rows), []table.Output{
		{Name: "wave", Int: func(row int) int64 { return int64(rows[row].Wave) }},
		{Name: "group", Text: func(row int) string { return p.Groups[p.Shards[rows[row].To].Group].Name }},
		{Name: "from_shard", Text: func(row int) string { return p.Shards[rows[row].From].ID }},
		{Name: "to_shard", Text: func(row int) string { return p.Shards[rows[row].To].ID }},
	})
}

// WriteSchedule writes the plan's rows into the folder of a result, with the times of each and the
// rows, counted from 0, that it needs.
func WriteSchedule(dir string, p *model.Problem, plan *model.Plan, start, end []float64, needs func(row int) []int32, format Format) error {
	l := planLayout(p, plan)
	l.add(
		table.Output{Name: "start_seconds", Float: func(row int) float64 { return start[row] }},
		table.Output{Name: "end_seconds", Float: func(row int) float64 { return end[row] }},
		table.Output{Name: "needs", Ints: func(row int) (numbers []int64) {
			for _, need := range needs(row) {
				numbers = append(numbers, int64(need)+1)
			}
			return numbers
		}},
	)
	return writeTable(dir, scheduleTable.name, format, l.rows, l.columns)
}
