package progress

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// Change is one way in which a cluster differs from what a plan expected.
type Change struct {
	Kind    string   `json:"kind"`
	Count   int      `json:"count"`
	IDs     []string `json:"ids"` // the first few
	Message string   `json:"message"`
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
			changes = append(changes, d.word(change))
		}
	}
	return changes
}

type drift struct {
	planned, now *model.Problem
	resources    []int // for each resource of now, its position in planned, or -1
	changes      map[string]*Change

	largest       string // the change of size that is most points of the mean machine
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

func (d *drift) word(change *Change) Change {
	names := make([]string, len(change.IDs))
	for i, id := range change.IDs {
		names[i] = model.Printable(id)
	}
	if change.Count > len(names) {
		names = append(names, "...")
	}
	things, verb, _ := strings.Cut(change.Kind, "_")
	if change.Count == 1 {
		things = strings.TrimSuffix(things, "s")
	}
	change.Message = fmt.Sprintf("%d %s %s: %s", change.Count, things, verb, strings.Join(names, ", "))
	if change.Kind == ShardsResized {
		change.Message += "; most of all " + d.largest
	}
	return *change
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
		if d.resized(then, model.ShardID(s), perUnit) {
			d.note(ShardsResized, id)
		}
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

func (d *drift) resized(then, s model.ShardID, perUnit []float64) bool {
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
		resized = true
		if points := difference / d.now.Resources[r].Value(1) * perUnit[r]; d.largest == "" || points > d.largestPoints {
			d.largestPoints, d.largest = points, fmt.Sprintf("%s, from %s to %s %s", d.now.ShardName(s),
				d.planned.Resources[d.resources[r]].Format(was), d.now.Resources[r].Format(amount), d.now.ResourceName(r))
		}
	}
	return resized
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
