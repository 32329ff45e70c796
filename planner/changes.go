package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// listedMachines bounds each list of machines in the metrics. The utilization table has them all.
const listedMachines = 100

// largestChanges lists the machines that send or receive a shard, by how many points their
// utilization of some resource changes, and counts them all.
func largestChanges(replay *constraints.Replay) (list []result.MachineChange, all int) {
	p := replay.Limits.Problem
	before, after := make([]int, len(p.Machines)), make([]int, len(p.Machines))
	changed := make([]bool, len(p.Machines))
	for s, to := range replay.Placement {
		from := p.Shards[s].Home
		if from != model.Unassigned {
			before[from]++
			changed[from] = changed[from] || from != to
		}
		if to != model.Unassigned {
			after[to]++
			changed[to] = changed[to] || from != to
		}
	}
	var machines []model.MachineID
	points := make([]float64, len(p.Machines))
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range replay.After.Row(int(m)) {
			if !p.Resources[r].Auxiliary() {
				points[m] = max(points[m], math.Abs(replay.Limits.Measure.Utilization(m, r, load-replay.Before.Row(int(m))[r])))
			}
		}
		if changed[m] || points[m] > 0 {
			machines = append(machines, m)
		}
	}
	slices.SortStableFunc(machines, func(a, b model.MachineID) int { return cmp.Compare(points[b], points[a]) })

	list = []result.MachineChange{}
	for _, m := range machines[:min(len(machines), listedMachines)] {
		list = append(list, result.MachineChange{
			Machine: p.Machines[m].ID, Pool: p.Pools[p.Machines[m].Pool], Role: replay.Role(m),
			ShardsBefore: before[m], ShardsAfter: after[m],
			Before: levels(replay.Limits, m, replay.Before), After: levels(replay.Limits, m, replay.After),
		})
	}
	return list, len(machines)
}

func levels(limits *constraints.Limits, m model.MachineID, loads model.Matrix) map[string]float64 {
	byName := map[string]float64{}
	for r, load := range loads.Row(int(m)) {
		if limits.Measure.PerUnit(m)[r] > 0 {
			byName[limits.Problem.Resources[r].Name] = limits.Measure.Percent(m, r, load)
		}
	}
	return byName
}
