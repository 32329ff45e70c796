package datasets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// StoredPlan is the plan of a result folder. It names shards and machines by id, so that it can be
// laid on a newer snapshot than the one it was made for.
type StoredPlan struct {
	Moves      []StoredMove      // by wave, then shard
	Promotions []StoredPromotion // by wave
	Resources  []string          // sorted
	Origin     json.RawMessage   // of the snapshot, if it had one
}

// StoredMove is a row of the plan table.
type StoredMove struct {
	Wave     int // from 1
	Shard    string
	From, To string    // From is empty for an unassigned shard
	Demand   []float64 // per StoredPlan.Resources, in the snapshot's unit, when the plan was made
}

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

// ReadPlan reads the plan of the result in dir, in either format. Its error is an *InputError.
func ReadPlan(dir string) (*StoredPlan, error) {
	var faults faults
	plan := &StoredPlan{}
	path, err := findTable(dir, planTable.name)
	const remedy = "; name a folder that sra solve wrote"
	if info, failure := os.Stat(dir); os.IsNotExist(failure) || failure == nil && !info.IsDir() {
		err = &Fault{File: dir, Problem: "is not a folder" + remedy}
	} else if err == nil && path == "" {
		err = &Fault{File: dir, Problem: "has no plan.parquet or plan.csv" + remedy}
	}
	if err == nil {
		plan.Origin, err = readOrigin(dir)
	}
	if err == nil {
		err = plan.readMoves(path, &faults)
	}
	if err == nil {
		err = plan.readPromotions(dir, &faults)
	}
	if err != nil {
		faults.add(err)
	}
	if err := faults.err(); err != nil {
		return nil, err
	}
	return plan, nil
}

var errWave = fmt.Errorf("is not a wave; give a whole number from 1 to %d", model.MaxWaves)

func (plan *StoredPlan) readMoves(path string, faults *faults) error {
	t, err := table.Read(path, table.Options{Column: planTable.column, MaxRows: planTable.maxRows})
	if err != nil {
		return err
	}
	s := &inputTable{Table: t, schema: &planTable, faults: faults}
	for _, name := range slices.Concat(planTable.numbers, planTable.texts) {
		if !s.has(name) {
			return &Fault{File: path, Problem: "has no column " + name + "; solve again"}
		}
		if name != "from_machine" {
			s.requireFilled(name, errEmptyID)
		}
	}
	plan.Resources = s.resources(demandPrefix)
	width := len(plan.Resources)
	moves, demands := make([]StoredMove, t.Rows), make([]float64, t.Rows*width)
	shards, from, to := s.ids("shard_id"), s.ids("from_machine"), s.ids("to_machine")
	for row := range moves {
		moves[row] = StoredMove{Shard: shards[row], From: from[row], To: to[row], Demand: demands[row*width:][:width:width]}
	}
	each(s, "wave", (*table.Column).Number, func(row int, n table.Number) error {
		if n.Decimals > 0 || n.Digits < 1 || n.Digits > model.MaxWaves {
			return errWave
		}
		moves[row].Wave = int(n.Digits)
		return nil
	})
	for r, name := range plan.Resources {
		s.requireFilled(demandPrefix+name, errEmptyAmount)
		each(s, demandPrefix+name, (*table.Column).Number, func(row int, n table.Number) error { moves[row].Demand[r] = n.Float(); return nil })
	}
	slices.SortStableFunc(moves, func(a, b StoredMove) int { return cmp.Or(cmp.Compare(a.Wave, b.Wave), cmp.Compare(a.Shard, b.Shard)) })
	plan.Moves = moves
	return nil
}
