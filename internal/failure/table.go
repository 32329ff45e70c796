package failure

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

const (
	// Load that is taken over is counted in whole steps, so that taking a move back restores it exactly.
	stepsPerPoint = 1 << 20
	// mostPoints bounds a deviation, and what one copy takes over, so that no sum overflows.
	mostPoints = 1e6
	// mostSpread is the most losses that a group may span and still count. A wider one spreads its load
	// thinly wherever it is, and would take time and memory in proportion to the square of its size.
	mostSpread = 32

	workPerShare, workPerTerm = 80, 8
)

// Table holds what each survivor takes from each loss. Its figures depend on the placement alone, not
// on the moves that led there.
type Table struct {
	// Work counts effort, in units of about a nanosecond.
	Work int64

	p       *model.Problem
	measure *model.Measure
	cost    *model.Cost
	lossOf  []int32 // per machine: the loss that takes it
	groups  model.Buckets
	at      []model.MachineID
	loads   model.Matrix
	exposed int // groups

	tallies []tally // per resource that fails over
	slots   []int   // per machine: its number in its pool
	pools   [][]model.MachineID
	stale   []model.MachineID // their terms are out of date
	isStale []bool
	group   takeover // scratch
}

// tally is the part of the table for one resource.
type tally struct {
	resource int
	taken    [][]share // per survivor, by loss; none is empty
	terms    []sumTree // per pool, over its machines
}

type share struct {
	loss  int32
	steps int64
}

// NewTable returns the table for the losses of a known kind, in the cluster in which shard s is on at[s].
func NewTable(limits *constraints.Limits, kind string, cost *model.Cost, at []model.MachineID) *Table {
	p := limits.Problem
	t := &Table{
		p: p, measure: limits.Measure, cost: cost, at: slices.Clone(at), loads: p.Loads(at),
		pools: make([][]model.MachineID, len(p.Pools)), isStale: make([]bool, len(p.Machines)),
	}
	rule, _ := lostTogether(limits, kind)
	losses := int32(rule.Places())
	for m := range model.MachineID(len(p.Machines)) {
		pool := p.Machines[m].Pool
		t.lossOf, t.slots = append(t.lossOf, rule.Place(m)), append(t.slots, len(t.pools[pool]))
		t.pools[pool] = append(t.pools[pool], m)
	}
	for r := range p.Resources {
		if p.FailsOver(r) && cost.Weights[r] > 0 {
			y := tally{resource: r, taken: make([][]share, len(p.Machines))}
			for _, machines := range t.pools {
				y.terms = append(y.terms, newSumTree(len(machines)))
			}
			t.tallies = append(t.tallies, y)
		}
	}
	sizes := make([]int32, len(p.Groups))
	for s := range p.Shards {
		sizes[p.Shards[s].Group]++
	}
	t.groups = p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 {
		if g := p.Shards[s].Group; g != model.NoGroup && min(sizes[g], losses) <= mostSpread {
			return int32(g)
		}
		return -1
	})
	for g := range p.Groups {
		t.enter(t.groups.Of(int32(g)), 1)
	}
	return t
}

// Move puts shard s on machine m, where it may be already.
func (t *Table) Move(s model.ShardID, m model.MachineID) {
	from := t.at[s]
	if from == m {
		return
	}
	t.enter(t.Copies(s), -1)
	t.at[s] = m
	t.enter(t.Copies(s), 1)
	if from != model.Unassigned {
		t.loads.Subtract(int(from), t.p.Demand.Row(int(s)))
		t.outdate(from)
	}
	if m != model.Unassigned {
		t.loads.Add(int(m), t.p.Demand.Row(int(s)))
		t.outdate(m)
	}
}

// Copies lists the group of shard s, or nothing if that does not count.
func (t *Table) Copies(s model.ShardID) []model.ShardID {
	return t.groups.Of(int32(t.p.Shards[s].Group))
}

// Takes reports whether a loss takes shard s.
func (t *Table) Takes(loss int32, s model.ShardID) bool {
	return t.at[s] != model.Unassigned && t.lossOf[t.at[s]] == loss
}

// IsExposed reports whether shard s is one of several copies that one loss would all take.
func (t *Table) IsExposed(s model.ShardID) bool {
	return t.at[s] != model.Unassigned && t.fail(t.Copies(s), t.lossOf[t.at[s]]).exposes()
}

// fail returns what a loss does to a group. It holds until the next call.
func (t *Table) fail(copies []model.ShardID, loss int32) *takeover {
	t.group.split(copies, t.at, func(m model.MachineID) bool { return t.lossOf[m] == loss })
	return &t.group
}

// enter counts a group in (sign 1) or out (sign -1), under each loss that takes some of its copies.
func (t *Table) enter(copies []model.ShardID, sign int) {
	for _, first := range copies {
		if t.at[first] == model.Unassigned {
			continue
		}
		loss := t.lossOf[t.at[first]]
		group := t.fail(copies, loss)
		if group.lost[0] != first {
			continue // this loss has been counted
		}
		if group.exposes() {
			t.exposed += sign
		}
		for k := 0; k < len(t.tallies) && len(group.survivors) > 0; k++ {
			y := &t.tallies[k]
			amount := group.share(t.p, y.resource)
			for _, s := range group.survivors {
				m := t.at[s]
				y.add(m, loss, int64(sign)*int64(stepsPerPoint*min(mostPoints, amount*t.measure.PerUnit(m)[y.resource])))
				t.outdate(m)
			}
		}
		t.Work += workPerShare * int64(len(copies)*max(1, len(t.tallies)))
	}
}

func (y *tally) add(m model.MachineID, loss int32, steps int64) {
	if steps == 0 {
		return
	}
	list := y.taken[m]
	i, found := slices.BinarySearchFunc(list, loss, func(s share, loss int32) int { return cmp.Compare(s.loss, loss) })
	if !found {
		y.taken[m] = slices.Insert(list, i, share{loss, steps})
		return
	}
	list[i].steps += steps
	if list[i].steps == 0 {
		y.taken[m] = slices.Delete(list, i, i+1)
	}
}

func (t *Table) outdate(m model.MachineID) {
	if !t.isStale[m] {
		t.isStale[m], t.stale = true, append(t.stale, m)
	}
}
