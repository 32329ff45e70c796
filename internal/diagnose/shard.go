package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// namedMachines bounds the lists of machines in a report.
const namedMachines = 5

// ShardReport says which machines would take a shard now, and why the others would not.
type ShardReport struct {
	Shard   string             `json:"shard"`
	Machine string             `json:"machine"` // "" if unassigned
	Demand  map[string]float64 `json:"demand"`
	Pinned  bool               `json:"pinned"`

	Candidates int `json:"candidates"` // the machines of its pool but its own
	Accepting  int `json:"accepting"`
	// Refusals counts a machine under every rule by which it refuses; the commonest comes first.
	Refusals      []Refusal     `json:"refusals"`
	NearestMisses []Miss        `json:"nearest_misses"`
	Destinations  []Destination `json:"destinations"` // the best of the accepting machines
	Price         float64       `json:"price"`        // the points that a move of it must gain
	Message       string        `json:"message"`
}

// Refusal counts the machines that refuse a shard under one rule.
type Refusal struct {
	Rule     constraints.Rule `json:"rule"`
	Resource string           `json:"resource,omitempty"`
	Machines int              `json:"machines"`
	Example  string           `json:"example"`
}

// Miss is a machine that refuses a shard for lack of room alone, by the resource it lacks most.
type Miss struct {
	Machine  string           `json:"machine"`
	Rule     constraints.Rule `json:"rule"`
	Resource string           `json:"resource"`
	Needs    float64          `json:"needs"`
	Free     float64          `json:"free"`
	Message  string           `json:"message"`
}

// Destination is a machine that would take a shard.
type Destination struct {
	Machine  string `json:"machine"`
	Borrowed bool   `json:"borrowed"`
	// Gain is the fall in imbalance beyond the tolerances.
	// A borrowed machine has none of its own until it is kept.
	Gain float64 `json:"gain"`
}

// survey is the answer of every machine to one shard.
type survey struct {
	rule                  constraints.Rule
	candidates, accepting int
	open                  []model.MachineID // the candidates that pass Limits.MayArrive
	refusals              []refusalCount
	misses                shortlist[obstacle]
	destinations          shortlist[model.MachineID]
}

type refusalCount struct {
	first    obstacle
	machines int
}

// survey asks the machines of the shard's pool outside its own place under a rule: outside its zone
// for RuleZone, and otherwise all but its own.
func (c *Cluster) survey(s model.ShardID, rule constraints.Rule, listed int) *survey {
	places := c.limits.Crowding(rule)
	v := &survey{rule: rule, misses: shortlist[obstacle]{size: listed}, destinations: shortlist[model.MachineID]{size: listed}}
	for m := range c.machineCount() {
		if places.Place(m) == places.Place(c.at[s]) || c.returned[m] || c.p.Machines[m].Pool != c.p.Shards[s].Pool {
			continue
		}
		v.candidates++
		if c.limits.MayArrive(s, m) {
			v.open = append(v.open, m)
		}
		refused, forRoomAlone := false, true
		worst, lacking := obstacle{}, -1.0 // the share of the demand that does not fit
		for o := range c.obstacles(arrival{s, m, noShard}) {
			v.count(o)
			refused, forRoomAlone = true, forRoomAlone && o.resource != noResource
			if forRoomAlone {
				if share := 1 - float64(c.free(m, o.resource))/float64(c.amount(s, o.resource)); share > lacking {
					worst, lacking = o, share
				}
			}
		}
		switch {
		case !refused:
			v.accepting++
			v.destinations.offer(m, c.gain(arrival{s, m, noShard}))
		case forRoomAlone:
			v.misses.offer(worst, -lacking)
		}
	}
	slices.SortStableFunc(v.refusals, func(a, b refusalCount) int { return cmp.Compare(b.machines, a.machines) })
	return v
}

func (v *survey) count(o obstacle) {
	for i := range v.refusals {
		if known := &v.refusals[i]; known.first.rule == o.rule && known.first.resource == o.resource {
			known.machines++
			return
		}
	}
	v.refusals = append(v.refusals, refusalCount{o, 1})
}

// Shard asks every other machine of its pool to take shard s.
func (c *Cluster) Shard(s model.ShardID) *ShardReport {
	p, v := c.p, c.survey(s, constraints.RulePlacement, namedMachines)
	report := &ShardReport{
		Shard: p.Shards[s].ID, Demand: c.byResource(c.demand(s)), Pinned: p.Shards[s].Pinned,
		Candidates: v.candidates, Accepting: v.accepting, Price: c.price(s),
		Refusals: []Refusal{}, NearestMisses: []Miss{}, Destinations: []Destination{},
	}
	if c.at[s] != model.Unassigned {
		report.Machine = p.Machines[c.at[s]].ID
	}
	for _, refusal := range v.refusals {
		o := refusal.first
		report.Refusals = append(report.Refusals, Refusal{o.rule, c.resourceID(o.resource), refusal.machines, c.describe(o)})
	}
	for _, o := range v.misses.items {
		resource, needs, free := &p.Resources[o.resource], c.amount(s, o.resource), c.free(o.to, o.resource)
		report.NearestMisses = append(report.NearestMisses, Miss{
			Machine: p.Machines[o.to].ID, Rule: o.rule, Resource: resource.Name, Needs: resource.Value(needs), Free: resource.Value(free),
			Message: fmt.Sprintf("needs %s, has %s free", resource.Format(needs), resource.Format(free)),
		})
	}
	for i, m := range v.destinations.items {
		report.Destinations = append(report.Destinations, Destination{p.Machines[m].ID, p.Machines[m].Borrowed, v.destinations.scores[i]})
	}
	report.Message = c.sumUp(s, v)
	return report
}

// sumUp puts a survey into one sentence.
func (c *Cluster) sumUp(s model.ShardID, v *survey) string {
	p, name, where := c.p, c.p.ShardName(s), ""
	if v.rule == constraints.RuleZone {
		where = " in another zone"
	}
	if len(p.Pools) > 1 {
		where = " of its pool" + where
	}
	switch {
	case p.Shards[s].Pinned:
		return fmt.Sprintf("shard %s is pinned", name)
	case v.accepting > 0:
		return fmt.Sprintf("shard %s fits on %d of %d other machines%s, such as %s", name, v.accepting, v.candidates, where, p.MachineName(v.destinations.items[0]))
	case len(v.misses.items) > 0:
		o := v.misses.items[0]
		r, format := o.resource, p.Resources[o.resource].Format
		largest := slices.MaxFunc(v.open, func(a, b model.MachineID) int { return cmp.Compare(c.free(a, r), c.free(b, r)) })
		if c.free(largest, r) < c.amount(s, r) {
			return fmt.Sprintf("shard %s needs %s %s; the largest free space%s is %s, on %s%s", name,
				format(c.amount(s, r)), p.ResourceName(r), where, format(c.free(largest, r)), p.MachineName(largest), c.under(largest, r))
		}
		return fmt.Sprintf("no machine%s takes shard %s; at the nearest miss, %s", where, name, c.describe(o))
	case len(v.refusals) > 0:
		commonest := v.refusals[0]
		return fmt.Sprintf("no machine%s takes shard %s, %d of %d by the %s rule: %s", where, name,
			commonest.machines, v.candidates, commonest.first.rule.Words(), c.describe(commonest.first))
	}
	return fmt.Sprintf("there is no other machine%s for shard %s", where, name)
}

func (c *Cluster) byResource(amounts []int64) map[string]float64 {
	values := map[string]float64{}
	for r, amount := range amounts {
		values[c.p.Resources[r].Name] = c.p.Resources[r].Value(amount)
	}
	return values
}
