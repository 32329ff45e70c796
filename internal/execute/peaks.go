package execute

import (
	"fmt"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// peakSlack is the share by which a machine may end above its ceiling before moves are dropped for
// it. Shards that are being written never quite keep their planned sizes.
const peakSlack = 0.005

// peaks keep a run from leaving the cluster worse than it found it. A machine's ceiling is the load at
// which it is as full as the fullest of its pool would be without the run, or is in the plan's own
// outcome if that is higher, as after a drain.
type peaks struct {
	problem *model.Problem // the live one, with the planned loads
	loads   model.Matrix   // at the check, with the plan's copies in flight at their sources
	end     model.Matrix   // after all moves that are not dropped
	ceiling model.Matrix   // or model.NoLimit
	// forced is the ceiling if the moves that must be made count as made. The plan's outcome is at the
	// sizes of its day, so growth alone could put every node of a drain above the other one.
	forced model.Matrix
	made   []*task // the moves that this run has made, of groups that still exist
}

func (p *Plan) newPeaks(r *remainder) *peaks {
	end := r.Rest.Placement(r.Problem)
	problem := p.withPlannedLoad(r.Problem, end)
	k := &peaks{problem: problem, loads: problem.Loads(problem.Homes()), end: problem.Loads(end), made: r.findMade()}
	without := k.loads.Clone()
	for _, t := range k.made {
		k.shift(without, t, -1)
	}
	k.ceiling = ceilings(problem, without, p.result.After)
	for _, t := range slices.Concat(k.made, r.tasks) {
		if p.isForced(t) {
			k.shift(without, t, 1)
		}
	}
	k.forced = ceilings(problem, without, p.result.After)
	return k
}

// ceilings measures with the capacities and the reserved amounts of after, the plan's outcome. Today's
// reserved amounts would count the files of copies that have just left.
func ceilings(live *model.Problem, loads model.Matrix, after *model.Problem) model.Matrix {
	ceiling := model.NewMatrix(len(live.Machines), len(live.Resources))
	for i := range ceiling.Values {
		ceiling.Values[i] = model.NoLimit
	}
	planned, liveID := after.Loads(after.Homes()), map[string]int{}
	for m, machine := range live.Machines {
		liveID[machine.ID] = m
	}
	for a, resource := range after.Resources {
		r, peak := live.ResourceNamed(resource.Name), map[model.PoolID]float64{}
		unit := live.Resources[r].Value(1) / resource.Value(1) // of the live problem, in after's
		each := func(visit func(m, kept int, capacity, reserved float64)) {
			for kept, machine := range after.Machines {
				if m, present := liveID[machine.ID]; present && after.Capacity.Row(kept)[a] > 0 {
					visit(m, kept, float64(after.Capacity.Row(kept)[a]), float64(after.Reserved.Row(kept)[a]))
				}
			}
		}
		each(func(m, kept int, capacity, reserved float64) {
			load, pool := max(unit*float64(loads.Row(m)[r]), float64(planned.Row(kept)[a])), after.Machines[kept].Pool
			peak[pool] = max(peak[pool], (reserved+load)/capacity)
		})
		each(func(m, kept int, capacity, reserved float64) {
			ceiling.Row(m)[r] = int64(math.Round((peak[after.Machines[kept].Pool]*capacity - reserved) / unit))
		})
	}
	return ceiling
}

// findMade puts the moves that the run has made in the terms of the live problem. Where a copy has
// moved on, or the cluster has deleted it, another of its group stands in for its size.
func (r *remainder) findMade() (made []*task) {
	problem, machines := r.Problem, r.cluster.machines()
	copies := map[string][]model.ShardID{}
	for _, move := range r.record.made {
		copies[move.Group] = nil
	}
	for s, shard := range problem.Shards {
		group := problem.Groups[shard.Group].Name
		if _, moved := copies[group]; moved {
			copies[group] = append(copies[group], model.ShardID(s))
		}
	}
	for _, move := range r.record.made {
		from, known := machines[move.From]
		to, present := machines[move.To]
		if !known {
			from = model.Unassigned
		}
		if shards := copies[move.Group]; present && len(shards) > 0 {
			there := slices.IndexFunc(shards, func(s model.ShardID) bool { return problem.Shards[s].Home == to })
			live := model.Move{Shard: shards[max(0, there)], From: from, To: to}
			made = append(made, &task{Move: move, live: live, row: rowOf(problem, 1, live), state: ended})
		}
	}
	return made
}

func (k *peaks) demand(t *task) []int64 { return k.problem.Demand.Row(int(t.live.Shard)) }

// shift makes a move in loads, or with a sign of -1 unmakes it.
func (k *peaks) shift(loads model.Matrix, t *task, sign int64) {
	for r, amount := range k.demand(t) {
		loads.Row(int(t.live.To))[r] += sign * amount
		if t.live.From != model.Unassigned {
			loads.Row(int(t.live.From))[r] -= sign * amount
		}
	}
}

// keepPeaks drops arrivals at each machine that would end above its ceiling, as when the other half of
// a swap is gone. Where they have all set out, it returns a move to take back.
func (p *Plan) keepPeaks(r *remainder, drop map[string]error) (undo *task) {
	k, end := r.peaks, r.Rest.Placement(r.Problem)
	settled := map[*task]bool{}
	unmake := func() {
		for _, t := range r.tasks {
			if t.isPending() && drop[t.Group] != nil && !settled[t] {
				settled[t] = true
				k.shift(k.end, t, -1)
			}
		}
	}
	arrivals := map[model.MachineID][]*task{}
	for _, t := range slices.Concat(r.tasks, k.made) {
		if p.isOptional(r, t) && end[t.live.Shard] == t.live.To && t.live.From != model.Unassigned {
			arrivals[t.live.To] = append(arrivals[t.live.To], t)
		}
	}
	for again := true; again; {
		unmake()
		again = false
		for m := range model.MachineID(len(k.problem.Machines)) {
			resource, excess := k.excess(m)
			if excess <= 0 {
				continue
			}
			size := func(t *task) int64 { return k.demand(t)[resource] }
			open := only(arrivals[m], func(t *task) bool { return !settled[t] && size(t) > 0 })
			if unsent := only(open, (*task).isPending); len(unsent) > 0 {
				drop[covering(unsent, size, excess).Group] = fmt.Errorf("%s would end fuller in %s than any node of its pool was",
					k.problem.MachineName(m), k.problem.ResourceName(resource))
				unmake()
				again = true
			} else if len(open) > 0 && len(drop) == 0 { // what is dropped comes first, and may spare the copying
				return covering(open, size, excess)
			}
		}
	}
	return nil
}

// excess returns a resource in which machine m would end above its ceiling and the slack, and by how much.
func (k *peaks) excess(m model.MachineID) (resource int, excess int64) {
	for r, ceiling := range k.ceiling.Row(int(m)) {
		ceiling = max(ceiling, k.forced.Row(int(m))[r])
		if load := k.end.Row(int(m))[r]; float64(load) > (1+peakSlack)*float64(ceiling) {
			return r, load - ceiling
		}
	}
	return 0, 0
}
