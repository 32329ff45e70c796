package progress

import (
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// Change is one way in which a cluster differs from what a plan expected.
type Change struct {
	Kind    string   `json:"kind"`
	Count   int      `json:"count"`
	IDs     []string `json:"ids"`     // the first few
	Message string   `json:"message"` // written by package report

	Largest *Resize `json:"-"` // of ShardsResized: the one that is most points of the mean machine
}

// Resize is a change in one demand of a shard, in the snapshot's unit.
type Resize struct {
	Shard    string
	Resource *model.Resource
	From, To float64
}

// The kinds of change.
const (
	ShardsResized    = "shards_resized"
	ShardsMoved      = "shards_moved" // by something other than the plan
	ShardsAppeared   = "shards_appeared"
	ShardsVanished   = "shards_vanished"
	MachinesChanged  = "machines_changed" // in usable capacity or state
	MachinesAppeared = "machines_appeared"
	MachinesVanished = "machines_vanished"
)

const namedIDs = 5

// compare lists how the cluster now, with its shards at end, differs from the one that the plan was
// to leave, but for where the moved shards are and the machines that the plan gives up.
func compare(planned, now *model.Problem, end []model.MachineID, moved []model.ShardID, returned []string) []Change {
	d := drift{planned: planned, now: now, changes: map[string]*Change{}}
	for _, resource := range now.Resources {
		d.resources = append(d.resources, planned.ResourceNamed(resource.Name))
	}
	d.compareShards(end, moved)
	d.compareMachines(returned)
	changes := []Change{}
	for _, kind := range []string{ShardsResized, ShardsMoved, ShardsAppeared, ShardsVanished, MachinesChanged, MachinesAppeared, MachinesVanished} {
		if change := d.changes[kind]; change != nil {
			changes = append(changes, *change)
		}
	}
	return changes
}

type drift struct {
	planned, now *model.Problem
	resources    []int // for each resource of now, its position in planned, or -1
	changes      map[string]*Change

	largestPoints float64
}

func (d *drift) note(kind, id string) {
	if d.changes[kind] == nil {
		d.changes[kind] = &Change{Kind: kind}
	}
	change := d.changes[kind]
	change.Count++
	if change.Count <= namedIDs {
		change.IDs = append(change.IDs, id)
	}
}

// difference returns by how much an amount of resource r has changed, in the snapshot's unit. The
// two snapshots may have rounded the same amount to different decimals, which is no change.
func (d *drift) difference(r int, planned, now int64) float64 {
	then, today := &d.planned.Resources[d.resources[r]], &d.now.Resources[r]
	difference := math.Abs(today.Value(now) - then.Value(planned))
	if (then.Fractional || today.Fractional) && difference <= 1e-9*today.Value(now)+max(then.Value(1), today.Value(1)) {
		return 0
	}
	return difference
}

func (d *drift) compareShards(end []model.MachineID, moved []model.ShardID) {
	inPlan := map[model.ShardID]bool{}
	for _, s := range moved {
		inPlan[s] = true
	}
	perUnit := model.NewMeasure(d.now).MeanPerUnit()
	counterparts, found := pairCopies(d.planned, d.now, end)
	for s, then := range counterparts {
		id := d.now.Shards[s].ID
		if then == NoCopy {
			d.note(ShardsAppeared, id)
			continue
		}
		d.compareSizes(then, model.ShardID(s), perUnit)
		if !inPlan[model.ShardID(s)] && MachineID(d.now, end[s]) != MachineID(d.planned, d.planned.Shards[then].Home) {
			d.note(ShardsMoved, id)
		}
	}
	for then, shard := range d.planned.Shards {
		if !found[then] {
			d.note(ShardsVanished, shard.ID)
		}
	}
}

func (d *drift) compareSizes(then, s model.ShardID, perUnit []float64) {
	resized := false
	for r, amount := range d.now.Demand.Row(int(s)) {
		if d.resources[r] < 0 {
			continue
		}
		was := d.planned.Demand.Row(int(then))[d.resources[r]]
		difference := d.difference(r, was, amount)
		if difference == 0 {
			continue
		}
		if !resized {
			resized = true
			d.note(ShardsResized, d.now.Shards[s].ID)
		}
		resource, change := &d.now.Resources[r], d.changes[ShardsResized]
		if points := difference / resource.Value(1) * perUnit[r]; change.Largest == nil || points > d.largestPoints {
			d.largestPoints = points
			change.Largest = &Resize{d.now.Shards[s].ID, resource, d.planned.Resources[d.resources[r]].Value(was), resource.Value(amount)}
		}
	}
}

func (d *drift) compareMachines(returned []string) {
	unseen := make(map[string]model.MachineID, len(d.planned.Machines))
	for m, machine := range d.planned.Machines {
		unseen[machine.ID] = model.MachineID(m)
	}
	for m, machine := range d.now.Machines {
		then, known := unseen[machine.ID]
		delete(unseen, machine.ID)
		switch {
		case known && d.changed(then, model.MachineID(m)):
			d.note(MachinesChanged, machine.ID)
		case !known && machine.State != model.Drain && !slices.Contains(returned, machine.ID):
			d.note(MachinesAppeared, machine.ID)
		}
	}
	for _, machine := range d.planned.Machines {
		if _, vanished := unseen[machine.ID]; vanished {
			d.note(MachinesVanished, machine.ID)
		}
	}
}

func (d *drift) changed(then, m model.MachineID) bool {
	for r, planned := range d.resources {
		if planned >= 0 && d.difference(r, d.planned.Usable(then, planned), d.now.Usable(m, r)) > 0 {
			return true
		}
	}
	return d.planned.Machines[then].State != d.now.Machines[m].State
}
