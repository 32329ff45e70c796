package model

import "cmp"

const (
	// promotionPrice is the share of the mean move's price that a promotion costs. It copies nothing,
	// but clients do notice it.
	promotionPrice = 0.05
	// leastPromotionPrice keeps a needless promotion out of a plan where moves are free.
	leastPromotionPrice = 1e-6
	// A pair of primaries on one machine costs the size of such a shard and pairMoves times its price.
	// Parting the pair then pays for a swap, which is two moves, but not for a hot machine.
	pairMoves = 3
	// indexPairs makes a pair of one index that much dearer, so that each index is evened out before the total.
	indexPairs = 2
)

// OfPromotion returns the price of one promotion.
func (c *Cost) OfPromotion() float64 {
	return float64(promotionPrice*c.meanPrice) + leastPromotionPrice
}

// PrimaryCounts counts, by machine, the primaries that are to be spread evenly, and prices their unevenness.
// Every pair of them on one machine has a cost, and a further one if both are of one index. Four
// primaries that lie 3 and 1 make three pairs, and only two when they lie 2 and 2.
type PrimaryCounts struct {
	problem *Problem
	options *Options
	held    map[machineIndex]int32
	// pairCosts is the cost of a pair, per index. That of NoIndex is for any two primaries.
	pairCosts []float64
}

// machineIndex names the shards of an index on a machine or, with NoIndex, all of them.
type machineIndex struct {
	machine MachineID
	index   IndexID
}

// PrimaryCounts returns the counts of the cluster in which shard s is on at[s].
func (c *Cost) PrimaryCounts(options *Options, at []MachineID) *PrimaryCounts {
	p := c.measure.problem
	counts := &PrimaryCounts{problem: p, options: options, held: map[machineIndex]int32{}, pairCosts: make([]float64, len(p.Indexes))}
	copies := make([]float64, len(p.Indexes))
	for s := range ShardID(len(p.Shards)) {
		if p.Shards[s].Primary {
			counts.Add(s, at[s], 1)
		}
		// The means are over all copies, so that no promotion changes them.
		for _, index := range counts.indexesOf(s, make([]IndexID, 0, 2)) {
			counts.pairCosts[index] += c.measure.Size(s) + float64(pairMoves*c.Price(s))
			copies[index]++
		}
	}
	anyPair := cmp.Or(counts.pairCosts[NoIndex]/max(1, copies[NoIndex]), 1)
	for index, sum := range counts.pairCosts {
		counts.pairCosts[index] = indexPairs * max(anyPair, sum/max(1, copies[index]))
	}
	counts.pairCosts[NoIndex] = anyPair
	return counts
}

// indexesOf appends the indexes in whose tallies shard s counts while it is a primary.
func (c *PrimaryCounts) indexesOf(s ShardID, list []IndexID) []IndexID {
	if !c.options.BalancesPrimaries(c.problem, s) {
		return list
	}
	if index := c.problem.Shards[s].Index; index != NoIndex {
		list = append(list, index)
	}
	return append(list, NoIndex)
}

// Held returns the number of an index's primaries on machine m or, with NoIndex, of all.
func (c *PrimaryCounts) Held(index IndexID, m MachineID) int32 { return c.held[machineIndex{m, index}] }

// Add counts shard s as one more primary on machine m, or with a sign of -1 as one fewer. It returns
// the change in the cost.
func (c *PrimaryCounts) Add(s ShardID, m MachineID, sign int32) (change float64) {
	if m == Unassigned {
		return 0
	}
	for _, index := range c.indexesOf(s, make([]IndexID, 0, 2)) {
		tally := machineIndex{m, index}
		before := c.held[tally]
		c.held[tally] = before + sign
		change += float64(c.pairCosts[index] * float64(pairs(before+sign)-pairs(before)))
	}
	return change
}

// Cost returns that of the pairs beyond those that an even spread over each pool would have.
func (c *PrimaryCounts) Cost() (cost float64) {
	p := c.problem
	type poolIndex struct {
		pool  PoolID
		index IndexID
	}
	extra, totals, serving := make([]int64, len(p.Indexes)), map[poolIndex]int32{}, make([]int32, len(p.Pools))
	for tally, count := range c.held {
		extra[tally.index] += pairs(count)
		totals[poolIndex{p.Machines[tally.machine].Pool, tally.index}] += count
	}
	for m := range p.Machines {
		if p.Machines[m].Serving() {
			serving[p.Machines[m].Pool]++
		}
	}
	for key, total := range totals {
		machines := max(1, serving[key.pool])
		each, fuller := total/machines, total%machines
		extra[key.index] -= int64(fuller)*pairs(each+1) + int64(machines-fuller)*pairs(each)
	}
	for index, count := range extra {
		cost += float64(c.pairCosts[index] * float64(max(0, count)))
	}
	return cost
}

func pairs(count int32) int64 { return int64(count) * int64(count-1) / 2 }
