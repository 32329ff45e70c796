package opensearch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// The balancer's default weights of a node's copies, and of its copies of one index.
const (
	nodeWeight  = 0.45
	indexWeight = 0.55
)

// settle returns the leaf on which each copy would be if the cluster emptied the borrowed and
// drained nodes by itself, or Unassigned. It shows which counts the rules let the leaves reach.
func (b *builder) settle() []model.MachineID {
	p := b.problem
	at, totals := p.Homes(), make([]int, len(p.Machines))
	stays := func(s model.ShardID) bool {
		home := p.Shards[s].Home
		return home != model.Unassigned && p.Machines[home].Serving() &&
			(p.Shards[s].Pinned || !b.copies[s].evicted && p.Machines[home].Pool == p.Shards[s].Pool)
	}
	for s, home := range at {
		if stays(model.ShardID(s)) {
			totals[home]++
		} else {
			at[s] = model.Unassigned
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.indexes)) {
		ix, own := b.indexes[name], map[model.MachineID]int{}
		for _, s := range ix.copies {
			own[at[s]]++
		}
		for _, s := range ix.copies {
			shard := &p.Shards[s]
			onBorrowed := shard.Home != model.Unassigned && p.Machines[shard.Home].Borrowed
			if stays(s) || shard.Pinned && !onBorrowed {
				continue
			}
			weight := func(m model.MachineID) float64 { return nodeWeight*float64(totals[m]) + indexWeight*float64(own[m]) }
			for m := range model.MachineID(len(p.Machines)) {
				if (at[s] == model.Unassigned || weight(m) < weight(at[s])) && b.couldTake(m, s, at) && !constraints.Crowded(int32(own[m]), 1, ix.maxPerNode()) {
					at[s] = m
				}
			}
			if at[s] == model.Unassigned && shard.Home != model.Unassigned && p.Machines[shard.Home].Serving() {
				at[s] = shard.Home
			}
			if at[s] != model.Unassigned {
				totals[at[s]]++
				own[at[s]]++
			}
		}
	}
	return at
}

// couldTake applies the rules of pools, labels, replicas and zones to a leaf.
func (b *builder) couldTake(m model.MachineID, s model.ShardID, at []model.MachineID) bool {
	p := b.problem
	machine, shard := &p.Machines[m], &p.Shards[s]
	if !machine.Serving() || machine.Pool != shard.Pool || !b.qualifies(&b.copies[s], m) {
		return false
	}
	var inZone int32
	for _, sibling := range b.groups[shard.Group-1] { // the problem's group 0 is no group
		if other := at[sibling.id]; sibling.id != s && other != model.Unassigned {
			if other == m {
				return false
			}
			if p.Machines[other].Zone == machine.Zone {
				inZone++
			}
		}
	}
	return !constraints.Crowded(inZone, 1, p.Groups[shard.Group].MaxPerZone)
}

// canBeEven deals the cell's copies out, each index evenly, and reports whether the zones' limits
// allow that and the leaves' totals end within one of each other.
func (b *builder) canBeEven(c *cell) bool {
	p := b.problem
	totals, zoneTotals, zoneSizes := map[model.MachineID]int{}, make([]int, len(p.Zones)), make([]int, len(p.Zones))
	for _, m := range c.leaves {
		totals[m] = 0
		zoneSizes[p.Machines[m].Zone]++
	}
	// Of equally full leaves the one in the emptier zone comes first, then the one in the larger.
	emptier := func(x, y model.MachineID) int {
		zx, zy := p.Machines[x].Zone, p.Machines[y].Zone
		return cmp.Or(totals[x]-totals[y], zoneTotals[zx]*zoneSizes[zy]-zoneTotals[zy]*zoneSizes[zx], zoneSizes[zy]-zoneSizes[zx])
	}
	// The parts with the least choice go first, so that the others can make up for them.
	for _, part := range slices.SortedStableFunc(slices.Values(c.parts), func(x, y *part) int { return len(x.places) - len(y.places) }) {
		limit := p.Groups[p.Shards[part.index.copies[0]].Group].MaxPerZone * int32(part.index.shards)
		inZone := make([]int32, len(p.Zones))
		var round []model.MachineID // the places that have had no copy in this round
		for dealt := 0; dealt < part.copies && len(part.places) > 0; dealt++ {
			if dealt%len(part.places) == 0 {
				round = slices.Clone(part.places)
			}
			round = slices.DeleteFunc(round, func(m model.MachineID) bool { return constraints.Crowded(inZone[p.Machines[m].Zone], 1, limit) })
			if len(round) == 0 {
				return false
			}
			m := slices.MinFunc(round, emptier)
			round = slices.DeleteFunc(round, func(other model.MachineID) bool { return other == m })
			totals[m]++
			zoneTotals[p.Machines[m].Zone]++
			inZone[p.Machines[m].Zone]++
		}
	}
	counts := slices.Collect(maps.Values(totals))
	return len(counts) == 0 || slices.Max(counts)-slices.Min(counts) <= 1
}
