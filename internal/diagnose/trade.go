package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// The trades tried for a machine are bounded, so that the time is the same on any cluster.
const (
	shardsTried  = 16 // on each of the two machines
	partnerWork  = 48 // partners tried, times resources
	leastPartner = 4
	// partsPerGap is how many parts of split shards would at least close a machine's distance from the target.
	partsPerGap = 8
	// leastNet is the share of one machine's gain that the other's loss must leave. A trade with less
	// only passes the problem on.
	leastNet = 0.1
)

// blocked is the helpful trades of one machine that the same kinds of obstacle stop.
type blocked struct {
	kinds  []Kind      // the hardest to lift first; none if nothing stops them
	trades []candidate // by falling gain
	relief float64     // the points by which they bring the machine nearer the target, together
}

type candidate struct {
	Trade
	gain float64
}

// shifted holds the change in the deviations of machines during a trial, per resource.
type shifted map[model.MachineID][]float64

// gain returns the fall in cost from making a trade so many times, after earlier changes.
func (c *Cluster) gain(t Trade, times float64, earlier shifted) float64 {
	return c.gainOn(t.From, t, times, earlier[t.From]) + c.gainOn(t.To, t, times, earlier[t.To])
}

func (c *Cluster) gainOn(m model.MachineID, t Trade, times float64, earlier []float64) (gain float64) {
	if m == model.Unassigned || !c.kept[m] {
		return 0
	}
	for r := range c.p.Resources {
		deviation := c.deviation(m, r)
		if earlier != nil {
			deviation += earlier[r]
		}
		gain += c.cost.OfDeviation(m, r, deviation) - c.cost.OfDeviation(m, r, deviation+times*c.shift(t, m, r))
	}
	return gain
}

// shift returns the points of resource r that a trade adds to m, which is one of its two machines.
func (c *Cluster) shift(t Trade, m model.MachineID, r int) float64 {
	points := c.measure.Utilization(m, r, c.amount(t.Shard, r)-c.amount(t.Other, r)) / float64(t.Parts)
	if m == t.From {
		return -points
	}
	return points
}

// sample returns moves and swaps between m and the machines that lie furthest the other way in resource r.
func (c *Cluster) sample(m model.MachineID, r int) (trades []Trade) {
	partners := shortlist[model.MachineID]{size: max(leastPartner, partnerWork/len(c.p.Resources))}
	side := math.Copysign(1, c.deviation(m, r))
	for other := range c.machineCount() {
		if other != m && c.kept[other] && c.p.Machines[other].Pool == c.p.Machines[m].Pool {
			partners.offer(other, -side*c.deviation(other, r))
		}
	}
	for _, partner := range partners.items {
		from, to := m, partner
		if side < 0 {
			from, to = partner, m
		}
		others := append([]model.ShardID{model.NoShard}, spreadOut(c.shardsOn(to), shardsTried)...)
		for _, s := range spreadOut(c.shardsOn(from), shardsTried) {
			for _, other := range others {
				if c.amount(s, r) > c.amount(other, r) {
					trades = append(trades, Trade{Shard: s, Other: other, From: from, To: to, Parts: 1})
				}
			}
		}
	}
	return trades
}

// split turns trades into those of parts of shards, each small beside the deviation of m.
func (c *Cluster) split(trades []Trade, m model.MachineID, r int) {
	const mostParts = 1 << 20
	for i, t := range trades {
		trades[i].Parts = 2 + int64(min(mostParts, partsPerGap*math.Abs(c.shift(t, m, r)/c.deviation(m, r))))
	}
}

// sortByObstacle groups the trades that lower the cost by what stops them.
func (c *Cluster) sortByObstacle(trades []Trade, m model.MachineID, r int) (groups []blocked) {
	var (
		obstacles []Obstacle
		kinds     []Kind
	)
	for _, t := range trades {
		source, target := c.gainOn(t.From, t, 1, nil), c.gainOn(t.To, t, 1, nil)
		gain := source + target
		if gain <= max(noise, leastNet*max(source, target)) {
			continue
		}
		obstacles, kinds = c.obstacles(obstacles[:0], t, gain), kinds[:0]
		for _, o := range obstacles {
			kinds = append(kinds, o.Kind)
		}
		slices.SortFunc(kinds, func(a, b Kind) int { return cmp.Or(cmp.Compare(ease(a), ease(b)), cmp.Compare(a, b)) })
		kinds = slices.Compact(kinds)
		if t.Parts > 1 {
			kinds = append(kinds, ShardSizes)
		}
		i := slices.IndexFunc(groups, func(group blocked) bool { return slices.Equal(group.kinds, kinds) })
		if i < 0 {
			i, groups = len(groups), append(groups, blocked{kinds: slices.Clone(kinds)})
		}
		groups[i].trades = append(groups[i].trades, candidate{t, gain})
	}
	for i := range groups {
		slices.SortStableFunc(groups[i].trades, func(a, b candidate) int { return cmp.Compare(b.gain, a.gain) })
		groups[i].relief = c.relief(groups[i].trades, m, r)
	}
	return groups
}

// ease ranks obstacles by how readily an operator can lift them.
func ease(kind Kind) int {
	return slices.Index([]Kind{MinGain, Margin, Transient, Waves, Budget}, kind)
}

// relief makes trades one after another while they gain, and returns how much nearer they bring m to
// the target of resource r. Many small shards can thus close a gap that no one of them does. Each
// sampled shard stands for its share of those on its machine.
//
// A trade that puts the other machine nearly as far off does not count. If A is 22 points above the target,
// and a shard that leaves it takes B to 18 above, the trouble has only changed its place.
func (c *Cluster) relief(trades []candidate, m model.MachineID, r int) float64 {
	width := len(c.p.Resources)
	changes, used := shifted{m: make([]float64, width)}, map[model.ShardID]float64{}
	distance := func(machine model.MachineID, change float64) float64 {
		if earlier := changes[machine]; earlier != nil {
			change += earlier[r]
		}
		return math.Abs(c.deviation(machine, r) + change)
	}
	for _, t := range trades {
		partner := t.From
		if partner == m {
			partner = t.To
		}
		farthest := max(math.Abs(c.deviation(partner, r)), (1-usefulShare)*math.Abs(c.deviation(m, r)))
		helps := func(times float64) bool {
			nearer := distance(m, times*c.shift(t.Trade, m, r)) < distance(m, 0)
			passedOn := distance(partner, times*c.shift(t.Trade, partner, r)) > farthest
			return nearer && !passedOn && c.gain(t.Trade, times, changes) >= leastNet*times*t.gain
		}
		times := math.Inf(1)
		for _, half := range t.halves() {
			standsFor := max(1, float64(len(c.shardsOn(half.From)))/shardsTried)
			times = min(times, math.Floor((standsFor-used[half.Shard])*float64(t.Parts)))
		}
		for times >= 1 && !helps(times) {
			times = math.Floor(times / 2)
		}
		if times < 1 {
			continue
		}
		for _, half := range t.halves() {
			used[half.Shard] += times / float64(t.Parts)
		}
		for _, machine := range [2]model.MachineID{t.From, t.To} {
			if changes[machine] == nil {
				changes[machine] = make([]float64, width)
			}
			for resource := range width {
				changes[machine][resource] += times * c.shift(t.Trade, machine, resource)
			}
		}
	}
	return math.Abs(c.deviation(m, r)) - distance(m, 0)
}
