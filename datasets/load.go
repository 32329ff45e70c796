package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// loadKeyColumns are those by which a load table names shards, the narrowest first.
var loadKeyColumns = []string{"shard_id", "group", "index"}

// loadJoin writes the amounts of a load table into the columns of the snapshot's tables, before those
// are read. Units, flags and checks then treat them as they do any others.
type loadJoin struct {
	*reader
	keys []loadKey // by number; 0 is no key
	// shardKey and machineKey are, for each row of the load table, the numbers of its keys.
	shardKey, machineKey []int32
	// ofShards has, for each key column of the load table, the key of each shard.
	ofShards [][]int32
	// ofMachines has, for each table of machines, the key of each machine.
	ofMachines [][]int32
}

// loadKey is a name in a key column of the load table.
type loadKey struct {
	column, name string
	matches      int // the shards or machines of the snapshot that have it
}

func (r *reader) openLoad() {
	if r.source.Load == "" {
		return
	}
	r.load = r.open(&loadTable, r.source.Load, false)
	if r.load == nil && r.source.isRecorded("load") {
		r.faults.addf("", "the plan was made with that table; name it, or a newer one, with --load")
	}
}

func (r *reader) joinLoad() {
	t, faultsBefore := r.load, r.faults.count()
	demands, capacities := t.resources(demandPrefix), t.resources(capacityPrefix)
	if len(demands) == 0 {
		t.require(demandPrefix+"cpu", "; another resource serves too")
	}
	if !slices.ContainsFunc(loadKeyColumns, t.has) {
		t.require("index", "; group or shard_id serves too")
	}
	if len(capacities) > 0 {
		t.require("machine_id", "; a capacity needs it")
	}
	if r.faults.count() > faultsBefore {
		return
	}
	j := newLoadJoin(r)
	r.loaded = &LoadMatch{UnmatchedRows: j.unmatchedRows()}
	for _, name := range demands {
		r.loaded.Resources = append(r.loaded.Resources, j.joinDemand(name))
	}
	for _, name := range capacities {
		j.joinCapacity(name)
	}
	if !slices.Equal(demands, []string{"disk"}) {
		r.origin.Assumptions = slices.DeleteFunc(r.origin.Assumptions, func(text string) bool { return strings.HasPrefix(text, LoadUnchecked) })
	}
}

func newLoadJoin(r *reader) *loadJoin {
	j := &loadJoin{reader: r, keys: make([]loadKey, 1, 1+r.load.Rows), shardKey: make([]int32, r.load.Rows), machineKey: make([]int32, r.load.Rows)}
	for _, column := range loadKeyColumns {
		if r.load.has(column) {
			numbers := j.numberKeys(column, j.shardKey)
			j.ofShards = append(j.ofShards, j.match(r.shards, column, numbers))
		}
	}
	numbers := j.numberKeys("machine_id", j.machineKey)
	for _, t := range r.machineTables() {
		j.ofMachines = append(j.ofMachines, j.match(t, "machine_id", numbers))
	}
	return j
}

// numberKeys gives each row that has no key yet its name in a column, and returns the numbers of those names.
func (j *loadJoin) numberKeys(column string, keyOfRow []int32) map[string]int32 {
	names := j.load.names(column)
	numbers := make(map[string]int32, len(names))
	for row, name := range names {
		if name == "" || keyOfRow[row] != 0 {
			continue
		}
		number, known := numbers[name]
		if !known {
			number = int32(len(j.keys))
			numbers[name] = number
			j.keys = append(j.keys, loadKey{column: column, name: name})
		}
		keyOfRow[row] = number
	}
	return numbers
}

// match returns the key of each row of one of the snapshot's tables, and counts the matches.
func (j *loadJoin) match(t *inputTable, column string, numbers map[string]int32) []int32 {
	keyOfRow, cells := make([]int32, t.Rows), t.Columns[column]
	mayBePart := column == "index" && j.origin.isImport()
	for row := range t.cells(column) {
		name, _ := cells.Name(row) // a bad cell is reported when its table is read
		if mayBePart {
			name, _, _ = strings.Cut(name, PartSeparator)
		}
		keyOfRow[row] = numbers[name]
		j.keys[keyOfRow[row]].matches++
	}
	return keyOfRow
}

func (j *loadJoin) unmatchedRows() Names {
	var names []string
	for row := range j.load.Rows {
		if number := cmp.Or(j.shardKey[row], j.machineKey[row]); number != 0 && j.keys[number].matches == 0 {
			names = append(names, j.keys[number].name)
		}
	}
	return namesOf(names)
}

// loadAmount is a cell of the load table.
type loadAmount struct {
	table.Number
	given bool
	row   int32
}

// amountsByKey reads a column of the load table. A repeated key is refused, as its rows could be parts to
// add up or times to choose from. Only a capacity may be repeated, in the rows of its machine's shards.
func (j *loadJoin) amountsByKey(column string, keyOfRow []int32, keyColumns string) []loadAmount {
	amounts := make([]loadAmount, len(j.keys))
	errNoKey := errors.New("is in a row that has no " + keyColumns + "; give one, or remove the row")
	each(j.load, column, (*table.Column).Number, func(row int, n table.Number) error {
		key, earlier := &j.keys[keyOfRow[row]], &amounts[keyOfRow[row]]
		switch {
		case keyOfRow[row] == 0:
			return errNoKey
		case n.Vague:
			return errVagueUnit
		case !earlier.given:
			*earlier = loadAmount{n, true, int32(row)}
		case key.column != "machine_id" || earlier.Number != n:
			return fmt.Errorf("is a second amount for the %s %q, after %s; give one row for each, with the sum of its parts",
				key.column, key.name, j.load.place(int(earlier.row)))
		}
		return nil
	})
	return amounts
}

func (j *loadJoin) joinDemand(name string) LoadResource {
	column, faultsBefore := demandPrefix+name, j.faults.count()
	amounts := j.amountsByKey(column, j.shardKey, "index, group or shard_id")
	found := LoadResource{Name: name, New: !j.shards.has(column)}
	found.NoCapacity = found.New && !j.load.has(capacityPrefix+name) && !j.own.has(capacityPrefix+name)
	var without []string
	var change demandChange
	old := j.shards.Columns[column]
	j.replace(j.shards, column, func(s int) (table.Number, bool) {
		for _, keyOf := range j.ofShards {
			if total := &amounts[keyOf[s]]; total.given {
				share := total.Share(j.keys[keyOf[s]].matches)
				found.Shards++
				change.add(old, s, share)
				return share, true
			}
		}
		without = append(without, j.shards.Columns["shard_id"].Text(s))
		return table.Number{}, found.New
	})
	found.ShardsWithout = namesOf(without)
	if found.Shards == 0 && j.faults.count() == faultsBefore && !j.source.isRecorded("load") {
		j.faults.addf(j.load.Path, "gives %s to no shard; %s", model.Printable(j.load.Columns[column].Header), j.mismatch(amounts))
	}
	change.check(j.load, name)
	return found
}

// mismatch says why the amounts of a column reached no shard.
func (j *loadJoin) mismatch(amounts []loadAmount) string {
	first := slices.IndexFunc(amounts, func(amount loadAmount) bool { return amount.given })
	if first < 0 {
		return "the column is empty"
	}
	key := j.keys[first]
	for _, theirs := range j.shards.cells(key.column) {
		if theirs != "" {
			return fmt.Sprintf("its column %s has names such as %.60q, and the snapshot's such as %.60q", key.column, key.name, theirs)
		}
	}
	return "the snapshot's shards have no " + key.column
}

func (j *loadJoin) joinCapacity(name string) {
	column := capacityPrefix + name
	if !j.shards.has(demandPrefix + name) {
		j.load.require(demandPrefix+name, "; "+model.Printable(column)+" needs it")
		return
	}
	amounts := j.amountsByKey(column, j.machineKey, "machine_id")
	var without []string
	for i, t := range j.machineTables() {
		isNew := !t.has(column)
		j.replace(t, column, func(m int) (table.Number, bool) {
			capacity := amounts[j.ofMachines[i][m]]
			if isNew && !capacity.given {
				without = append(without, t.Columns["machine_id"].Text(m))
			}
			return capacity.Number, capacity.given
		})
	}
	if len(without) > 0 {
		j.faults.addf(j.load.Path, "gives no %s to %d of the machines, such as %.60q; give each a row with its machine_id, or remove the column to balance the load with no limit",
			model.Printable(column), len(without), without[:min(len(without), 3)])
	}
}

func (j *loadJoin) replace(t *inputTable, column string, number func(row int) (table.Number, bool)) {
	j.faults.add(t.SetNumbers(column, column+" with --load", number))
}
