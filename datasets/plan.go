package datasets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// StoredPlan is the plan of a result folder. It names shards and machines by id, so that it can be
// laid on a newer snapshot than the one it was made for.
type StoredPlan struct {
	Moves      []StoredMove      // by wave, and then as written: that order says where a replica is read from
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

// StoredPromotion is a row of the promotions table.
type StoredPromotion struct {
	Wave  int    `json:"wave"` // after which it happens; 0 is before the first
	Group string `json:"group"`
	From  string `json:"from_shard"`
	To    string `json:"to_shard"`
}

// openResultTable reads a table of the result in dir, which needs all the columns of its schema. It
// returns nil if the table is absent, or after reporting why it cannot be read.
func openResultTable(dir string, schema *schema, faults *faults) *inputTable {
	var cells *table.Table
	path, err := findTable(dir, schema.name)
	if path != "" {
		cells, err = table.Read(path, table.Options{Column: schema.column, MaxRows: schema.maxRows})
	}
	faults.add(err)
	if cells == nil {
		return nil
	}
	for _, name := range slices.Concat(schema.numbers, schema.texts) {
		if cells.Columns[name] == nil {
			faults.addf(path, "has no column %s; solve again", name)
			return nil
		}
	}
	return &inputTable{Table: cells, schema: schema, faults: faults}
}

// ReadPlan reads the plan of the result in dir, in either format. Its error is an *InputError.
func ReadPlan(dir string) (*StoredPlan, error) {
	const remedy = "; name a folder that sra solve wrote"
	if info, err := os.Stat(dir); os.IsNotExist(err) || err == nil && !info.IsDir() {
		return nil, inputError(&Fault{File: dir, Problem: "is not a folder" + remedy})
	}
	var faults faults
	plan := &StoredPlan{Origin: readOrigin(dir, &faults)}
	moves, promotions := openResultTable(dir, &planTable, &faults), openResultTable(dir, &promotionTable, &faults)
	if moves != nil {
		plan.readMoves(moves)
	} else if faults.err() == nil {
		faults.addf(dir, "has no plan.parquet or plan.csv"+remedy)
	}
	if promotions != nil {
		plan.readPromotions(promotions)
	}
	if err := faults.err(); err != nil {
		return nil, err
	}
	return plan, nil
}

// waves returns the column of that name.
func (t *inputTable) waves(first int64) []int {
	waves := make([]int, t.Rows)
	each(t, "wave", (*table.Column).Number, func(row int, n table.Number) error {
		waves[row] = int(n.Digits)
		if n.Decimals > 0 || n.Digits < first || n.Digits > model.MaxWaves {
			return fmt.Errorf("is not a wave; give a whole number from %d to %d", first, model.MaxWaves)
		}
		return nil
	})
	return waves
}

func (plan *StoredPlan) readMoves(t *inputTable) {
	t.requireFilled(errEmptyID, "wave", "shard_id", "to_machine")
	plan.Resources = t.resources(demandPrefix)
	width := len(plan.Resources)
	moves, demands := make([]StoredMove, t.Rows), make([]float64, t.Rows*width)
	shards, from, to := t.ids("shard_id"), t.ids("from_machine"), t.ids("to_machine")
	for row, wave := range t.waves(1) {
		moves[row] = StoredMove{Wave: wave, Shard: shards[row], From: from[row], To: to[row], Demand: demands[row*width:][:width:width]}
	}
	for r, name := range plan.Resources {
		t.requireFilled(errEmptyAmount, demandPrefix+name)
		each(t, demandPrefix+name, (*table.Column).Number, func(row int, n table.Number) error { moves[row].Demand[r] = n.Float(); return nil })
	}
	slices.SortStableFunc(moves, func(a, b StoredMove) int { return cmp.Compare(a.Wave, b.Wave) })
	plan.Moves = moves
}

func (plan *StoredPlan) readPromotions(t *inputTable) {
	t.requireFilled(errEmptyID, "wave", "group", "from_shard", "to_shard")
	groups, from, to := t.names("group"), t.ids("from_shard"), t.ids("to_shard")
	for row, wave := range t.waves(0) {
		plan.Promotions = append(plan.Promotions, StoredPromotion{Wave: wave, Group: groups[row], From: from[row], To: to[row]})
	}
	slices.SortStableFunc(plan.Promotions, func(a, b StoredPromotion) int { return cmp.Compare(a.Wave, b.Wave) })
}

// ReadPlanMachines lists the machines that the result in dir was planned for, those that its
// AfterDir lacks included. Its error is an *InputError.
func ReadPlanMachines(dir string) ([]string, error) {
	var faults faults
	t := openResultTable(dir, &utilizationTable, &faults)
	if t == nil {
		return nil, cmp.Or(faults.err(), InputErrorf("%s has no utilization table; name a folder that sra solve wrote", dir))
	}
	ids := t.ids("machine_id")
	return ids, faults.err()
}

var (
	errNotThePlan = errors.New("is not what the plan has in this row; the schedule lists the plan's rows in its order, so make it anew with sra solve --from, or remove it")
	errNeeds      = errors.New("is not a list of row numbers; write them as 1,2")
)

// ReadNeeds reads, for each move of the plan in dir, the rows that its schedule says it needs, counted
// from 0. It returns nil if there is no schedule. Its error is an *InputError.
func ReadNeeds(dir string, plan *StoredPlan) ([][]int32, error) {
	var faults faults
	t := openResultTable(dir, &scheduleTable, &faults)
	if t == nil {
		return nil, faults.err()
	}
	if t.Rows != len(plan.Moves) {
		return nil, inputError(&Fault{File: t.Path, Problem: fmt.Sprintf("does not have the plan's %d rows; make it anew with sra solve --from, or remove it", len(plan.Moves))})
	}
	shards, targets := t.ids("shard_id"), t.ids("to_machine")
	for row, move := range plan.Moves {
		if shards[row] != move.Shard {
			t.fault(row, "shard_id", errNotThePlan)
		} else if targets[row] != move.To {
			t.fault(row, "to_machine", errNotThePlan)
		}
	}
	needs := make([][]int32, t.Rows)
	each(t, "needs", (*table.Column).List, func(row int, numbers []string) error {
		for _, text := range numbers {
			number, err := strconv.ParseInt(text, 10, 32)
			if err != nil || number < 1 {
				return errNeeds
			}
			needs[row] = append(needs[row], int32(number-1))
		}
		return nil
	})
	return needs, faults.err()
}
