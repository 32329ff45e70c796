package importer

import (
	"math"
	"slices"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// From 8.6, Elasticsearch's balancer adds a weight for each copy's bytes and for its forecast write load.
// The bytes are its size or its forecast size, whichever is larger. It moves a copy from node A to B when
//
//	A's weight − B's > threshold × (1 + that further weight of the index's largest shard)
//
// So even counts do not make a plan last. The nodes' weights must stay about one light copy apart.

const (
	// negligibleWeight is a node's further weight below which the balancer sees only counts.
	negligibleWeight = 0.01
	// weightPenalty is the cost of each point by which a node's weight is off. It is far above what any
	// other resource could gain by the same move.
	weightPenalty = 5000
	// spareRoom is how many times its weight a node's capacity is. The cost takes a nearly full machine for a hot one.
	spareRoom = 20
	// weightDecimals are kept of a weight.
	weightDecimals = 4
)

// furtherWeight is that of the copy's bytes and write load.
func (c *shardCopy) furtherWeight(weights api.Weights) float64 {
	return weights.Of(max(c.size, c.index.ShardSizeForecast), c.index.writeLoad)
}

// weigh tells the balancer of the further weights, and reports whether they matter.
func (t *balancer) weigh() bool {
	b := t.importer
	t.weights, t.factor = b.settings.Weights(), max(1, b.settings.Number(api.BalancePrefix+"threshold"))
	if t.weights.PerByte == 0 && t.weights.PerWriteLoad == 0 {
		return false
	}
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.ID]
		t.ofNode[m] = t.weights.Of(stats.ForecastGrowth, stats.ForecastWriteLoad)
	}
	t.ofCopy, t.heaviest = make([]float64, len(b.copies)), map[*index]float64{}
	for _, ix := range b.sorted {
		heaviest := 0.0
		for _, s := range ix.copies {
			t.ofCopy[s] = b.copies[s].furtherWeight(t.weights)
			heaviest = max(heaviest, t.ofCopy[s])
			if m := t.placement.At[s]; m != model.Unassigned {
				t.addWeight(s, m, 1)
			}
		}
		t.heaviest[ix] = heaviest
	}
	return slices.Max(t.ofNode) >= negligibleWeight
}

func (t *balancer) addWeight(s model.ShardID, m model.MachineID, copies int32) {
	t.ofNode[m] += float64(float64(copies) * t.ofCopy[s])
	t.stored[m] += int64(copies) * t.importer.copies[s].size
}

// copyWeight is all that s adds to its node.
func (t *balancer) copyWeight(s model.ShardID) float64 { return t.weights.PerCopy + t.ofCopy[s] }

// fits keeps the simulation to what a plan can do too: within a pool, and under the low watermark.
func (t *balancer) fits(s model.ShardID, m model.MachineID) bool {
	p := t.importer.Problem
	return p.Shards[s].Pool == p.Machines[m].Pool && t.stored[m]+t.importer.copies[s].size <= p.FillLimit.Row(int(m))[importing.Disk]
}

// keepWeights runs the balancer until it rests, and adds a resource that holds each node near the weight
// that it has then. On a cluster that is at rest already, that asks for no move.
func (b *builder) keepWeights(t *balancer, peerSets []*peerSet) {
	if !t.weigh() {
		return
	}
	for pass, moved := 0, true; moved && pass < balancerPasses; pass++ {
		moved = t.sweep(t.improve)
	}
	// A copy of a small index is the only one of it on its node, and that takes a part of the threshold.
	leeway := math.Inf(1)
	for s, shard := range b.Problem.Shards {
		if !shard.Pinned {
			leeway = min(leeway, (t.threshold(b.copies[s].index)-t.weights.PerIndexCopy)/2)
		}
	}
	b.addWeightResource(t, b.targetWeights(t, peerSets, leeway), leeway)
	b.widenCounts(t)
	if slices.ContainsFunc(b.Nodes, func(n *api.Node) bool { return b.cluster.Stats[n.ID].ForecastWriteLoad > 0 }) {
		b.Assumptions.Add("the balancer's forecasts were not checked, as _cat does not show them for each index, so it may move shards after the plan")
	}
}

// widenCounts lets a node keep the uneven number of copies that the balancer gives it. Even counts can
// as a rule have even bytes too. So without forecasts, no count may get more uneven than it is now.
func (b *builder) widenCounts(t *balancer) {
	p := b.Problem
	now := make([]int32, len(p.Machines))
	for _, shard := range p.Shards {
		if shard.Home != model.Unassigned {
			now[shard.Home]++
		}
	}
	if slices.ContainsFunc(b.sorted, func(ix *index) bool { return ix.writeLoad > 0 || ix.ShardSizeForecast > 0 }) {
		now = t.totals
	}
	for m, rested := range t.totals {
		if count := &p.Machines[m].Count; p.Machines[m].Serving() && count.Most > 0 {
			count.Least, count.Most = min(count.Least, max(rested, now[m])), max(count.Most, min(rested, now[m]))
		}
	}
}

// targetWeights returns the weight that each machine's copies should have. Within the leeway of it, a node
// is either that near to its peers, or no further from them than the balancer left it.
func (b *builder) targetWeights(t *balancer, peerSets []*peerSet, leeway float64) []float64 {
	targets := make([]float64, len(b.Nodes))
	for s, m := range t.placement.At {
		if m != model.Unassigned {
			targets[m] += t.copyWeight(model.ShardID(s))
		}
	}
	for _, set := range peerSets {
		if len(set.serving) == 0 {
			continue
		}
		// The level is the one at which the steps towards it cancel, as the copies' weights must go somewhere.
		step := func(m model.MachineID, level float64) float64 {
			return min(leeway, max(-leeway, level-t.nodeWeight(m)))
		}
		low, high, mean := 0.0, 0.0, 0.0
		for _, m := range set.serving {
			high, mean = max(high, t.nodeWeight(m)), mean+targets[m]/float64(len(set.serving))
		}
		for range 50 {
			level, sum := (low+high)/2, 0.0
			for _, m := range set.serving {
				sum += step(m, level)
			}
			if sum < 0 {
				low = level
			} else {
				high = level
			}
		}
		for _, m := range set.machines {
			targets[m] += step(m, high)
			if b.Problem.Machines[m].Borrowed { // it may take the place of a peer
				targets[m] = mean
			}
		}
	}
	return targets
}

// addWeightResource gives the machines of a pool capacities in the proportions of their targets. The mean
// capacity is the same in every pool, so that one tolerance is the leeway in all.
func (b *builder) addWeightResource(t *balancer, targets []float64, leeway float64) {
	p, unit := b.Problem, math.Pow10(weightDecimals)
	sums, machines := make([]float64, len(p.Pools)), make([]float64, len(p.Pools))
	for m, machine := range p.Machines {
		if machine.Serving() {
			sums[machine.Pool] += targets[m]
			machines[machine.Pool]++
		}
	}
	shares, room := slices.Repeat([]float64{1}, len(p.Machines)), 0.0
	for m, machine := range p.Machines {
		if machine.State != model.Drain && targets[m] > 0 && sums[machine.Pool] > 0 {
			shares[m] = targets[m] * machines[machine.Pool] / sums[machine.Pool]
		}
		room = max(room, spareRoom*targets[m]/shares[m])
	}
	capacity := func(m model.MachineID) int64 { return int64(shares[m] * room * unit) }
	resource := model.Resource{Name: model.BalancerResource, BalanceOnly: true, Penalty: weightPenalty, Tolerance: math.Ceil(1e8*leeway/room) / 1e6, Decimals: weightDecimals}
	b.Problem.AddResource(resource, capacity, func(s model.ShardID) int64 { return int64(math.Round(t.copyWeight(s) * unit)) })
}
