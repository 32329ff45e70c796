package datasets

import (
	"errors"
	"strconv"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

var scheduleTable = schema{name: "schedule", texts: []string{"shard_id", "to_machine", "needs"}, maxRows: planTable.maxRows}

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

var (
	errNotThePlan = errors.New("is not what the plan has in this row; the schedule lists the plan's rows in its order, so solve again or remove the schedule")
	errNeeds      = errors.New("is not a list of row numbers; write them as 1,2")
)

// ReadNeeds reads, for each move of the plan in dir, the rows that its schedule says it needs, counted
// from 0. It returns nil if there is no schedule. Its error is an *InputError.
func ReadNeeds(dir string, plan *StoredPlan) ([][]int32, error) {
	var faults faults
	var t *table.Table
	path, err := findTable(dir, scheduleTable.name)
	if err == nil && path == "" {
		return nil, nil
	} else if err == nil {
		t, err = table.Read(path, table.Options{Column: scheduleTable.column, MaxRows: scheduleTable.maxRows})
	}
	if err != nil {
		faults.add(err)
		return nil, faults.err()
	}
	s := &inputTable{Table: t, schema: &scheduleTable, faults: &faults}
	if t.Rows != len(plan.Moves) || !s.has("shard_id") || !s.has("to_machine") || !s.has("needs") {
		faults.addf(path, "does not have the plan's %d rows with shard_id, to_machine and needs; solve again, or remove it", len(plan.Moves))
		return nil, faults.err()
	}
	shards, targets := s.ids("shard_id"), s.ids("to_machine")
	for row, move := range plan.Moves {
		if shards[row] != move.Shard {
			s.fault(row, "shard_id", errNotThePlan)
		} else if targets[row] != move.To {
			s.fault(row, "to_machine", errNotThePlan)
		}
	}
	needs := make([][]int32, t.Rows)
	each(s, "needs", (*table.Column).List, func(row int, numbers []string) error {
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
