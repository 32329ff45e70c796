package diagnose

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Trade is a move of a shard to a machine, in a wave of its own, or a swap with a shard there.
type Trade struct {
	Shard, Other model.ShardID // Other is model.NoShard for a move
	From, To     model.MachineID
	// Parts is 1, or asks what would happen if each shard were split into so many and one part went.
	Parts int64
}

func (c *Cluster) move(s model.ShardID, to model.MachineID) Trade {
	return Trade{Shard: s, Other: model.NoShard, From: c.now.At[s], To: to, Parts: 1}
}

// halves returns the trade as seen by each machine that receives a shard.
func (t Trade) halves() []Trade {
	if t.Other == model.NoShard {
		return []Trade{t}
	}
	return []Trade{t, {Shard: t.Other, Other: t.Shard, From: t.To, To: t.From, Parts: t.Parts}}
}

// Obstacle is one thing that stops a trade. Where it stops one half, the trade is that half.
type Obstacle struct {
	Trade
	Kind     Kind
	Resource int // or NoResource

	Room                                   // if there is a resource
	Barred, Crowded *constraints.Violation // the rule of either sort that the arrival would break
}

// Room is a demand beside the free space for it.
type Room struct {
	Needs, Free int64
	Limit       constraints.Rule // under which Free is counted; it may be Margin
	Name        string           // of the limit, as an operator knows it
	Margin      float64          // in percent, if that is the limit
}

// stoppedBy returns an obstacle without its details, which only the few that are reported need.
func (t Trade) stoppedBy(kind Kind, resource int) Obstacle {
	return Obstacle{Trade: t, Kind: kind, Resource: resource}
}

// refusals appends every rule by which the receiving machine refuses the shard.
func (c *Cluster) refusals(list []Obstacle, t Trade) []Obstacle {
	if rule := c.planning.Barred(t.Shard, t.To); rule != "" {
		list = append(list, t.stoppedBy(Kind(rule), NoResource))
	}
	for _, crowding := range c.planning.Crowdings() {
		if c.now.Crowds(crowding, t.Shard, t.To) {
			list = append(list, t.stoppedBy(Kind(crowding.Rule), NoResource))
		}
	}
	for r, before := range c.load(t.To) {
		arriving, leaving := c.amount(t.Shard, r)/t.Parts, c.amount(t.Other, r)/t.Parts
		highest := before + arriving - leaving
		switch {
		case c.planning.Fits(t.To, r, before, arriving, highest):
			continue
		case c.planning.Fits(t.To, r, before, arriving-leaving, highest):
			list = append(list, t.stoppedBy(Transient, r))
			continue
		case c.p.Resources[r].Transient:
			highest += leaving
		}
		for _, rule := range c.planning.Exceeded(t.To, r, highest) {
			if rule == constraints.RuleFillLimit && c.planning.UnderMargin(t.To, r) {
				rule = constraints.Rule(Margin)
			}
			list = append(list, t.stoppedBy(Kind(rule), r))
		}
	}
	return list
}

// obstacles appends all that keeps the planner from adding a trade with that gain to its plan.
func (c *Cluster) obstacles(list []Obstacle, t Trade, gain float64) []Obstacle {
	for _, half := range t.halves() {
		list = c.refusals(list, half)
		if r, waits := c.waitsForWave(half); waits {
			list = append(list, half.stoppedBy(Waves, r))
		}
	}
	if c.worsensCounts(t) {
		list = append(list, t.stoppedBy(Kind(constraints.RuleCountRange), NoResource))
	}
	if !c.affords(t.halves()) {
		list = append(list, t.stoppedBy(Budget, NoResource))
	}
	if gain < c.price(t) {
		list = append(list, t.stoppedBy(MinGain, NoResource))
	}
	return list
}

// waitsForWave reports whether a shard, though it suits the cluster as the plan leaves it, could not
// join the plan's last wave. It names the resource, if room is what is lacking.
func (c *Cluster) waitsForWave(t Trade) (resource int, waits bool) {
	if c.lastWave == nil || c.lastWave.At[t.Shard] == t.To {
		return NoResource, false
	}
	for r, load := range c.load(t.To) {
		held, arriving := load+c.leaving.Row(int(t.To))[r], c.amount(t.Shard, r)/t.Parts
		if t.Other != model.NoShard && c.lastWave.At[t.Other] != t.To { // it need not come at all
			held -= c.amount(t.Other, r) / t.Parts
		}
		if c.planning.Overlaps(r) && c.planning.Fits(t.To, r, load, arriving, 0) && !c.planning.Fits(t.To, r, held, arriving, 0) {
			return r, true
		}
	}
	return NoResource, slices.ContainsFunc(c.planning.Crowdings(), func(crowding constraints.Crowding) bool {
		return c.lastWave.Crowds(crowding, t.Shard, t.To) && !c.now.Crowds(crowding, t.Shard, t.To)
	})
}

// worsensCounts reports whether a trade takes the shard counts further from their ranges.
func (c *Cluster) worsensCounts(t Trade) bool {
	excess := func() (sum int32) {
		for _, m := range [2]model.MachineID{t.From, t.To} {
			sum += c.now.CountExcess(m) + c.now.IndexCountExcess(t.Shard, m)
			if t.Other != model.NoShard && c.p.Shards[t.Other].Index != c.p.Shards[t.Shard].Index {
				sum += c.now.IndexCountExcess(t.Other, m)
			}
		}
		return sum
	}
	before := excess()
	for _, half := range t.halves() {
		c.now.Move(half.Shard, half.To)
	}
	after := excess()
	c.undo(t.halves())
	return after > before
}

func (c *Cluster) undo(moves []Trade) {
	for _, move := range moves {
		c.now.Move(move.Shard, move.From)
	}
}

// affords reports whether the budgets leave enough for these moves too.
func (c *Cluster) affords(moves []Trade) bool {
	moved := slices.Clone(c.moved)
	for _, move := range moves {
		for r := range moved {
			moved[r] += (c.amount(move.Shard, r) + move.Parts - 1) / move.Parts
		}
	}
	return c.planning.WithinBudget(c.moves+len(moves), moved)
}

// price returns what a trade must gain to be worth adding to the plan.
func (c *Cluster) price(t Trade) (price float64) {
	for _, half := range t.halves() {
		move := model.Move{Shard: half.Shard, From: half.From, To: half.To}
		size, sender := c.cost.Network.Size(half.Shard), c.cost.Network.Sender(move, c.now.At)
		price += c.cost.OfMove(move) + c.trafficPrice(sender, size, 0) + c.trafficPrice(half.To, 0, size) + c.pilePrice(half)
	}
	return price / float64(t.Parts)
}

// pilePrice returns what it costs that the receiving machine gains another copy of the shard's index.
func (c *Cluster) pilePrice(half Trade) float64 {
	index := c.p.Shards[half.Shard].Index
	if !c.piles.Priced(index) || half.Other != model.NoShard && c.p.Shards[half.Other].Index == index {
		return 0
	}
	gained := c.gained[indexOn{index, half.To}]
	return c.piles.Of(half.To, index, gained+1) - c.piles.Of(half.To, index, gained)
}

func (c *Cluster) trafficPrice(m model.MachineID, sends, receives int64) float64 {
	return c.cost.OfTraffic(m, c.sent[m]+sends, c.received[m]+receives) - c.cost.OfTraffic(m, c.sent[m], c.received[m])
}

// detailed adds to an obstacle the room or the violation behind it.
func (c *Cluster) detailed(o Obstacle) Obstacle {
	s, m, r, rule := o.Shard, o.To, o.Resource, constraints.Rule(o.Kind)
	crowding, crowds := c.crowding(rule)
	switch {
	case crowds:
		o.Crowded = new(crowding.Describe(crowding.Set(s), crowding.Place(m), c.now.Count(crowding, s, m)+1, "would hold"))
	case rule == c.planning.Barred(s, m):
		o.Barred = new(c.planning.DescribeBarred(s, m))
	case r == NoResource:
	case o.Kind == Transient && !c.p.Resources[r].Transient: // on the way, only the capacity binds it
		o.Room = Room{Needs: c.amount(s, r), Free: max(0, c.p.Usable(m, r)-c.load(m)[r]), Limit: constraints.RuleCapacity, Name: constraints.RuleCapacity.Words()}
	case c.amount(s, r) <= c.free(m, r):
		o.Room = Room{Needs: c.amount(s, r), Free: c.planning.Free(m, r, c.load(m)[r]), Limit: constraints.Rule(Margin), Margin: c.planning.Margin(m, r)}
	default:
		limit, _ := c.given.Tightest(m, r)
		o.Room = Room{Needs: c.amount(s, r), Free: c.free(m, r), Limit: limit, Name: c.given.LimitName(limit, m, r)}
	}
	return o
}
