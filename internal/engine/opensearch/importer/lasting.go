package importer

import (
	"fmt"
	"slices"

	"github.com/sra/sra/datasets"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// The cluster's balancer moves a copy of an index from node A to node B when
//
//	0.45 × (A's copies − B's) + 0.55 × (A's copies of that index − B's) > 1
//
// and its rules allow the move. So it rests when both counts differ by at most one among the nodes
// of each peer set: a set of nodes between which copies can be spread evenly. A pool is one peer set if it
// can be. Where zones or filters force uneven counts, each kind of node is a peer set, and keeps the
// share of each index that the balancer gave it.

// leftAlone names the peer set of the cordoned machines, on which any number of copies may stay.
const leftAlone = "nodes left alone"

// peerSet is a set of machines, of which as many are kept as serve now, whichever are returned.
type peerSet struct {
	name     string
	machines []model.MachineID
	serving  []model.MachineID
	copies   int
	parts    []*part
	places   map[*filter][]model.MachineID // the serving nodes that each allows
}

// part is an index's copies in one peer set.
type part struct {
	name     string
	index    *index
	copies   int
	stranded bool              // some copy is outside its filter for good
	movable  bool              // some copy is not pinned
	places   []model.MachineID // the peer set's serving nodes that the index's filter allows
	count    model.CountRange
}

// keepCountsEven sets the count ranges that make a plan last.
func (b *builder) keepCountsEven() {
	p := b.Problem
	if !slices.ContainsFunc(p.Shards, func(s model.Shard) bool { return !s.Pinned }) {
		return
	}
	balancer := b.simulateBalancer()
	balanced := balancer.placement.At
	kinds := b.kinds()
	split := make([]bool, len(p.Pools))
	for _, pool := range b.peerSets(balanced, func(m model.MachineID) string { return p.Pools[p.Machines[m].Pool] }) {
		if pool.name != leftAlone {
			split[p.Machines[pool.machines[0]].Pool] = b.confined || !b.canBeEven(pool)
		}
	}
	peerSets := b.peerSets(balanced, func(m model.MachineID) string {
		if split[p.Machines[m].Pool] {
			return kinds[m]
		}
		return p.Pools[p.Machines[m].Pool]
	})
	partsOf := map[*index]int{}
	for _, c := range peerSets {
		for _, part := range c.parts {
			partsOf[part.index]++
		}
	}
	for _, c := range peerSets {
		for _, m := range c.machines {
			p.Machines[m].Count = evenRange(c.copies, len(c.serving))
		}
		for _, part := range c.parts {
			part.count = b.rangeOf(part)
			if partsOf[part.index] > 1 {
				part.name += datasets.PartSeparator + c.name // no index's own name holds a space
			}
		}
	}
	for s, m := range balanced {
		if m != model.Unassigned && !b.cordoned(m) && split[p.Machines[m].Pool] {
			b.Require(model.ShardID(s), kinds[m], func(n *api.Node) bool { return kinds[b.Machines[n.ID]] == kinds[m] })
			b.Notes.Add("zones, filters or versions force uneven counts, so the lasting plan trades copies only between like nodes")
		}
	}
	b.coverUnplaced()
	b.keepWeights(balancer, peerSets)
	if b.settings[api.BalancePrefix+"prefer_primary"] == "true" {
		b.Notes.Add("the cluster's balancer also spreads primaries, so it may move some shards after the plan")
	}
}

// coverUnplaced keeps an index's limit per node whole. A copy in no part joins one of its index.
// If the index has several, the limit could not be shared among them, so the copy stays put.
func (b *builder) coverUnplaced() {
	for _, ix := range b.sorted {
		placed := slices.IndexFunc(ix.copies, func(s model.ShardID) bool { return b.copies[s].part != nil })
		for _, s := range ix.copies {
			if c := &b.copies[s]; c.part == nil && placed >= 0 {
				c.part = b.copies[ix.copies[placed]].part
				if c.part.name != ix.name && !b.Problem.Shards[s].Pinned {
					b.Pin(s, "the cluster's rules leave them no node to go to")
				}
			}
		}
	}
}

// rangeOf asks nothing that no plan could give.
func (b *builder) rangeOf(part *part) model.CountRange {
	if !part.movable || part.stranded {
		return model.CountRange{}
	}
	count := evenRange(part.copies, len(part.places))
	for m, allowed := range part.index.allowed {
		if count.Least > 0 && allowed && b.cordoned(model.MachineID(m)) { // the least would hold for that machine too
			count.Least = 0
		}
	}
	return count
}

func evenRange(copies, places int) model.CountRange {
	if places == 0 {
		return model.CountRange{}
	}
	return model.CountRange{Least: int32(copies / places), Most: int32((copies + places - 1) / places)}
}

// kinds names, for each machine, the set of those that no rule tells apart from it.
func (b *builder) kinds() []string {
	p := b.Problem
	kinds, names := make([]string, len(p.Machines)), map[string]string{}
	for m, machine := range p.Machines {
		traits := fmt.Sprintf("%d %d %q", machine.Pool, machine.Zone, b.LabelsOf(model.MachineID(m)))
		if names[traits] == "" {
			names[traits] = datasets.PeerLabel + machine.ID
		}
		kinds[m] = names[traits]
	}
	return kinds
}

// peerSets groups the undrained machines by name, and counts the copies that the balancer puts in each group.
func (b *builder) peerSets(balanced []model.MachineID, kind func(model.MachineID) string) []*peerSet {
	name := func(m model.MachineID) string {
		if b.cordoned(m) {
			return leftAlone
		}
		return kind(m)
	}
	var peerSets []*peerSet
	byName := map[string]*peerSet{}
	for m := range model.MachineID(len(b.Problem.Machines)) {
		machine := &b.Problem.Machines[m]
		if machine.State == model.Drain {
			continue
		}
		if byName[name(m)] == nil {
			byName[name(m)] = &peerSet{name: name(m), places: map[*filter][]model.MachineID{}}
			peerSets = append(peerSets, byName[name(m)])
		}
		c := byName[name(m)]
		c.machines = append(c.machines, m)
		if machine.Serving() && !b.cordoned(m) {
			c.serving = append(c.serving, m)
		}
	}
	for s, m := range balanced {
		if m == model.Unassigned {
			continue
		}
		// The copies of an index stand together, so its part is the peer set's last, or new.
		c, ix := byName[name(m)], b.copies[s].index
		if len(c.parts) == 0 || c.parts[len(c.parts)-1].index != ix {
			if c.places[ix.filter] == nil {
				c.places[ix.filter] = slices.DeleteFunc(slices.Clone(c.serving), func(m model.MachineID) bool { return !ix.allowed[m] })
			}
			c.parts = append(c.parts, &part{name: ix.name, index: ix, places: c.places[ix.filter]})
		}
		part := c.parts[len(c.parts)-1]
		b.copies[s].part = part
		part.copies++
		part.movable, part.stranded = part.movable || !b.Problem.Shards[s].Pinned, part.stranded || b.copies[s].stranded
		c.copies++
	}
	return peerSets
}
