package constraints

import (
	"fmt"
	"slices"

	"github.com/sra/sra/model"
)

// outOfRange describes a machine that holds count shards, of the kind that what names.
func outOfRange(v Violation, count int32, allowed model.CountRange, what string) Violation {
	bound := "most"
	limit, _ := allowed.Limit()
	if count < allowed.Least {
		bound, limit = "least", allowed.Least
	}
	return v.counting(int(count), int(limit)).
		saying("%s holds %d %s and should end with at %s %d", model.Printable(v.Machine), count, what, bound, limit)
}

func (a *audit) checkMachineCounts() {
	p := a.Problem
	counts := make([]int32, len(p.Machines))
	for _, m := range a.at {
		if m != model.Unassigned {
			counts[m]++
		}
	}
	for m, count := range counts {
		if machine := &p.Machines[m]; a.kept[m] && a.note(model.RankCount, float64(machine.Count.Excess(count))) {
			a.list = append(a.list, outOfRange(Violation{Rule: RuleMachineCount, Machine: machine.ID}, count, machine.Count, "shards"))
		}
	}
	a.finish(RuleMachineCount)
}

// checkIndexCounts visits only the machines that hold a shard of each index, and counts those
// that hold none together, so that its time does not grow as indexes × machines.
func (a *audit) checkIndexCounts() {
	p := a.Problem
	members := p.ShardsBy(len(p.Indexes), func(s model.ShardID) int32 {
		index, m := p.Shards[s].Index, a.at[s]
		if m == model.Unassigned || !a.kept[m] || p.Indexes[index].Count == (model.CountRange{}) {
			return -1
		}
		return int32(index)
	})
	counts := make([]int32, len(p.Machines)) // all 0 between indexes
	eligible := map[eligibility][]model.MachineID{}
	for index := model.NoIndex + 1; int(index) < len(p.Indexes); index++ {
		var holders []model.MachineID
		for _, s := range members.Of(int32(index)) {
			counts[a.at[s]]++
			if counts[a.at[s]] == 1 {
				holders = append(holders, a.at[s])
			}
		}
		if sample := a.IndexSample[index]; p.Indexes[index].Count.Least > 0 && sample >= 0 {
			a.checkAbsent(index, a.keptEligible(sample, eligible), holders, counts)
		}
		for _, m := range holders {
			if allowed := a.IndexCount(index, m); a.note(model.RankCount, float64(allowed.Excess(counts[m]))) {
				v := Violation{Rule: RuleIndexCount, Machine: p.Machines[m].ID, Index: p.Indexes[index].Name}
				a.list = append(a.list, outOfRange(v, counts[m], allowed, "shards of index "+model.Printable(v.Index)))
			}
			counts[m] = 0
		}
	}
	a.finish(RuleIndexCount)
}

// checkAbsent counts the machines among wanted that hold no shard of the index.
func (a *audit) checkAbsent(index model.IndexID, wanted, holders []model.MachineID, counts []int32) {
	p := a.Problem
	absent := len(wanted)
	for _, m := range holders {
		if a.IndexCount(index, m).Least > 0 {
			absent--
		}
	}
	allowed := p.Indexes[index].Count
	if !a.note(model.RankCount, float64(absent*int(allowed.Least))) {
		return
	}
	first := wanted[slices.IndexFunc(wanted, func(m model.MachineID) bool { return counts[m] == 0 })]
	v := Violation{Rule: RuleIndexCount, Machine: p.Machines[first].ID, Index: p.Indexes[index].Name}
	v = outOfRange(v, 0, allowed, "shards of index "+model.Printable(v.Index))
	if absent > 1 {
		v.Excess *= float64(absent)
		v.Message += fmt.Sprintf(", like %d more", absent-1)
	}
	a.list = append(a.list, v)
}

// eligibility is all that Limits.Eligible reads of a shard.
type eligibility struct {
	pool     model.PoolID
	requires model.RequirementID
}

func (a *audit) keptEligible(s model.ShardID, known map[eligibility][]model.MachineID) []model.MachineID {
	key := eligibility{a.Problem.Shards[s].Pool, a.Problem.Shards[s].Requires}
	machines, found := known[key]
	if !found {
		for m, kept := range a.kept {
			if kept && a.Eligible(s, model.MachineID(m)) {
				machines = append(machines, model.MachineID(m))
			}
		}
		known[key] = machines
	}
	return machines
}
