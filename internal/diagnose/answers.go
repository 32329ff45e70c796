package diagnose

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Answers is what the other machines of its pool say when asked to take a shard.
type Answers struct {
	Shard   model.ShardID
	Primary model.ShardID // of its group, or model.NoShard
	Price   float64       // the points that a move of it must gain
	Outside string        // the place that it must leave, if that is more than its machine

	Candidates, Accepting int
	// Destinations are the best of the accepting machines, and Gains the fall in the cost for each.
	// A borrowed machine has no cost of its own until it is kept.
	Destinations []model.MachineID
	Gains        []float64
	// Refusals counts a machine under every rule by which it refuses; the commonest comes first.
	Refusals []Refusal
	// Misses are the machines that come nearest to taking it, and lack only room. Each is listed with
	// the resource that it lacks most.
	Misses []Obstacle
	// Roomiest is the machine with the most room in the resource of the first miss, if that is still too little.
	Roomiest *Obstacle
}

// Refusal counts the machines that refuse a shard under one rule, and gives the first as an example.
type Refusal struct {
	Obstacle
	Machines int
}

// Shard asks every other machine of its pool to take shard s.
func (c *Cluster) Shard(s model.ShardID) *Answers {
	const listed = 5
	a := c.ask(s, constraints.RulePlacement, listed)
	_, a.Primary = c.copiesOf(s)
	return a
}

// crowding returns the crowding rule with that name, if it is one.
func (c *Cluster) crowding(rule constraints.Rule) (constraints.Crowding, bool) {
	for _, crowding := range c.planning.Crowdings() {
		if crowding.Rule == rule {
			return crowding, true
		}
	}
	return constraints.Crowding{}, false
}

// ask puts a shard that breaks a rule to the machines of its pool on which it would not: those
// outside its zone for the zone rule, say. It lists so many destinations and nearest misses.
func (c *Cluster) ask(s model.ShardID, broken constraints.Rule, listed int) *Answers {
	a := &Answers{Shard: s, Price: c.cost.Price(s)}
	places, _ := c.crowding(broken) // the places of the zero rule are machines
	own := places.Place(c.now.At[s])
	if places.Domain != nil {
		a.Outside = places.PlaceName(own)
	}
	misses, destinations := shortlist[Obstacle]{size: listed}, shortlist[model.MachineID]{size: listed}
	var open []model.MachineID
	var refusals []Obstacle
	for m := range c.machineCount() {
		if places.Place(m) == own || c.returned[m] || c.p.Machines[m].Pool != c.p.Shards[s].Pool {
			continue
		}
		a.Candidates++
		if c.planning.MayArrive(s, m) {
			open = append(open, m)
		}
		refusals = c.refusals(refusals[:0], c.move(s, m))
		for _, o := range refusals {
			c.countRefusal(a, o)
		}
		switch {
		case len(refusals) == 0:
			a.Accepting++
			destinations.offer(m, c.gain(c.move(s, m), 1, nil))
		case refusals[0].Resource != NoResource: // room is checked last, so it is all that is lacking
			worst := slices.MinFunc(refusals, func(a, b Obstacle) int { return cmp.Compare(c.nearness(a), c.nearness(b)) })
			misses.offer(c.detailed(worst), c.nearness(worst))
		}
	}
	slices.SortStableFunc(a.Refusals, func(a, b Refusal) int { return cmp.Compare(b.Machines, a.Machines) })
	a.Misses, a.Destinations, a.Gains = misses.items, destinations.items, destinations.scores
	if len(a.Misses) > 0 {
		o := a.Misses[0]
		o.To = slices.MaxFunc(open, func(a, b model.MachineID) int { return cmp.Compare(c.free(a, o.Resource), c.free(b, o.Resource)) })
		if c.nearness(o) < 1 {
			a.Roomiest = new(c.detailed(o))
		}
	}
	return a
}

// nearness returns the share of a shard that fits under the given rules. It is 1 or more where only
// the margin refuses it.
func (c *Cluster) nearness(o Obstacle) float64 {
	return float64(c.free(o.To, o.Resource)) / float64(c.amount(o.Shard, o.Resource))
}

func (c *Cluster) countRefusal(a *Answers, o Obstacle) {
	for i := range a.Refusals {
		if known := &a.Refusals[i]; known.Kind == o.Kind && known.Resource == o.Resource {
			known.Machines++
			return
		}
	}
	a.Refusals = append(a.Refusals, Refusal{c.detailed(o), 1})
}
