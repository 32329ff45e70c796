package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// readShards fills the shards, and returns their rows by rising id.
func (r *reader) readShards() []int32 {
	t, p := r.shards, r.problem
	p.Shards = make([]model.Shard, t.Rows)
	for row, id := range t.keys("shard_id") {
		p.Shards[row] = model.Shard{ID: id, Home: model.Unassigned}
	}
	order := shardOrder(p)
	for i, first := 1, 0; i < len(order); i++ {
		if id := p.Shards[order[i]].ID; id == "" || id != p.Shards[order[first]].ID {
			first = i
		} else {
			t.fault(int(order[i]), "shard_id", repeatedShard{t, int(order[first])})
		}
	}
	r.readHomes()
	r.readPools()
	if !r.source.NoConflicts {
		r.readGroups()
	}
	r.readIndexes()
	r.readPrimaries()
	t.bools("pinned", func(row int, value bool) { p.Shards[row].Pinned = value })
	requirements := map[*string]model.RequirementID{} // equal cells share a slice; Sort merges the rest
	t.labelSets("requires", func(row int, labels []string) {
		if len(labels) == 0 {
			return
		}
		if requirements[&labels[0]] == model.NoRequirement {
			requirements[&labels[0]] = model.RequirementID(len(p.Requirements))
			p.Requirements = append(p.Requirements, labels)
		}
		p.Shards[row].Requires = requirements[&labels[0]]
	})
	return order
}

// repeatedShard is worded only if it is listed, as there may be millions.
type repeatedShard struct {
	table *inputTable
	first int
}

func (e repeatedShard) Error() string {
	return fmt.Sprintf("is also in %s; give each copy its own shard_id, and replicas the same group", e.table.place(e.first))
}

func (r *reader) readHomes() {
	errUnlisted := fmt.Errorf("is not in %s; list it there, or leave the cell empty if the shard is unassigned", model.Printable(r.own.Path))
	each(r.shards, "machine_id", (*table.Column).ID, func(row int, id string) error {
		if id == "" {
			return nil
		}
		m, found := r.machines[id]
		if !found { // pandas writes 12.0 to CSV for 12 in a column with gaps
			m, found = r.machines[strings.TrimSuffix(id, ".0")]
		}
		if !found {
			r.problem.Shards[row].Home = 0 // keeps readPools from reporting the row again
			return errUnlisted
		}
		r.problem.Shards[row].Home = m
		return nil
	})
	delete(r.shards.Columns, "machine_id")
}

var (
	errUnpooledMachines = errors.New("names a pool, but no machine has one; give the machines their pools, or remove the column")
	errWhichPool        = errors.New("is empty for an unassigned shard, and the cluster has several pools; name one")
)

// readPools puts a shard that names no pool in that of its machine.
func (r *reader) readPools() {
	t, p := r.shards, r.problem
	machinePools := len(r.pools.names)
	unnamed, hasUnnamed := r.pools.numbers[""]
	pools := t.names("pool")
	for row := range p.Shards {
		switch shard, name := &p.Shards[row], cellOf(pools, row); {
		case name != "" && hasUnnamed && machinePools == 1:
			t.fault(row, "pool", errUnpooledMachines)
		case name != "":
			shard.Pool = model.PoolID(r.pools.of(name))
		case shard.Home != model.Unassigned:
			shard.Pool = p.Machines[shard.Home].Pool
		case hasUnnamed || machinePools == 1:
			shard.Pool = model.PoolID(unnamed)
		default:
			t.fault(row, "pool", errWhichPool)
		}
	}
	p.Pools = r.pools.names
}

// numberSets numbers the distinct names of a column from 1, in order; an empty cell is 0.
// Sorting beats a map here, as nearly every other row brings a new name.
func (t *inputTable) numberSets(name string, assign func(row int, number int32)) []string {
	cells := t.names(name)
	names := []string{""}
	for _, row := range sortedOrder(len(cells), func(row int) string { return cells[row] }) {
		if cells[row] != names[len(names)-1] {
			names = append(names, cells[row])
		}
		assign(int(row), int32(len(names)-1))
	}
	return names
}

// sharedCounts reads a column on which the rows of a group or index must agree, unless they are empty.
// A row outside any set, which has number 0, has nothing to limit.
func (t *inputTable) sharedCounts(name string, least int64, kind string, setOf func(row int) int32, use func(set, count int32) error) {
	type stated struct{ row, count int32 }
	first := map[int32]stated{}
	t.counts(name, least, func(row int, count int32) error {
		set := setOf(row)
		earlier, found := first[set]
		switch {
		case set == 0:
		case !found:
			first[set] = stated{int32(row), count}
			return use(set, count)
		case earlier.count != count:
			return fmt.Errorf("differs from the %d in %s; give the same in all rows of one %s", earlier.count, t.place(int(earlier.row)), kind)
		}
		return nil
	})
}

func (r *reader) readGroups() {
	t, p := r.shards, r.problem
	names := t.numberSets("group", func(row int, g int32) { p.Shards[row].Group = model.GroupID(g) })
	p.Groups = make([]model.Group, len(names))
	for g, name := range names {
		p.Groups[g].Name = name
	}
	t.sharedCounts("max_per_zone", 1, "group", func(row int) int32 { return int32(p.Shards[row].Group) },
		func(g, count int32) error { p.Groups[g].MaxPerZone = count; return nil })
}

func (r *reader) readIndexes() {
	t, p := r.shards, r.problem
	limits := []string{"max_per_machine", "end_min_per_machine", "end_max_per_machine"}
	if i := slices.IndexFunc(limits, t.isUsed); i >= 0 {
		t.require("index", "; "+limits[i]+" counts the shards of an index")
	}
	names := t.numberSets("index", func(row int, x int32) { p.Shards[row].Index = model.IndexID(x) })
	p.Indexes = make([]model.Index, len(names))
	for x, name := range names {
		p.Indexes[x].Name = name
	}
	indexOf := func(row int) int32 { return int32(p.Shards[row].Index) }
	t.sharedCounts("max_per_machine", 1, "index", indexOf, func(x, count int32) error { p.Indexes[x].MaxPerMachine = count; return nil })
	t.sharedCounts("end_min_per_machine", 0, "index", indexOf, func(x, count int32) error { p.Indexes[x].Count.Least = count; return nil })
	t.sharedCounts("end_max_per_machine", 1, "index", indexOf, func(x, count int32) error {
		p.Indexes[x].Count.Most = count
		if count < p.Indexes[x].Count.Least {
			return fmt.Errorf("is below end_min_per_machine, %d; raise it or lower that", p.Indexes[x].Count.Least)
		}
		return nil
	})
}
