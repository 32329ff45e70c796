package execute

import (
	"cmp"
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/schedule"
	"github.com/sra/sra/model"
)

// schedule gives the tasks their needs and their order. The graph is derived afresh at each check:
// the one that was saved with the plan is safe only for the sizes of its day.
func (p *Plan) schedule(r *remainder, replay *constraints.Replay) {
	problem, recorded := r.peaks.problem, &p.result.Stored.Metrics.Options
	rules := p.rulesFor(problem)
	rules.Margin = !recorded.Pure
	r.network = model.NewNetwork(problem, &model.Timing{Bandwidth: recorded.Bandwidth, MaxPerNode: p.caps.PerNode, MaxConcurrent: p.caps.Total})
	s := schedule.New(context.Background(), constraints.NewLimits(problem, rules), &r.Rest, r.network)
	groups := map[string][]*task{}
	for row, t := range r.tasks {
		for _, need := range s.Waits(row) {
			t.needs = append(t.needs, r.tasks[need])
		}
		// A group keeps to its waves, which holds any rule on replicas that only the snapshot had.
		t.needs = append(t.needs, only(groups[t.Group], func(other *task) bool { return other.row.Wave < t.row.Wave })...)
		groups[t.Group] = append(groups[t.Group], t)
	}
	tight := map[string]bool{}
	for m, node := range r.cluster.Nodes {
		tight[node.ID] = replay.Peak.Row(m)[r.disk] > r.Problem.FillLimit.Row(m)[r.disk]
	}
	sendLargestLast(r.tasks, func(node string) bool { return tight[node] })
	byRow := slices.Clone(r.tasks)
	for i, row := range s.Order() {
		r.tasks[i] = byRow[row]
	}
	r.seconds = s.Duration
}

// withPlannedLoad adds to a live problem the resources that only the snapshot had, such as search
// load, at their planned amounts. Their limits and their hot spots then shape the schedule too.
// end is where the rest of the plan leaves each shard.
func (p *Plan) withPlannedLoad(live *model.Problem, end []model.MachineID) *model.Problem {
	after, wide := p.result.After, *live
	wide.Resources = slices.Clone(live.Resources)
	var added []int
	for r, resource := range after.Resources {
		if live.ResourceNamed(resource.Name) < 0 {
			added, wide.Resources = append(added, r), append(wide.Resources, resource)
		}
	}
	if len(added) == 0 {
		return live
	}
	// widen takes each row's new amounts from the planned row that counterpart names, or -1 for none.
	widen := func(own, planned model.Matrix, rows int, counterpart func(row int) int) model.Matrix {
		wider := model.NewMatrix(rows, len(wide.Resources))
		for row := range rows {
			copy(wider.Row(row), own.Row(row))
			if counterpart(row) >= 0 {
				for i, r := range added {
					wider.Row(row)[own.Width+i] = planned.Row(counterpart(row))[r]
				}
			}
		}
		return wider
	}
	// A machine that the plan empties is not in after/, and is taken to be like the first that is.
	machine := func(m int) int {
		planned, _ := after.FindMachine(live.Machines[m].ID)
		return max(0, int(planned))
	}
	planned := map[[2]string]int{} // from 1: by group and machine, and by group alone for a copy that ends elsewhere
	for s, shard := range after.Shards {
		group := after.Groups[shard.Group].Name
		planned[[2]string{group, after.MachineName(shard.Home)}], planned[[2]string{group}] = s+1, s+1
	}
	wide.Capacity = widen(live.Capacity, after.Capacity, len(live.Machines), machine)
	wide.Reserved = widen(live.Reserved, after.Reserved, len(live.Machines), machine)
	wide.FillLimit = widen(live.FillLimit, after.FillLimit, len(live.Machines), machine)
	wide.Demand = widen(live.Demand, after.Demand, len(live.Shards), func(s int) int {
		group := live.Groups[live.Shards[s].Group].Name
		return cmp.Or(planned[[2]string{group, live.MachineName(end[s])}], planned[[2]string{group}]) - 1
	})
	return &wide
}
