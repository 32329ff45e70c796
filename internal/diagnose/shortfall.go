package diagnose

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Shortfall is why violations remain: a pool or zone that lacks room in all, or a shard that has
// nowhere to go.
type Shortfall struct {
	// Rule is the limit under which room is lacking, or the rule that the shard breaks.
	Rule     constraints.Rule `json:"rule"`
	Pool     string           `json:"pool,omitempty"`
	Shard    string           `json:"shard,omitempty"`
	Resource string           `json:"resource,omitempty"`
	// Needs and Has are set with Resource: the demand and the room in all, or a shard's demand and the
	// free space of the machine that comes nearest to taking it.
	Needs   float64 `json:"needs,omitempty"`
	Has     float64 `json:"has,omitempty"`
	Message string  `json:"message"` // written by package report

	Stuck *Answers `json:"-"` // to the shard, if there is one
	// Otherwise Room is that of the pool, or of a Place in it on which a crowding rule forces copies.
	Room     Room             `json:"-"`
	Place    string           `json:"-"`
	ForcedBy constraints.Rule `json:"-"`
}

// SpaceShortfalls finds the pools whose kept machines cannot hold their shards, however those are
// placed; and in the other pools, the places that cannot hold what a crowding rule forces on them.
func (c *Cluster) SpaceShortfalls() (shortfalls []Shortfall) {
	p := c.p
	demand, _ := c.poolDemand()
	start, kept := p.Loads(p.Homes()), make([][]model.MachineID, len(p.Pools))
	for m := range c.machineCount() {
		if pool := p.Machines[m].Pool; c.kept[m] {
			kept[pool] = append(kept[pool], m)
		}
	}
	for pool, machines := range kept {
		found := len(shortfalls)
		shortfalls = append(shortfalls, c.lacking(model.PoolID(pool), machines, start, demand.Row(pool))...)
		for _, crowding := range c.planning.Crowdings() {
			if len(shortfalls) == found {
				shortfalls = append(shortfalls, c.placeShortfalls(crowding, model.PoolID(pool), machines, start)...)
			}
		}
	}
	return shortfalls
}

// placeShortfalls finds the places of a pool that cannot hold the copies that no other place may take.
func (c *Cluster) placeShortfalls(crowding constraints.Crowding, pool model.PoolID, machines []model.MachineID, start model.Matrix) (shortfalls []Shortfall) {
	const mostPlaces = 16 // with more, hardly any set is large enough to need them all
	byPlace := map[int32][]model.MachineID{}
	var places []int32
	for _, m := range machines {
		if place := crowding.Place(m); byPlace[place] == nil {
			places = append(places, place)
		}
		byPlace[crowding.Place(m)] = append(byPlace[crowding.Place(m)], m)
	}
	if len(places) > mostPlaces {
		return nil
	}
	forced := c.forcedDemand(crowding, pool, len(places))
	for _, place := range places {
		for _, shortfall := range c.lacking(pool, byPlace[place], start, forced) {
			shortfall.Place, shortfall.ForcedBy = crowding.PlaceName(place), crowding.Rule
			shortfalls = append(shortfalls, shortfall)
		}
	}
	return shortfalls
}

// forcedDemand returns the least that each of so many places must hold: of each set, the smallest
// of the shards that are left once every other place has its limit.
func (c *Cluster) forcedDemand(crowding constraints.Crowding, pool model.PoolID, places int) []int64 {
	forced := make([]int64, len(c.p.Resources))
	var amounts []int64
	for set := range int32(crowding.Sets()) {
		limit, members := int(crowding.Limit(set)), c.now.Members(crowding, set)
		for r := 0; limit > 0 && len(members) > limit*(places-1) && r < len(forced); r++ {
			amounts = amounts[:0]
			for _, s := range members {
				if c.p.Shards[s].Pool == pool {
					amounts = append(amounts, c.amount(s, r))
				}
			}
			slices.Sort(amounts)
			for _, amount := range amounts[:max(0, min(limit, len(amounts)-limit*(places-1)))] {
				forced[r] += amount
			}
		}
	}
	return forced
}

// lacking compares a demand with the most that some machines, which start with those loads, can end with.
func (c *Cluster) lacking(pool model.PoolID, machines []model.MachineID, start model.Matrix, demand []int64) (shortfalls []Shortfall) {
	for r, needs := range demand {
		resource := &c.p.Resources[r]
		room := Room{Needs: needs}
		room.Free, room.Limit = c.mostHeld(c.given, machines, start, r)
		if needs <= resource.Allowance(room.Free) {
			room.Free, _ = c.mostHeld(c.planning, machines, start, r)
			room.Limit = constraints.Rule(Margin)
		}
		if needs > resource.Allowance(room.Free) {
			room.Name = room.Limit.Words()
			if len(machines) > 0 {
				room.Name, room.Margin = c.given.LimitName(room.Limit, machines[0], r), c.planning.Margin(machines[0], r)
			}
			shortfalls = append(shortfalls, Shortfall{
				Rule: room.Limit, Pool: c.p.Pools[pool], Resource: resource.Name, Needs: resource.Value(needs), Has: resource.Value(room.Free), Room: room,
			})
		}
	}
	return shortfalls
}

// mostHeld sums what the machines can end with in resource r, and names the limit that takes most from
// their capacity.
func (c *Cluster) mostHeld(limits *constraints.Limits, machines []model.MachineID, start model.Matrix, r int) (sum int64, rule constraints.Rule) {
	taken := map[constraints.Rule]int64{}
	for _, m := range machines {
		before := start.Row(int(m))[r]
		most := limits.MostAtEnd(m, r, before)
		if !c.p.Resources[r].BalanceOnly {
			most = min(most, c.p.Usable(m, r)) // without the allowance for rounding
		}
		limit, _ := limits.Tightest(m, r)
		if asked := limits.AskedCeiling.Row(int(m))[r]; asked < most {
			most, limit = asked, constraints.RuleCeiling
		}
		if !limits.Receives(m) {
			most, limit = min(most, before), constraints.RuleCordon
		}
		sum, taken[limit] = min(sum+most, model.MaxTotal), taken[limit]+max(0, c.p.Usable(m, r)-most)
	}
	rule = constraints.RuleCapacity
	for _, limit := range []constraints.Rule{constraints.RuleCeiling, constraints.RuleFillLimit, constraints.RuleCordon} {
		if taken[limit] > taken[rule] {
			rule = limit
		}
	}
	return sum, rule
}
