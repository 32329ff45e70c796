package importer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// canBeEven assigns the peer set's copies, each index evenly, and reports whether the zones' limits
// allow that and the nodes' totals end within one of each other.
func (b *builder) canBeEven(c *peerSet) bool {
	p := b.Problem
	totals, zoneTotals, zoneSizes := map[model.MachineID]int{}, make([]int, len(p.Zones)), make([]int, len(p.Zones))
	for _, m := range c.serving {
		totals[m] = 0
		zoneSizes[p.Machines[m].Zone]++
	}
	// Of equally full nodes the one in the emptier zone comes first, then the one in the larger.
	emptier := func(x, y model.MachineID) int {
		zx, zy := p.Machines[x].Zone, p.Machines[y].Zone
		return cmp.Or(totals[x]-totals[y], zoneTotals[zx]*zoneSizes[zy]-zoneTotals[zy]*zoneSizes[zx], zoneSizes[zy]-zoneSizes[zx])
	}
	// The parts with the least choice go first, so that the others can make up for them.
	for _, part := range slices.SortedStableFunc(slices.Values(c.parts), func(x, y *part) int { return len(x.places) - len(y.places) }) {
		limit := p.Groups[p.Shards[part.index.copies[0]].Group].MaxPerZone * int32(part.index.shards)
		inZone := make([]int32, len(p.Zones))
		var round []model.MachineID // the places that have had no copy in this round
		for assigned := 0; assigned < part.copies && len(part.places) > 0; assigned++ {
			if assigned%len(part.places) == 0 {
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
