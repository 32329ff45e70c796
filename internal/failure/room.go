package failure

import (
	"container/heap"
	"math"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// roomIndex finds a machine for a shard without asking them all. Machines of one pool, zone and set of
// labels form a class, which one question can rule out, and each class keeps its roomiest in front.
type roomIndex struct {
	now     *constraints.Placement
	classes [][]*class // per pool
	entries []entry    // per machine
	next    int        // the class to ask first, in turn
}

type entry struct {
	machine  model.MachineID
	class    *class // nil if the machine receives nothing
	room     float64
	position int // in its class
}

// class is a heap of machines, the roomiest first.
type class []*entry

func (c class) Len() int           { return len(c) }
func (c class) Less(i, j int) bool { return c[i].room > c[j].room }

func (c class) Swap(i, j int) {
	c[i], c[j] = c[j], c[i]
	c[i].position, c[j].position = i, j
}

func (c *class) Push(item any) {
	e, _ := item.(*entry)
	e.position, *c = len(*c), append(*c, e)
}

func (c *class) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

func newRoomIndex(now *constraints.Placement) *roomIndex {
	p := now.Limits.Problem
	x := &roomIndex{now: now, classes: make([][]*class, len(p.Pools)), entries: make([]entry, len(p.Machines))}
	type key struct {
		poolZone
		labels string
	}
	known := map[key]*class{}
	for m := range model.MachineID(len(p.Machines)) {
		// A borrowed machine is to be given back, so nothing is rebuilt on it.
		if machine := &p.Machines[m]; now.Limits.Receives(m) && !machine.Borrowed {
			k := key{poolZone{machine.Pool, machine.Zone}, strings.Join(machine.Labels, "\x00")}
			if known[k] == nil {
				known[k] = &class{}
				x.classes[machine.Pool] = append(x.classes[machine.Pool], known[k])
			}
			x.entries[m] = entry{machine: m, class: known[k], room: x.roomOn(m)}
			heap.Push(known[k], &x.entries[m])
		}
	}
	return x
}

// roomOn returns the free space of a machine in its scarcest resource, in points of the mean machine.
func (x *roomIndex) roomOn(m model.MachineID) float64 {
	limits, room := x.now.Limits, math.Inf(1)
	for r, perUnit := range limits.Measure.MeanPerUnit() {
		if perUnit > 0 {
			room = min(room, perUnit*float64(limits.Free(m, r, x.now.Loads.Row(int(m))[r])))
		}
	}
	return room
}

// update follows a change in the load of a machine that receives shards.
func (x *roomIndex) update(m model.MachineID) {
	e := &x.entries[m]
	e.room = x.roomOn(m)
	heap.Fix(e.class, e.position)
}

func (x *roomIndex) withdraw(machines []model.MachineID) {
	for _, m := range machines {
		if e := &x.entries[m]; e.class != nil {
			heap.Remove(e.class, e.position)
		}
	}
}

// restore undoes withdraw, for machines that hold what they held then.
func (x *roomIndex) restore(machines []model.MachineID) {
	for _, m := range machines {
		if e := &x.entries[m]; e.class != nil {
			heap.Push(e.class, e)
		}
	}
}

// find asks about so many machines to take shard s, and returns one of the roomiest that do, or the
// tightest, or model.Unassigned. It also reports whether any might hold the shard, room aside.
func (x *roomIndex) find(s model.ShardID, asked int, tightest bool) (found model.MachineID, allowed bool) {
	limits := x.now.Limits
	classes, zones := x.classes[limits.Problem.Shards[s].Pool], limits.Crowding(constraints.RuleZone)
	perClass := asked
	if asked < len(x.entries) {
		perClass = max(1, asked/max(1, len(classes)))
	}
	found, allowed = model.Unassigned, asked < len(classes)
	for range min(asked, len(classes)) {
		x.next++
		members := *classes[x.next%len(classes)]
		if len(members) == 0 || !limits.Eligible(s, members[0].machine) || x.now.Crowds(zones, s, members[0].machine) {
			continue
		}
		allowed = allowed || perClass < len(members)
		for _, e := range members[:min(perClass, len(members))] {
			switch {
			case !x.now.Takes(s, e.machine):
				allowed = allowed || x.now.Allows(s, e.machine)
			case !tightest:
				return e.machine, true
			case found == model.Unassigned || e.room < x.entries[found].room:
				found, allowed = e.machine, true
			}
		}
	}
	return found, allowed
}
