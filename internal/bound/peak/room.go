package peak

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

func (x *prover) mean() { x.raiseToFit("that is the mean of the machines", x.total, x.loadAt) }

func (x *prover) room() {
	x.raiseToFit("cordons or fill limits keep the other machines from taking more", x.total, x.roomAt)
}

// zones argues that the smallest zones must hold the copies of each group that the others may not.
func (x *prover) zones() {
	p, capacity := x.Problem, map[model.ZoneID]float64{}
	for i, m := range x.Machines {
		capacity[p.Machines[m].Zone] += x.roomAt(i, x.Percent)
	}
	if len(capacity) < 2 {
		return
	}
	zones := slices.SortedFunc(maps.Keys(capacity), func(a, b model.ZoneID) int {
		return cmp.Or(cmp.Compare(capacity[b], capacity[a]), cmp.Compare(a, b))
	})
	rank := make([]int, len(p.Zones))
	for n, zone := range zones {
		rank[zone] = n
	}
	for others, need := range x.beyondZones(len(zones)) {
		if others == 0 || need == 0 {
			continue
		}
		reason := "the smallest zones must hold their share of the copies"
		if smallest := zones[others:]; len(smallest) <= 2 {
			var names []string
			for _, zone := range smallest {
				names = append(names, "zone "+model.Printable(p.Zones[zone]))
			}
			reason = "the zone rule puts that much in " + strings.Join(names, " and ")
		}
		x.raiseToFit(reason, need, func(i int, level float64) float64 {
			if rank[p.Machines[x.Machines[i]].Zone] < others {
				return 0
			}
			return x.loadAt(i, level)
		})
	}
}

// beyondZones returns, for each number of zones, the least demand that the zone rule keeps out of so many.
func (x *prover) beyondZones(zones int) []float64 {
	type member struct {
		group model.GroupID
		size  int64
	}
	p, pool := x.Problem, x.Problem.Machines[x.Machines[0]].Pool
	var members []member
	for s := range model.ShardID(len(p.Shards)) {
		if shard := &p.Shards[s]; shard.Pool == pool && x.MaxPerZone[shard.Group] > 0 {
			members = append(members, member{shard.Group, x.size(s)})
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.size, a.size)) })
	beyond, larger := make([]float64, zones), 0
	for n, next := range members {
		larger++
		if n == 0 || members[n-1].group != next.group {
			larger = 0
		}
		for filled := range min(zones, 1+larger/int(x.MaxPerZone[next.group])) {
			beyond[filled] += float64(next.size)
		}
	}
	return beyond
}
