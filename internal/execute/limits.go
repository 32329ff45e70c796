package execute

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sra/sra/model"
)

// allowLastArrival raises each machine's own fill limit by the copy that is sent to it last. This
// lets a plan that fills a node to its low watermark survive the writes since its snapshot.
func allowLastArrival(p *model.Problem, plan *model.Plan, disk int) *model.Problem {
	margins := map[model.MachineID]int64{}
	for _, wave := range plan.Waves {
		largest := map[model.MachineID]int64{}
		for _, move := range wave {
			largest[move.To] = max(largest[move.To], p.Demand.Row(int(move.Shard))[disk])
		}
		for m, size := range largest {
			if margin, seen := margins[m]; !seen || size < margin {
				margins[m] = size
			}
		}
	}
	loose := *p
	loose.FillLimit = p.FillLimit.Clone()
	for m, margin := range margins {
		if limit := &loose.FillLimit.Row(int(m))[disk]; *limit != model.NoLimit {
			*limit += margin
		}
	}
	return &loose
}

// rulesFor returns the user's limits on the resources that a problem has. Budgets were settled when
// the plan was made.
func (p *Plan) rulesFor(problem *model.Problem) model.Rules {
	within := func(limits map[string]float64) map[string]float64 {
		limits = maps.Clone(limits)
		maps.DeleteFunc(limits, func(name string, _ float64) bool { return problem.ResourceNamed(name) < 0 })
		return limits
	}
	rules := model.DefaultOptions().Rules
	rules.Waves, rules.MaxUtilization, rules.FillLimit = model.MaxWaves, within(p.result.Rules.MaxUtilization), within(p.result.Rules.FillLimit)
	rules.OfUsable, rules.CeilingBinds = p.result.Rules.OfUsable, p.ceilingBinds
	return rules
}

// bindingCeilings tells where the plan was held to a ceiling: not in a pool that cannot get under it.
// A live problem cannot tell, as it has no pools and does not know which machines are to go.
func bindingCeilings(after *model.Problem, rules *model.Rules) func(machine, resource string) bool {
	measure, outOfReach, pools := model.NewMeasure(after), map[string][]bool{}, map[string]model.PoolID{}
	for r, resource := range after.Resources {
		outOfReach[resource.Name] = measure.CeilingOutOfReach(rules, r)
	}
	for _, machine := range after.Machines {
		pools[machine.ID] = machine.Pool
	}
	return func(machine, resource string) bool {
		if pool, kept := pools[machine]; kept && outOfReach[resource] != nil {
			return !outOfReach[resource][pool]
		}
		return !slices.Contains(outOfReach[resource], true)
	}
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
