package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

// Placement is where every shard is, and answers what the rules say to one more move. It can be
// changed move by move, for small trials. It is not safe for concurrent use.
type Placement struct {
	Limits *Limits
	At     []model.MachineID // per shard; change it only by Move
	Loads  model.Matrix      // per machine

	shards          []int32 // per machine
	groups, indexes sets
}

// sets holds the members of each group or index.
type sets struct {
	model.Buckets
	// counts holds the shards in each place, for the large sets that were asked about.
	counts map[ruleAndSet]map[int32]int32
}

type ruleAndSet struct {
	rule Rule
	set  int32
}

// largeSet is the number of members above which a set's counts are kept, not found by a scan.
const largeSet = 32

// NewPlacement returns the placement in which shard s is on at[s]. It copies at.
func NewPlacement(l *Limits, at []model.MachineID) *Placement {
	p := l.Problem
	x := &Placement{Limits: l, At: slices.Clone(at), Loads: p.Loads(at), shards: make([]int32, len(p.Machines))}
	x.groups.Buckets = p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) })
	x.indexes.Buckets = p.ShardsBy(len(p.Indexes), func(s model.ShardID) int32 { return int32(p.Shards[s].Index) })
	x.groups.counts, x.indexes.counts = map[ruleAndSet]map[int32]int32{}, map[ruleAndSet]map[int32]int32{}
	for _, m := range at {
		if m != model.Unassigned {
			x.shards[m]++
		}
	}
	return x
}

// Move puts shard s on machine to, which may be model.Unassigned. It checks no rule.
func (x *Placement) Move(s model.ShardID, to model.MachineID) {
	from, demand := x.At[s], x.Limits.Problem.Demand.Row(int(s))
	x.At[s] = to
	if from != model.Unassigned {
		x.Loads.Subtract(int(from), demand)
		x.shards[from]--
	}
	if to != model.Unassigned {
		x.Loads.Add(int(to), demand)
		x.shards[to]++
	}
	for _, c := range x.Limits.Crowdings() {
		if counts := x.setsOf(c).counts[ruleAndSet{c.Rule, c.Set(s)}]; counts != nil {
			counts[c.Place(from)]--
			counts[c.Place(to)]++
		}
	}
}

func (x *Placement) setsOf(c Crowding) *sets {
	if c.ByIndex {
		return &x.indexes
	}
	return &x.groups
}

// Members returns the shards of a set of the rule.
func (x *Placement) Members(c Crowding, set int32) []model.ShardID { return x.setsOf(c).Of(set) }

// Count returns how many shards of the set of s are in the place of machine m.
func (x *Placement) Count(c Crowding, s model.ShardID, m model.MachineID) int32 {
	return x.CountIn(c, c.Set(s), c.Place(m))
}

// CountIn returns how many shards of a set are in a place.
func (x *Placement) CountIn(c Crowding, set, place int32) (count int32) {
	sets, key := x.setsOf(c), ruleAndSet{c.Rule, set}
	members := sets.Of(key.set)
	if len(members) <= largeSet {
		for _, member := range members {
			if c.Place(x.At[member]) == place {
				count++
			}
		}
		return count
	}
	if sets.counts[key] == nil {
		counts := map[int32]int32{}
		for _, member := range members {
			counts[c.Place(x.At[member])]++
		}
		sets.counts[key] = counts
	}
	return sets.counts[key][place]
}

// Crowds reports whether the rule refuses a move of shard s to machine m.
func (x *Placement) Crowds(c Crowding, s model.ShardID, m model.MachineID) bool {
	limit := c.Limit(c.Set(s))
	return limit > 0 && c.Enters(x.At[s], m) && Crowded(x.Count(c, s, m), 1, limit)
}

// Takes reports whether a move of shard s to machine m, in a wave of its own, obeys every rule but
// the budgets and the count ranges.
func (x *Placement) Takes(s model.ShardID, m model.MachineID) bool {
	l, load := x.Limits, x.Loads.Row(int(m))
	for r, amount := range l.Problem.Demand.Row(int(s)) {
		if !l.Fits(m, r, load[r], amount, load[r]+amount) {
			return false
		}
	}
	return x.Allows(s, m)
}

// Allows is Takes, whatever room the machine has.
func (x *Placement) Allows(s model.ShardID, m model.MachineID) bool {
	l := x.Limits
	return m != x.At[s] && l.MayArrive(s, m) && !slices.ContainsFunc(l.Crowdings(), func(c Crowding) bool { return x.Crowds(c, s, m) })
}

// CountExcess returns by how many shards machine m misses its own count range.
func (x *Placement) CountExcess(m model.MachineID) int32 {
	return x.Limits.Problem.Machines[m].Count.Excess(x.shards[m])
}

// IndexCountExcess returns by how many shards machine m misses the count range of the index of s.
func (x *Placement) IndexCountExcess(s model.ShardID, m model.MachineID) int32 {
	allowed := x.Limits.IndexCount(x.Limits.Problem.Shards[s].Index, m)
	if allowed == (model.CountRange{}) {
		return 0
	}
	return allowed.Excess(x.Count(x.Limits.Crowding(RuleIndexSpread), s, m))
}
