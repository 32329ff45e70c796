package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// loadKeys are the columns by which a load table names shards, the narrowest first.
var loadKeys = []string{"shard_id", "group", "index"}

// loadJoin writes the amounts of a load table into the columns of the snapshot's tables, before those
// are read. Units, flags and checks then treat them as they do any others.
type loadJoin struct {
	*reader
	keys    []loadKey // of each row; the zero value if it names no shards
	matched []bool    // per row: it names a shard or a machine of the snapshot
	// copies counts the shards that each key of the load table names.
	copies map[loadKey]int
}

type loadKey struct{ column, name string }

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
	if t == nil {
		return
	}
	demands := t.resources(demandPrefix)
	if len(demands) == 0 {
		t.require(demandPrefix+"cpu", "; another resource serves too")
	}
	if !slices.ContainsFunc(loadKeys, t.has) {
		t.require("index", "; group or shard_id serves too")
	}
	if len(t.resources(capacityPrefix)) > 0 {
		t.require("machine_id", "; a capacity needs it")
	}
	if r.faults.count() > faultsBefore {
		return
	}
	j := loadJoin{reader: r, keys: make([]loadKey, t.Rows), matched: make([]bool, t.Rows), copies: map[loadKey]int{}}
	j.matchShards()
	match := &LoadMatch{}
	for _, name := range demands {
		match.Resources = append(match.Resources, j.joinDemand(name))
	}
	for _, name := range t.resources(capacityPrefix) {
		j.joinCapacity(name)
	}
	match.UnmatchedRows = j.unmatchedRows()
	r.loaded = match
}

// keyAt returns what a row has in a key column. A bad cell is reported where its table is read.
func (t *inputTable) keyAt(column string, row int) loadKey {
	if !t.has(column) {
		return loadKey{}
	}
	name, _ := t.Columns[column].Name(row)
	if name == "" {
		return loadKey{}
	}
	return loadKey{column, name}
}

// shardKey knows an index by the cluster's name for it, where an import has split it into parts.
func (j *loadJoin) shardKey(column string, s int) loadKey {
	key := j.shards.keyAt(column, s)
	if column == "index" && j.origin.isImport() {
		key.name, _, _ = strings.Cut(key.name, PartSeparator)
	}
	return key
}

// matchShards gives each row the narrowest key that it has, and counts the shards under each.
func (j *loadJoin) matchShards() {
	for _, column := range loadKeys {
		for row, name := range j.load.names(column) {
			if name != "" && j.keys[row].column == "" {
				j.keys[row] = loadKey{column, name}
				j.copies[j.keys[row]] = 0
			}
		}
		for s := 0; j.load.has(column) && s < j.shards.Rows; s++ {
			key := j.shardKey(column, s)
			if _, named := j.copies[key]; named {
				j.copies[key]++
			}
		}
	}
	for row, key := range j.keys {
		j.matched[row] = j.copies[key] > 0
	}
}

// amount is a cell of the load table.
type amount struct {
	table.Number
	row int
}

// amountsBy reads a column of the load table by the key of each row. A repeated key is refused, as its
// rows could be parts to add up or times to choose from.
func (j *loadJoin) amountsBy(column, keyNames string, keyOf func(row int) loadKey) map[loadKey]amount {
	amounts := map[loadKey]amount{}
	each(j.load, column, (*table.Column).Number, func(row int, n table.Number) error {
		key := keyOf(row)
		earlier, repeated := amounts[key]
		switch {
		case key.column == "":
			return errors.New("is in a row that has no " + keyNames + "; give one, or remove the row")
		case n.Vague:
			return errVagueUnit
		case repeated && key.column == "machine_id" && earlier.Number == n: // each shard's row may repeat its machine
		case repeated:
			return fmt.Errorf("is a second amount for the %s %q, after %s; give one row for each, with the sum of its parts",
				key.column, key.name, j.load.place(earlier.row))
		}
		amounts[key] = amount{n, row}
		return nil
	})
	return amounts
}

func (j *loadJoin) joinDemand(name string) LoadResource {
	column, faultsBefore := demandPrefix+name, j.faults.count()
	amounts := j.amountsBy(column, "index, group or shard_id", func(row int) loadKey { return j.keys[row] })
	found := LoadResource{Name: name, New: !j.shards.has(column)}
	found.NoCapacity = found.New && !j.load.has(capacityPrefix+name) && !j.own.has(capacityPrefix+name)
	keyColumns := slices.DeleteFunc(slices.Clone(loadKeys), func(key string) bool { return !j.load.has(key) })
	var without []string
	j.replace(j.shards, column, func(s int) (table.Number, bool) {
		for _, keyColumn := range keyColumns {
			key := j.shardKey(keyColumn, s)
			if total, given := amounts[key]; given {
				found.Shards++
				return total.Share(j.copies[key]), true
			}
		}
		without = append(without, j.shards.keyAt("shard_id", s).name)
		return table.Number{}, found.New
	})
	found.ShardsWithout = namesOf(without)
	if found.Shards == 0 && j.faults.count() == faultsBefore && !j.source.isRecorded("load") {
		j.faults.addf(j.load.Path, "gives %s to no shard; %s", model.Printable(j.load.Columns[column].Header), j.mismatch(column))
	}
	return found
}

// mismatch says why a demand column reached no shard.
func (j *loadJoin) mismatch(column string) string {
	for row, text := range j.load.cells(column) {
		if text == "" {
			continue
		}
		key := j.keys[row]
		for _, theirs := range j.shards.cells(key.column) {
			if theirs != "" {
				return fmt.Sprintf("its column %s has names such as %.60q, and the snapshot's such as %.60q", key.column, key.name, theirs)
			}
		}
		return "the snapshot's shards have no " + key.column
	}
	return "the column is empty"
}

func (j *loadJoin) joinCapacity(name string) {
	column := capacityPrefix + name
	if !j.shards.has(demandPrefix + name) {
		j.load.require(demandPrefix+name, "; "+model.Printable(column)+" needs it")
		return
	}
	amounts := j.amountsBy(column, "machine_id", func(row int) loadKey { return j.load.keyAt("machine_id", row) })
	var without []string
	for _, t := range j.machineTables() {
		isNew := !t.has(column)
		j.replace(t, column, func(m int) (table.Number, bool) {
			key := t.keyAt("machine_id", m)
			capacity, given := amounts[key]
			if given && j.keys[capacity.row].column == "" {
				j.matched[capacity.row] = true
			} else if !given && isNew {
				without = append(without, key.name)
			}
			return capacity.Number, given
		})
	}
	if lacking := namesOf(without); lacking.Count > 0 {
		j.faults.addf(j.load.Path, "gives no %s to %d of the machines, such as %.60q; give each a row with its machine_id, or remove the column to balance the load with no limit",
			model.Printable(column), lacking.Count, lacking.First[:min(lacking.Count, 3)])
	}
}

func (j *loadJoin) replace(t *inputTable, column string, number func(row int) (table.Number, bool)) {
	j.faults.add(t.SetNumbers(column, column+" with --load", number))
}

func (j *loadJoin) unmatchedRows() Names {
	var names []string
	for row, key := range j.keys {
		if key.column == "" {
			key = j.load.keyAt("machine_id", row)
		}
		if !j.matched[row] && key.name != "" {
			names = append(names, key.name)
		}
	}
	return namesOf(names)
}
