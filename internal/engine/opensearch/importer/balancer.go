package importer

import (
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// slack is what the balancer adds to its threshold, against rounding.
const slack = 0.001

// balancerPasses bounds the simulation, which as a rule rests after two or three.
const balancerPasses = 10

// balancer simulates the cluster's own on the serving nodes. It knows only counts until weigh is called.
type balancer struct {
	importer  *builder
	placement *constraints.Placement
	totals    []int32 // per machine
	ofIndex   []int32 // per machine: the copies of the index at hand
	scales    *scales // nil while it only counts
}

// simulateBalancer puts each copy where it would be if the cluster emptied the borrowed
// and drained nodes by itself, or leaves it unassigned. It shows which counts the rules let the nodes reach.
// A copy that would change its pool is given the new one.
func (b *builder) simulateBalancer() *balancer {
	p := b.Problem
	b.writeIndexes() // for their limits per node
	limits := constraints.NewLimits(p, model.DefaultOptions().Rules)
	t := &balancer{importer: b, placement: constraints.NewPlacement(limits, p.Homes()), totals: make([]int32, len(p.Machines)), ofIndex: make([]int32, len(p.Machines))}
	displaced := false
	for s, shard := range p.Shards {
		if t.stays(model.ShardID(s)) {
			t.totals[shard.Home]++
		} else {
			t.placement.Move(model.ShardID(s), model.Unassigned)
			displaced = displaced || shard.Home != model.Unassigned
		}
	}
	t.sweep(t.place)
	// A tier that loses a node sheds the indexes that no filter holds there.
	for pass := 0; displaced && len(p.Pools) > 1 && pass < balancerPasses; pass++ {
		displaced = t.sweep(t.improve)
	}
	for s, m := range t.placement.At {
		if m != model.Unassigned && !p.Shards[s].Pinned {
			p.Shards[s].Pool = p.Machines[m].Pool
		}
	}
	return t
}

func (t *balancer) stays(s model.ShardID) bool {
	shard := &t.importer.Problem.Shards[s]
	return shard.Home != model.Unassigned && t.importer.Problem.Machines[shard.Home].Serving() && (shard.Pinned || !t.importer.copies[s].evicted)
}

// sweep puts each copy where choose says, and reports whether any moved.
func (t *balancer) sweep(choose func(model.ShardID) model.MachineID) (moved bool) {
	for _, name := range slices.Sorted(maps.Keys(t.importer.indexes)) {
		clear(t.ofIndex)
		for _, s := range t.importer.indexes[name].copies {
			if m := t.placement.At[s]; m != model.Unassigned {
				t.ofIndex[m]++
			}
		}
		for _, s := range t.importer.indexes[name].copies {
			if to := choose(s); to != t.placement.At[s] {
				t.count(s, t.placement.At[s], -1)
				t.count(s, to, 1)
				t.placement.Move(s, to)
				moved = true
			}
		}
	}
	return moved
}

func (t *balancer) count(s model.ShardID, m model.MachineID, copies int32) {
	if m == model.Unassigned {
		return
	}
	t.totals[m] += copies
	t.ofIndex[m] += copies
	if t.scales != nil {
		t.scales.add(s, m, copies)
	}
}

// place finds a node for a copy that has none. One pinned on a borrowed node counts too, as that
// node will then take the place of a node.
func (t *balancer) place(s model.ShardID) model.MachineID {
	shard, machines := &t.importer.Problem.Shards[s], t.importer.Problem.Machines
	assigned := shard.Home != model.Unassigned
	if t.stays(s) || shard.Pinned && (!assigned || !machines[shard.Home].Borrowed) {
		return t.placement.At[s]
	}
	to := t.lightest(s)
	if to == model.Unassigned && assigned && machines[shard.Home].Serving() {
		return shard.Home
	}
	return to
}

func (t *balancer) improve(s model.ShardID) model.MachineID {
	if from := t.placement.At[s]; from != model.Unassigned && !t.importer.Problem.Shards[s].Pinned {
		if to := t.lightest(s); to != model.Unassigned && t.weight(from)-t.weight(to) > t.threshold(s) {
			return to
		}
	}
	return t.placement.At[s]
}

// weight is that of machine m for the index at hand.
func (t *balancer) weight(m model.MachineID) float64 {
	return t.nodeWeight(m) + float64(api.IndexWeight*float64(t.ofIndex[m]))
}

func (t *balancer) nodeWeight(m model.MachineID) float64 {
	weight := float64(api.CopyWeight * float64(t.totals[m]))
	if t.scales != nil {
		weight += t.scales.ofNode[m]
	}
	return weight
}

// threshold returns the difference between two nodes that the balancer puts up with before it moves s.
func (t *balancer) threshold(s model.ShardID) float64 {
	if t.scales != nil {
		return t.scales.threshold(t.importer.copies[s].index) + slack
	}
	return 1 + slack
}

func (t *balancer) lightest(s model.ShardID) model.MachineID {
	best := model.Unassigned
	for m := range model.MachineID(len(t.totals)) {
		if (best == model.Unassigned || t.weight(m) < t.weight(best)) && t.couldTake(m, s) {
			best = m
		}
	}
	return best
}

func (t *balancer) couldTake(m model.MachineID, s model.ShardID) bool {
	if t.scales != nil && !t.scales.fits(s, m) {
		return false
	}
	crowds := func(rule constraints.Crowding) bool { return t.placement.Crowds(rule, s, m) }
	return t.importer.Problem.Machines[m].Serving() && !t.importer.cordoned(m) && t.importer.Qualifies(s, m) && !slices.ContainsFunc(t.placement.Limits.Crowdings(), crowds)
}
