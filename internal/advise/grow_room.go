package advise

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
)

// poolRoom sets the demand of a pool against the room of its machines, in sums, as machines are added one by one.
// Each goes to the zone with least room. That is best for the zone rule, and it leaves most after a zone's loss.
type poolRoom struct {
	strict, given *constraints.Limits
	pool          model.PoolID
	survive       string
	serving       int
	pattern       model.MachineID
	order         []model.ZoneID // of the machines added so far

	demand, rebuilt []float64 // per resource: of all shards, and of those that any loss leaves to be held
	zones           map[model.ZoneID][]float64
	// The room under the given rules, in all and of each loss. The machines added are losses too.
	total  []float64
	losses map[string][]float64
}

// newPoolRoom returns nil for a pool without a machine that others could be like.
func newPoolRoom(strict, given *constraints.Limits, pool model.PoolID, survive string) *poolRoom {
	p := strict.Problem
	r := &poolRoom{strict: strict, given: given, pool: pool, survive: survive, zones: map[model.ZoneID][]float64{}, losses: map[string][]float64{}}
	r.pattern = usualMachine(strict, pool)
	if r.pattern == model.Unassigned {
		return nil
	}
	r.zones[p.Machines[r.pattern].Zone] = r.add(nil, nil)
	loads := p.Loads(p.Homes())
	roomOn := func(limits *constraints.Limits, m model.MachineID) []int64 {
		if machine := &p.Machines[m]; machine.Pool != pool || !machine.Serving() {
			return nil
		}
		room := slices.Clone(limits.Arrival.Row(int(m)))
		for i := 0; i < len(room) && !limits.Receives(m); i++ {
			room[i] = min(room[i], loads.Row(int(m))[i])
		}
		return room
	}
	for m := range model.MachineID(len(p.Machines)) {
		if room, zone := roomOn(strict, m), p.Machines[m].Zone; room != nil {
			r.zones[zone], r.total = r.add(r.zones[zone], room), r.add(r.total, roomOn(given, m))
			r.serving++
		}
	}
	for _, loss := range failure.Each(given, survive) {
		for _, m := range loss.Machines {
			r.losses[loss.Name] = r.add(r.losses[loss.Name], roomOn(given, m))
		}
	}
	r.sumDemand()
	return r
}

// add returns sums, which may be nil, with some amounts added.
func (r *poolRoom) add(sums []float64, amounts []int64) []float64 {
	if sums == nil {
		sums = make([]float64, len(r.strict.Problem.Resources))
	}
	for i, amount := range amounts {
		sums[i] += float64(amount)
	}
	return sums
}

// usualMachine returns one of the pool's most common kind, among those that most of its shards may go to.
func usualMachine(limits *constraints.Limits, pool model.PoolID) model.MachineID {
	p := limits.Problem
	shards, example := map[model.RequirementID]int{}, map[model.RequirementID]model.ShardID{}
	for s, shard := range p.Shards {
		if shard.Pool == pool {
			shards[shard.Requires]++
			example[shard.Requires] = model.ShardID(s)
		}
	}
	usual, best, alike := model.Unassigned, [3]int{}, map[string]int{}
	for m := range model.MachineID(len(p.Machines)) {
		if machine := &p.Machines[m]; machine.Pool != pool || machine.Borrowed {
			continue
		}
		var rank [3]int // whether it stays, the shards that it may take, and the machines like it so far
		if p.Machines[m].Serving() {
			rank[0] = 1
		}
		for requirement, s := range example {
			if limits.Eligible(s, m) {
				rank[1] += shards[requirement]
			}
		}
		kind := fmt.Sprint(rank, p.Capacity.Row(int(m)))
		alike[kind]++
		rank[2] = alike[kind]
		if slices.Compare(rank[:], best[:]) > 0 {
			usual, best = m, rank
		}
	}
	return usual
}

// sumDemand leaves out of what must be rebuilt the groups that a loss may take whole, and those whose own limit
// per zone may leave a lost copy no place.
func (r *poolRoom) sumDemand() {
	p := r.strict.Problem
	copies := make([]int, len(p.Groups))
	for _, shard := range p.Shards {
		copies[shard.Group]++
	}
	r.demand, r.rebuilt = r.add(nil, nil), r.add(nil, nil)
	for s, shard := range p.Shards {
		if shard.Pool != r.pool || shard.Pinned && shard.Home == model.Unassigned {
			continue
		}
		r.add(r.demand, p.Demand.Row(s))
		perZone := cmp.Or(int(p.Groups[shard.Group].MaxPerZone), copies[shard.Group])
		barred := r.survive == model.LoseZone && perZone*(len(r.zones)-1) < copies[shard.Group]
		if shard.Group != model.NoGroup && copies[shard.Group] > 1 && !barred {
			r.add(r.rebuilt, p.Demand.Row(s))
		}
	}
}

// fewest returns the least number of machines to add with which the sums fit, and what one fewer lacks.
func (r *poolRoom) fewest() (count int, fewer *Shortage) {
	for shortage := r.shortage(); shortage != nil && count < datasets.MaxMachines; shortage = r.shortage() {
		shortage.Added, fewer = count, shortage
		r.addMachine()
		count++
	}
	return count, fewer
}

// shortage passes over a resource of which the machines to add have none, since no number of them would help.
func (r *poolRoom) shortage() *Shortage {
	for i, resource := range r.strict.Problem.Resources {
		if resource.BalanceOnly || r.strict.Arrival.Row(int(r.pattern))[i] == 0 {
			continue
		}
		lacking := func(lost string, needs, room float64) *Shortage {
			unit := resource.Value(1)
			return &Shortage{Kind: ShortOfRoom, Lost: lost, Resource: resource.Name, Needs: needs * unit, Room: room * unit}
		}
		room := 0.0
		for _, zone := range r.zones {
			room += zone[i]
		}
		if room < r.demand[i] {
			return lacking("", r.demand[i], room)
		}
		worst := ""
		for name, lost := range r.losses {
			if worst == "" || cmp.Or(cmp.Compare(lost[i], r.losses[worst][i]), cmp.Compare(worst, name)) > 0 {
				worst = name
			}
		}
		if worst != "" && r.total[i]-r.losses[worst][i] < r.rebuilt[i] {
			return lacking(worst, r.rebuilt[i], r.total[i]-r.losses[worst][i])
		}
	}
	return nil
}

func (r *poolRoom) addMachine() {
	p := r.strict.Problem
	// A zone's room is the share of the pool's demand that it could hold, in its scarcest resource.
	share := func(zone model.ZoneID) float64 {
		least := math.Inf(1)
		for i, room := range r.zones[zone] {
			if !p.Resources[i].BalanceOnly && r.demand[i] > 0 {
				least = min(least, room/r.demand[i])
			}
		}
		return least
	}
	zone := slices.MinFunc(slices.Sorted(maps.Keys(r.zones)), func(a, b model.ZoneID) int { return cmp.Compare(share(a), share(b)) })
	r.order = append(r.order, zone)
	r.add(r.zones[zone], r.strict.Arrival.Row(int(r.pattern)))
	room := r.given.Arrival.Row(int(r.pattern))
	r.total = r.add(r.total, room)
	switch r.survive {
	case model.LoseZone:
		name := r.given.Crowding(constraints.RuleZone).PlaceName(int32(zone))
		r.losses[name] = r.add(r.losses[name], room)
	case model.LoseMachine, model.LoseHost:
		r.losses["an added machine"] = r.add(nil, room)
	}
}

// additions returns the first count machines.
func (r *poolRoom) additions(count int) (additions []datasets.Addition) {
	p := r.strict.Problem
	for len(r.order) < count {
		r.addMachine()
	}
	for _, zone := range r.order[:count] {
		additions = append(additions, datasets.Addition{Like: p.Machines[r.pattern].ID, Count: 1, Zone: p.Zones[zone]})
	}
	return additions
}
