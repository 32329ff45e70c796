package datasets

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// hostShare is what the machines of one host are to hold of an index.
type hostShare struct {
	zone     model.ZoneID
	machines []model.MachineID // those that hold most of it now come first
	fuller   int               // how many of the first get the upper end of its range
}

// lighterMachines evens an index out over the hosts too. Ten shards on twenty machines lie 0 or 1 to a machine,
// even if they are all on three of five hosts. So it chooses the machines that get the lower end of the range.
// It returns none unless some machines share a host, and all of them may receive the shards.
func (e *evenCounts) lighterMachines(shards []model.ShardID, allowed model.CountRange) (lighter []model.MachineID) {
	p, places := e.limits.Problem, e.placesOf(shards[0])
	alike := !slices.ContainsFunc(shards, func(s model.ShardID) bool { return e.placesOf(s) != places || p.Shards[s].Pinned })
	if !alike || len(places.cordoned) > 0 || allowed.Most != allowed.Least+1 {
		return nil
	}
	held := map[model.MachineID]int{}
	for _, s := range shards {
		held[p.Shards[s].Home]++
	}
	hosts := hostShares(p, places.machines, held)
	if len(hosts) == len(places.machines) {
		return nil
	}
	inZone, perZone := map[model.ZoneID]int{}, e.mostTogether(shards, constraints.RuleZone)
	for zone, machines := range places.active {
		inZone[zone] = machines * int(allowed.Least)
	}
	for range len(shards) - len(places.machines)*int(allowed.Least) {
		open := slices.DeleteFunc(slices.Clone(hosts), func(h *hostShare) bool {
			return h.fuller == len(h.machines) || inZone[h.zone] == perZone
		})
		if len(open) == 0 {
			return nil
		}
		// The host that stays emptiest for its size, and of those the one that needs no move.
		next := slices.MinFunc(open, func(a, b *hostShare) int {
			return cmp.Or((2*a.fuller+1)*len(b.machines)-(2*b.fuller+1)*len(a.machines), held[b.machines[b.fuller]]-held[a.machines[a.fuller]])
		})
		next.fuller++
		inZone[next.zone]++
	}
	perHost := e.mostTogether(shards, constraints.RuleHost)
	for _, host := range hosts {
		if len(host.machines)*int(allowed.Least)+host.fuller > perHost {
			return nil
		}
		lighter = append(lighter, host.machines[host.fuller:]...)
	}
	return lighter
}

func hostShares(p *model.Problem, machines []model.MachineID, held map[model.MachineID]int) (hosts []*hostShare) {
	named := map[string]*hostShare{}
	for _, m := range slices.SortedStableFunc(slices.Values(machines), func(a, b model.MachineID) int { return held[b] - held[a] }) {
		machine := &p.Machines[m]
		if machine.Host == "" || named[machine.Host] == nil {
			named[machine.Host] = &hostShare{zone: machine.Zone}
			hosts = append(hosts, named[machine.Host])
		}
		named[machine.Host].machines = append(named[machine.Host].machines, m)
	}
	return hosts
}
