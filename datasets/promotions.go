package datasets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

var promotionTable = schema{
	name: "promotions", texts: []string{"group", "from_shard", "to_shard"}, numbers: []string{"wave"}, maxRows: planTable.maxRows,
}

// StoredPromotion is a row of the promotions table.
type StoredPromotion struct {
	Wave  int    `json:"wave"` // after which it happens; 0 is before the first
	Group string `json:"group"`
	From  string `json:"from_shard"`
	To    string `json:"to_shard"`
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

var errPromotionWave = fmt.Errorf("is not a wave; give a whole number from 0 to %d", model.MaxWaves)

func (plan *StoredPlan) readPromotions(dir string, faults *faults) error {
	path, err := findTable(dir, promotionTable.name)
	if err != nil || path == "" {
		return err
	}
	t, err := table.Read(path, table.Options{Column: promotionTable.column, MaxRows: promotionTable.maxRows})
	if err != nil {
		return err
	}
	s := &inputTable{Table: t, schema: &promotionTable, faults: faults}
	for _, name := range slices.Concat(promotionTable.numbers, promotionTable.texts) {
		if !s.has(name) {
			return &Fault{File: path, Problem: "has no column " + name + "; solve again"}
		}
		s.requireFilled(name, errEmptyID)
	}
	groups, from, to := s.names("group"), s.ids("from_shard"), s.ids("to_shard")
	for row := range t.Rows {
		plan.Promotions = append(plan.Promotions, StoredPromotion{Group: groups[row], From: from[row], To: to[row]})
	}
	each(s, "wave", (*table.Column).Number, func(row int, n table.Number) error {
		if n.Decimals > 0 || n.Digits > model.MaxWaves {
			return errPromotionWave
		}
		plan.Promotions[row].Wave = int(n.Digits)
		return nil
	})
	slices.SortStableFunc(plan.Promotions, func(a, b StoredPromotion) int { return cmp.Compare(a.Wave, b.Wave) })
	return nil
}
