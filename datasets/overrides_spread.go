package datasets

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// spreadIndexes gives each index of Source.Spread the narrowest count range that its zones and
// cordons allow. The solver repairs a count outside its range like any other violation.
func (r *reader) spreadIndexes() {
	p := r.problem
	if len(r.source.Spread) == 0 {
		return
	}
	spread := r.matchingIndexes("spread", r.source.Spread)
	members := p.ShardsBy(len(p.Indexes), func(s model.ShardID) int32 { return int32(p.Shards[s].Index) })
	e := evenCounts{limits: constraints.NewLimits(p, model.DefaultOptions().Rules), known: map[placeKey]*places{}}
	for x := range p.Indexes {
		if shards := members.Of(int32(x)); spread[x] && slices.ContainsFunc(shards, func(s model.ShardID) bool { return !p.Shards[s].Pinned }) {
			p.Indexes[x].Count = e.ofIndex(shards)
			for _, m := range e.lighterMachines(shards, p.Indexes[x].Count) {
				p.Machines[m].LighterIn = append(p.Machines[m].LighterIn, model.IndexID(x))
			}
		}
	}
}

type evenCounts struct {
	limits *constraints.Limits
	known  map[placeKey]*places
}

// placeKey is all of a shard that decides which machines may hold it.
type placeKey struct {
	pool     model.PoolID
	requires model.RequirementID
}

// places are the undrained machines that may hold a shard, but for borrowed ones.
type places struct {
	active   map[model.ZoneID]int // how many there are
	machines []model.MachineID    // the active ones
	cordoned []model.MachineID
}

// ofIndex returns one range for an index, even if that lies in several pools. The range's most holds on
// every machine, so it is the largest that any pool needs. Its least holds only where the index's first
// shard may go, so it is that pool's.
func (e *evenCounts) ofIndex(shards []model.ShardID) model.CountRange {
	p := e.limits.Problem
	byPool := map[model.PoolID][]model.ShardID{}
	for _, s := range shards {
		byPool[p.Shards[s].Pool] = append(byPool[p.Shards[s].Pool], s)
	}
	var allowed model.CountRange
	for pool, inPool := range byPool {
		even := e.inPool(inPool)
		allowed.Most = max(allowed.Most, even.Most)
		if pool == p.Shards[shards[0]].Pool {
			allowed.Least = even.Least
		}
	}
	return allowed
}

// inPool returns the floor and the ceiling of an even share. They widen where some machines cannot
// reach it: a cordoned one gains nothing, and a zone holds only so many copies of each group.
func (e *evenCounts) inPool(shards []model.ShardID) model.CountRange {
	p, places, total := e.limits.Problem, e.placesOf(shards[0]), len(shards)
	held, perZone := map[model.MachineID]int{}, e.mostTogether(shards, constraints.RuleZone)
	for _, s := range shards {
		held[p.Shards[s].Home]++
	}
	// room returns what each zone's machines can hold if none holds more than level.
	room := func(level int) map[model.ZoneID]int {
		room := map[model.ZoneID]int{}
		for zone, machines := range places.active {
			room[zone] = level * machines
		}
		for _, m := range places.cordoned {
			room[p.Machines[m].Zone] += min(level, held[m])
		}
		return room
	}
	most := sort.Search(total, func(level int) bool {
		sum := 0
		for _, amount := range room(level) {
			sum += min(amount, perZone)
		}
		return sum >= total
	})
	machines := maps.Clone(places.active)
	least, count := most, 0
	for _, m := range places.cordoned {
		machines[p.Machines[m].Zone]++
		least = min(least, held[m])
	}
	for _, inZone := range machines {
		least, count = min(least, perZone/inZone), count+inZone
	}
	return model.CountRange{Least: int32(min(least, total/cmp.Or(count, total+1))), Most: int32(most)}
}

// mostTogether returns how many of the shards a rule lets one zone or host hold.
func (e *evenCounts) mostTogether(shards []model.ShardID, rule constraints.Rule) (most int) {
	crowding, copies := e.limits.Crowding(rule), map[int32]int32{}
	for _, s := range shards {
		group := crowding.Set(s)
		copies[group]++
		if constraints.Excess(copies[group], crowding.Limit(group)) == 0 {
			most++
		}
	}
	return most
}

func (e *evenCounts) placesOf(s model.ShardID) *places {
	p := e.limits.Problem
	key := placeKey{p.Shards[s].Pool, p.Shards[s].Requires}
	if e.known[key] != nil {
		return e.known[key]
	}
	found := &places{active: map[model.ZoneID]int{}}
	for m := range model.MachineID(len(p.Machines)) {
		switch machine := &p.Machines[m]; {
		case !machine.Serving() || !e.limits.Eligible(s, m):
		case machine.State == model.Cordon:
			found.cordoned = append(found.cordoned, m)
		default:
			found.active[machine.Zone]++
			found.machines = append(found.machines, m)
		}
	}
	e.known[key] = found
	return found
}
