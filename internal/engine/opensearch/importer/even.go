package importer

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
)

// canBeEven assigns the peer set's copies, each index evenly, and reports whether the zones' limits
// allow that and the nodes' totals end within one of each other.
func (b *builder) canBeEven(c *peerSet) bool {
	p := b.Problem
	type load struct{ copies, zone, round int } // round is the last in which the node got a copy
	nodes, inZones, zoneSizes := make([]load, len(p.Machines)), make([]int, len(p.Zones)), make([]int, len(p.Zones))
	for _, m := range c.serving {
		nodes[m].zone = int(p.Machines[m].Zone)
		zoneSizes[nodes[m].zone]++
	}
	// Of equally full nodes the one in the emptier zone comes first, then the one in the larger.
	emptier := func(x, y *load) bool {
		if x.copies != y.copies || x.zone == y.zone {
			return x.copies < y.copies
		}
		return cmp.Or(inZones[x.zone]*zoneSizes[y.zone]-inZones[y.zone]*zoneSizes[x.zone], zoneSizes[y.zone]-zoneSizes[x.zone]) < 0
	}
	round := 0 // in each, every place gets one copy of the part
	// The parts with the least choice go first, so that the others can make up for them.
	for _, part := range slices.SortedStableFunc(slices.Values(c.parts), func(x, y *part) int { return len(x.places) - len(y.places) }) {
		limit := p.Groups[p.Shards[part.index.copies[0]].Group].MaxPerZone * int32(part.index.shards)
		ofPart := make([]int32, len(p.Zones))
		for assigned := 0; assigned < part.copies && len(part.places) > 0; assigned++ {
			if assigned%len(part.places) == 0 {
				round++
			}
			var best *load
			for _, m := range part.places {
				if n := &nodes[m]; (best == nil || emptier(n, best)) && n.round != round && !constraints.Crowded(ofPart[n.zone], 1, limit) {
					best = n
				}
			}
			if best == nil {
				return false
			}
			best.copies, best.round = best.copies+1, round
			inZones[best.zone]++
			ofPart[best.zone]++
		}
	}
	least, most := c.copies, 0
	for _, m := range c.serving {
		least, most = min(least, nodes[m].copies), max(most, nodes[m].copies)
	}
	return most-least <= 1
}
