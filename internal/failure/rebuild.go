package failure

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Rebuild says whether the survivors can take new copies for those lost, with no other shard moved.
// Groups with no copy left have nothing to rebuild from, and are left out.
type Rebuild struct {
	Copies int `json:"copies"`
	// Unplaced counts the copies for which no place was found, and Short sums their demand by resource.
	Unplaced int                `json:"unplaced"`
	Short    map[string]float64 `json:"short,omitempty"`
	// Forbidden counts those among them that no survivor may hold, whatever room it has.
	Forbidden int `json:"forbidden"`

	moves []model.Move // of the others
}

// Each lost copy asks a bounded number of machines, so that the time is linear in the cluster. On
// all but very large ones, that is every machine.
const (
	askedInAll = 30_000_000
	leastAsked = 64
)

// mostExchanges is how many copies of one loss may take the place of another, which is a slower search.
const mostExchanges = 8

type rebuilder struct {
	*cluster
	rules *constraints.Limits // those of the cluster, without pins: they hold only a living copy
	now   *constraints.Placement
	room  *roomIndex
	asked int // machines, per copy

	serving      map[poolZone]int // machines
	zones        []int            // per pool, with a serving machine
	largestGroup int
}

type poolZone struct {
	pool model.PoolID
	zone model.ZoneID
}

func newRebuilder(c *cluster, losses []Loss) *rebuilder {
	b := &rebuilder{cluster: c, rules: c.limits, serving: map[poolZone]int{}, zones: make([]int, len(c.p.Pools))}
	if slices.ContainsFunc(c.p.Shards, func(s model.Shard) bool { return s.Pinned }) {
		unpinned := *c.p
		unpinned.Shards = slices.Clone(c.p.Shards)
		for s := range unpinned.Shards {
			unpinned.Shards[s].Pinned = false
		}
		b.rules = constraints.NewLimits(&unpinned, c.limits.Rules)
	}
	b.now = constraints.NewPlacement(b.rules, c.at)
	b.room = newRoomIndex(b.now)
	copies := 1
	for _, loss := range losses {
		for _, m := range loss.Machines {
			copies += len(c.on.Of(int32(m)))
		}
	}
	b.asked = max(leastAsked, askedInAll/copies)
	for _, machine := range c.p.Machines {
		if key := (poolZone{machine.Pool, machine.Zone}); machine.Serving() {
			b.serving[key]++
			if b.serving[key] == 1 {
				b.zones[key.pool]++
			}
		}
	}
	for g := 1; g < len(c.p.Groups); g++ {
		b.largestGroup = max(b.largestGroup, len(c.groups.Of(int32(g))))
	}
	return b
}

// rulesAfter returns the rules among the survivors. A group's default limit per zone rises when a
// zone goes, but only where fewer zones are left than it has copies.
func (b *rebuilder) rulesAfter(loss Loss) *constraints.Limits {
	lost, zonesLost, changes := map[poolZone]int{}, map[model.PoolID]int{}, false
	for _, m := range loss.Machines {
		if machine := &b.p.Machines[m]; machine.Serving() {
			key := poolZone{machine.Pool, machine.Zone}
			lost[key]++
			if lost[key] == b.serving[key] {
				zonesLost[key.pool]++
				changes = changes || b.zones[key.pool]-zonesLost[key.pool] < b.largestGroup
			}
		}
	}
	if !changes {
		return b.rules
	}
	after := *b.rules.Problem
	after.Machines = slices.Clone(after.Machines)
	for _, m := range loss.Machines {
		if !after.Machines[m].Borrowed { // which counts for no zone, and cannot be drained
			after.Machines[m].State = model.Drain
		}
	}
	return constraints.NewLimits(&after, keepingCeilings(b.rules))
}

// keepingCeilings returns rules whose ceilings bind where they do now. One that a loss puts out of reach
// would otherwise limit no arrival, and the worse the loss, the more copies would fit.
func keepingCeilings(limits *constraints.Limits) model.Rules {
	p, rules, binds := limits.Problem, limits.Rules, map[[2]string]bool{}
	for i, ceiling := range limits.Ceiling.Values {
		if ceiling != model.NoLimit {
			binds[[2]string{p.Machines[i/len(p.Resources)].ID, p.Resources[i%len(p.Resources)].Name}] = true
		}
	}
	rules.CeilingBinds = func(machine, resource string) bool { return binds[[2]string{machine, resource}] }
	return rules
}

// rebuild places the copies, the largest first, on the machines with most room. If some are left
// over and there is time, it tries the tightest fit too.
func (b *rebuilder) rebuild(loss Loss, copies []model.ShardID) *Rebuild {
	b.now.Limits = b.rulesAfter(loss)
	slices.SortFunc(copies, func(s, t model.ShardID) int {
		return cmp.Or(cmp.Compare(b.limits.Measure.Size(t), b.limits.Measure.Size(s)), cmp.Compare(s, t))
	})
	for _, s := range copies {
		b.now.Move(s, model.Unassigned)
	}
	b.room.withdraw(loss.Machines)
	best := b.pack(copies, false)
	if best.Unplaced > best.Forbidden && b.asked >= len(b.p.Machines) {
		if tight := b.pack(copies, true); tight.Unplaced < best.Unplaced {
			best = tight
		}
	}
	for _, s := range copies {
		b.now.Move(s, b.at[s])
	}
	b.now.Limits = b.rules
	b.room.restore(loss.Machines)
	return best
}

// pack places unassigned copies one by one, and takes them off again.
func (b *rebuilder) pack(copies []model.ShardID, tightest bool) *Rebuild {
	result, short := &Rebuild{Copies: len(copies)}, model.NewMatrix(1, len(b.p.Resources))
	exchanges := 0
	for _, s := range copies {
		to, allowed := b.room.find(s, b.asked, tightest)
		if to == model.Unassigned && allowed && result.Unplaced == result.Forbidden && exchanges < mostExchanges {
			to = b.makeRoom(s, result.moves)
			exchanges++
		}
		if to != model.Unassigned {
			b.move(s, to)
			result.moves = append(result.moves, model.Move{Shard: s, From: model.Unassigned, To: to})
			continue
		}
		short.Add(0, b.p.Demand.Row(int(s)))
		result.Unplaced++
		if !allowed {
			result.Forbidden++
		}
	}
	for _, move := range result.moves {
		b.move(move.Shard, model.Unassigned)
	}
	if result.Unplaced > 0 {
		result.Short = map[string]float64{}
		for r, amount := range short.Values {
			result.Short[b.p.Resources[r].Name] = b.p.Resources[r].Value(amount)
		}
	}
	return result
}

// makeRoom sends one of the copies placed so far elsewhere, so that shard s fits where it was, and returns
// that machine or model.Unassigned. In a tight fit, the last room is often beside another copy of s.
func (b *rebuilder) makeRoom(s model.ShardID, placed []model.Move) model.MachineID {
	for i, other := range placed[:min(len(placed), b.asked)] {
		b.move(other.Shard, model.Unassigned)
		if b.now.Takes(s, other.To) {
			b.move(s, other.To)
			elsewhere, _ := b.room.find(other.Shard, b.asked, false)
			b.move(s, model.Unassigned)
			if elsewhere != model.Unassigned {
				b.move(other.Shard, elsewhere)
				placed[i].To = elsewhere
				return other.To
			}
		}
		b.move(other.Shard, other.To)
	}
	return model.Unassigned
}

// move places a lost copy, or takes it off again.
func (b *rebuilder) move(s model.ShardID, to model.MachineID) {
	changed := max(b.now.At[s], to) // the other is Unassigned
	b.now.Move(s, to)
	b.room.update(changed)
}
