package importer

import (
	"math"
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
	weights   api.Weights
	factor    float64 // on the threshold

	totals  []int32   // per machine
	ofIndex []int32   // per machine: the copies of the index at hand
	ofNode  []float64 // per machine: the weight of its bytes and write load
	stored  []int64   // per machine: bytes
	least   float64   // the weight of the lightest node that the index at hand may use; NaN until it is needed

	ofCopy   []float64          // per shard: the weight of its bytes and write load; nil while it only counts
	heaviest map[*index]float64 // of its copies
}

// simulateBalancer puts each copy where it would be if the cluster emptied the borrowed
// and drained nodes by itself, or leaves it unassigned. It shows which counts the rules let the nodes reach.
// A copy that would change its pool is given the new one.
func (b *builder) simulateBalancer() *balancer {
	p := b.Problem
	b.writeIndexes() // for their limits per node
	limits := constraints.NewLimits(p, model.DefaultOptions().Rules)
	n := len(p.Machines)
	t := &balancer{
		importer: b, placement: constraints.NewPlacement(limits, p.Homes()), weights: api.DefaultWeights(), factor: 1,
		totals: make([]int32, n), ofIndex: make([]int32, n), ofNode: make([]float64, n), stored: make([]int64, n),
	}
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
	for _, ix := range t.importer.sorted {
		clear(t.ofIndex)
		t.least = math.NaN()
		for _, s := range ix.copies {
			if m := t.placement.At[s]; m != model.Unassigned {
				t.ofIndex[m]++
			}
		}
		for _, s := range ix.copies {
			if to := choose(s); to != t.placement.At[s] {
				t.count(s, t.placement.At[s], -1)
				t.count(s, to, 1)
				t.placement.Move(s, to)
				moved, t.least = true, math.NaN()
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
	if t.ofCopy != nil {
		t.addWeight(s, m, copies)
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
	from, ix := t.placement.At[s], t.importer.copies[s].index
	if from == model.Unassigned || t.importer.Problem.Shards[s].Pinned {
		return from
	}
	if math.IsNaN(t.least) {
		t.least = math.Inf(1)
		for m, allowed := range ix.allowed {
			if allowed {
				t.least = min(t.least, t.weight(model.MachineID(m)))
			}
		}
	}
	// Most copies fail this test, which spares the search for a node that the rules allow.
	if light := t.weight(from) - t.threshold(ix) - slack; t.least < light {
		if to := t.lightest(s); to != model.Unassigned && t.weight(to) < light {
			return to
		}
	}
	return from
}

// weight is that of machine m for the index at hand.
func (t *balancer) weight(m model.MachineID) float64 {
	return t.nodeWeight(m) + float64(t.weights.PerIndexCopy*float64(t.ofIndex[m]))
}

func (t *balancer) nodeWeight(m model.MachineID) float64 {
	return float64(t.weights.PerCopy*float64(t.totals[m])) + t.ofNode[m]
}

// threshold returns the difference between two nodes that the balancer puts up with before it moves a copy of the index.
func (t *balancer) threshold(ix *index) float64 {
	return float64(t.factor * (t.weights.PerCopy + t.weights.PerIndexCopy + t.heaviest[ix]))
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
	if t.ofCopy != nil && !t.fits(s, m) {
		return false
	}
	crowds := func(rule constraints.Crowding) bool { return t.placement.Crowds(rule, s, m) }
	return t.importer.Problem.Machines[m].Serving() && !t.importer.cordoned(m) && t.importer.Qualifies(s, m) && !slices.ContainsFunc(t.placement.Limits.Crowdings(), crowds)
}
