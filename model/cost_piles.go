package model

import (
	"math"
	"slices"
	"sort"
)

const (
	// pilePrice is what the second shard of a pile costs, as a share of the gain asked of a shard of its size.
	pilePrice = 0.5
	// firstOfPile is the share of that which the first costs. It only breaks ties: a busy index may have a shard
	// on every machine, and then none could move.
	firstOfPile = 0.02
	// repairPileShare is the part of that which a repair alone pays, so that it only breaks ties.
	repairPileShare = 0.01
)

// Piles prices the shards of one index that a plan heaps on a machine. They are busy at the same time and
// are deleted together, so the balance that they bring does not last.
//
// A machine may end with its share of an index, by its size, or with as many as it has now. Beyond that one more
// costs little, the second has a price, the third twice that, and so on. The snapshot itself therefore costs nothing.
type Piles struct {
	indexes []pileIndex
	shares  []float64 // per machine: of its pool's room for the resource that is copied
}

type pileIndex struct {
	homes []MachineID // of its shards, sorted
	price float64     // 0 if it cannot pile up
}

// Piles returns that part of the cost.
func (c *Cost) Piles() *Piles {
	p := c.measure.problem
	piles := &Piles{indexes: make([]pileIndex, len(p.Indexes))}
	if c.pileRate == 0 {
		return piles
	}
	serving, room := make([]int, len(p.Pools)), make([]int64, len(p.Pools))
	for m := range MachineID(len(p.Machines)) {
		if machine := &p.Machines[m]; machine.Serving() {
			serving[machine.Pool]++
			room[machine.Pool] += p.Usable(m, c.Network.Copied)
		}
	}
	for m := range MachineID(len(p.Machines)) {
		piles.shares = append(piles.shares, float64(p.Usable(m, c.Network.Copied))/float64(max(1, room[p.Machines[m].Pool])))
	}
	members := p.ShardsBy(len(p.Indexes), func(s ShardID) int32 { return int32(p.Shards[s].Index) })
	for i := 1; i < len(p.Indexes); i++ {
		shards, index := members.Of(int32(i)), &piles.indexes[i]
		if p.Indexes[i].Count.Most > 0 || !p.mayShareAMachine(shards) {
			continue
		}
		size := 0.0
		for _, s := range shards {
			index.homes = append(index.homes, p.Shards[s].Home)
			size += c.measure.Size(s)
		}
		slices.Sort(index.homes)
		each := max(1, float64(len(shards))/float64(max(1, serving[p.Shards[shards[0]].Pool])))
		// One more matters less where a machine should have many.
		index.price = c.pileRate * max(size/float64(len(shards)), c.measure.meanSize) / each
	}
	return piles
}

func (p *Problem) mayShareAMachine(shards []ShardID) bool {
	return len(shards) > 1 && slices.ContainsFunc(shards, func(s ShardID) bool {
		return p.Shards[s].Group == NoGroup || p.Shards[s].Group != p.Shards[shards[0]].Group
	})
}

// Priced reports whether a pile of an index has a price.
func (x *Piles) Priced(index IndexID) bool { return x.indexes[index].price > 0 }

// Of returns the cost of machine m if it ends with so many more shards of an index than it starts with.
func (x *Piles) Of(m MachineID, index IndexID, gained int32) float64 {
	if gained <= 0 {
		return 0
	}
	i := &x.indexes[index]
	first, _ := slices.BinarySearch(i.homes, m)
	held := int32(sort.Search(len(i.homes)-first, func(n int) bool { return i.homes[first+n] > m }))
	const rounding = 1 - 1e-9
	even := max(1, int32(math.Ceil(rounding*x.shares[m]*float64(len(i.homes)))))
	pile := max(0, gained-max(0, even-held))
	return float64(i.price * (float64(firstOfPile*float64(pile)) + float64(pairs(pile))))
}

// OfPlacement returns the cost of all piles if each shard s of p ends on at[s].
func (x *Piles) OfPlacement(p *Problem, at []MachineID) (cost float64) {
	gained := map[machineIndex]int32{}
	for s, m := range at {
		if shard := &p.Shards[s]; m != shard.Home && x.Priced(shard.Index) {
			gained[machineIndex{shard.Home, shard.Index}]--
			gained[machineIndex{m, shard.Index}]++
		}
	}
	for s, m := range at { // in an order that is the same every time
		if key := (machineIndex{m, p.Shards[s].Index}); m != p.Shards[s].Home {
			cost += x.Of(m, key.index, gained[key])
			delete(gained, key)
		}
	}
	return cost
}
