package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// numbering numbers zones or pools in the order that they are first seen.
type numbering struct {
	names   []string
	numbers map[string]int32
}

func (n *numbering) of(name string) int32 {
	if n.numbers == nil {
		n.numbers = map[string]int32{}
	}
	if _, found := n.numbers[name]; !found {
		n.numbers[name] = int32(len(n.names))
		n.names = append(n.names, name)
	}
	return n.numbers[name]
}

// machineTables returns the machine tables that were read, in the order of Problem.Machines.
func (r *reader) machineTables() []*inputTable { return present(r.own, r.borrowed) }

// machineRow returns where machine m was read.
func (r *reader) machineRow(m int) (*inputTable, int) {
	if m < r.own.Rows {
		return r.own, m
	}
	return r.borrowed, m - r.own.Rows
}

func (r *reader) readMachines() {
	p := r.problem
	r.machines = map[string]model.MachineID{}
	var zones numbering
	for _, t := range r.machineTables() {
		first := len(p.Machines)
		p.Machines = append(p.Machines, make([]model.Machine, t.Rows)...)
		machines := p.Machines[first:]
		host, zone, pool := t.names("host"), t.names("zone"), t.names("pool")
		for row, id := range t.keys("machine_id") {
			machines[row] = model.Machine{
				ID: id, Host: cellOf(host, row), Borrowed: t == r.borrowed,
				Zone: model.ZoneID(zones.of(cellOf(zone, row))),
				Pool: model.PoolID(r.pools.of(cellOf(pool, row))),
			}
			if other, twice := r.machines[id]; twice && id != "" {
				otherTable, otherRow := r.machineRow(int(other))
				t.fault(row, "machine_id", fmt.Errorf("is also in %s; list each machine once", otherTable.place(otherRow)))
			} else {
				r.machines[id] = model.MachineID(first + row)
			}
		}
		readMachineRules(t, machines)
	}
	p.Zones, p.Pools = zones.names, r.pools.names
	r.checkPlaces()
	r.overrideDrains()
}

// cellOf returns a cell of an optional column.
func cellOf(column []string, row int) string {
	if column == nil {
		return ""
	}
	return column[row]
}

var (
	errState         = errors.New("is not a state; give active, cordon or drain")
	errDrainBorrowed = errors.New("cannot apply to a borrowed machine; list it among the machines, or leave it out")
	errWatermark     = errors.New("is not a percentage; give a number above 1 and up to 100, such as 90")
	errNoZone        = errors.New("is empty, but other machines have a zone; give every machine one, or none")
	errNoPool        = errors.New("is empty, but the cluster's own machines all have a pool; name the pool that borrows the machine")
)

func readMachineRules(t *inputTable, machines []model.Machine) {
	states := []model.MachineState{model.Active, model.Cordon, model.Drain}
	each(t, "state", (*table.Column).ID, func(row int, text string) error {
		text = strings.TrimSpace(text)
		i := slices.IndexFunc(states, func(state model.MachineState) bool { return strings.EqualFold(state.String(), text) })
		switch {
		case text == "":
		case i < 0:
			return errState
		case states[i] == model.Drain && machines[row].Borrowed:
			return errDrainBorrowed
		default:
			machines[row].State = states[i]
		}
		return nil
	})
	t.labelSets("labels", func(row int, labels []string) { machines[row].Labels = labels })
	readBandwidths(t, machines)
	each(t, "high_watermark", (*table.Column).Number, func(row int, n table.Number) error {
		machines[row].HighWatermark = n.Float()
		if n.Bytes || n.Float() <= 1 || n.Float() > 100 {
			return errWatermark
		}
		return nil
	})
	t.bools("returnable", func(row int, value bool) { machines[row].Unreturnable = !value })
	t.counts("min_shards", 0, func(row int, count int32) error { machines[row].Count.Least = count; return nil })
	t.counts("max_shards", 1, func(row int, count int32) error {
		machines[row].Count.Most = count
		if count < machines[row].Count.Least {
			return fmt.Errorf("is below min_shards, %d; raise it or lower that", machines[row].Count.Least)
		}
		return nil
	})
}

// checkPlaces requires a zone of every machine if one has it, and a pool of a borrowed machine
// that would otherwise be alone in the unnamed pool.
func (r *reader) checkPlaces() {
	p := r.problem
	allOwnPooled := !slices.ContainsFunc(p.Machines, func(m model.Machine) bool { return !m.Borrowed && p.Pools[m.Pool] == "" })
	for m := range p.Machines {
		t, row := r.machineRow(m)
		if len(p.Zones) > 1 && p.Zones[p.Machines[m].Zone] == "" {
			t.fault(row, "zone", errNoZone)
		}
		if allOwnPooled && p.Pools[p.Machines[m].Pool] == "" {
			t.fault(row, "pool", errNoPool)
		}
	}
}
