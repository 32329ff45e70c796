package primary

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/model"
)

const (
	mostExtended = 48 // chains that one search extends
	// A machine with more roles than this offers a sample: the larger the cluster, the smaller.
	leastOffered, mostOffered = 8, 128
	// The work of all searches, in links priced, is leastWork and workPerRole more for each role.
	leastWork, workPerRole = 2_000_000, 40
	// noise is the gain below which a chain is rounding error, as a share of the terms that it sums.
	noise = 1e-12
)

// link is the last promotion of a chain. Each machine on the way takes up one role and gives up another.
type link struct {
	from, to model.ShardID
	before   int     // the link whose machine gives up the role, or -1
	cost     float64 // the change in the cost, if the chain ends here
}

// arrival is a role of an index that a chain brings to a machine.
type arrival struct {
	machine model.MachineID
	index   model.IndexID
}

// chains improves a choice of roles by one chain of promotions after another.
type chains struct {
	*roles
	rng           *rand.Rand
	work, offered int
	links         []link
	open          []int               // links that may be extended
	extended      map[arrival]float64 // the cost of the cheapest chain that was extended from there
}

// improve ends when no machine starts a chain that gains, when the work is spent, or when ctx is done.
func (r *roles) improve(ctx context.Context) {
	open := 1
	for _, primaries := range r.on {
		open += len(primaries)
	}
	c := &chains{
		roles: r, rng: rand.New(rand.NewPCG(1, 1)), extended: map[arrival]float64{},
		work: leastWork + workPerRole*open, offered: min(max(leastOffered, leastWork/open/2), mostOffered),
	}
	// Short chains go first: they gain most, for the least work.
	for _, extensions := range []int{0, 4, mostExtended} {
		for gained := true; gained; {
			gained = false
			r.peaks = r.limits.Peaks(r.cost, r.loads, r.kept)
			for m := range model.MachineID(len(r.on)) {
				// A machine with many roles has more turns, so that it needs no more rounds.
				for turns := 1 + len(r.on[m])/16; turns > 0 && c.startAt(m, extensions); turns-- {
					gained = true
				}
				if c.work <= 0 || ctx.Err() != nil {
					return
				}
			}
		}
	}
}

// startAt makes a chain in which machine m gives up a role, if it finds one that gains. The cheapest
// chain is extended first, until one can end on a further machine or come back to m.
func (c *chains) startAt(m model.MachineID, extensions int) bool {
	c.links, c.open = c.links[:0], c.open[:0]
	clear(c.extended)
	best := c.extend(m, -1)
	for best < 0 && extensions > 0 && len(c.open) > 0 {
		l := c.popCheapest()
		to, cost := c.links[l].to, c.links[l].cost
		// Taking a promotion back lowers the cost, so a cheaper way to a machine can turn up later.
		there := arrival{c.at[to], c.limits.Problem.Shards[to].Index}
		if known, seen := c.extended[there]; !seen || cost < known-float64(c.cost.OfPromotion()/2) {
			c.extended[there] = cost
			best, extensions = c.extend(c.at[to], l), extensions-1
		}
	}
	for l := best; l >= 0; l = c.links[l].before {
		from, to := c.links[l].from, c.links[l].to
		held := c.on[c.at[from]]
		held[slices.Index(held, from)] = held[len(held)-1]
		c.on[c.at[from]], c.on[c.at[to]] = held[:len(held)-1], append(c.on[c.at[to]], to)
		c.promote(to)
	}
	return best >= 0
}

func (c *chains) popCheapest() (l int) {
	cheapest := 0
	for i, l := range c.open {
		if c.links[l].cost < c.links[c.open[cheapest]].cost {
			cheapest = i
		}
	}
	l, last := c.open[cheapest], len(c.open)-1
	c.open[cheapest], c.open = c.open[last], c.open[:last]
	c.work -= last / 64
	return l
}

// extend adds the links by which machine m hands on a role after the link before. It returns the one
// that ends the chain with the most gain, or -1. The chain so far is made while it looks, and then undone.
func (c *chains) extend(m model.MachineID, before int) (best int) {
	cost, origin, passed := 0.0, m, []model.MachineID{m}
	for l := before; l >= 0; l = c.links[l].before {
		cost += c.promote(c.links[l].to)
		defer c.promote(c.links[l].from)
		origin = c.at[c.links[l].from]
		passed = append(passed, origin)
	}
	best, least := -1, -c.cost.OfPromotion()/2
	held := c.on[m]
	for i := range min(len(held), c.offered) {
		j := i + c.rng.IntN(len(held)-i)
		held[i], held[j] = held[j], held[i]
		from := held[i]
		giving := c.hold(from, -1)
		for _, to := range c.alternatives(from) {
			closes := before >= 0 && c.at[to] == origin
			if !closes && slices.Contains(passed, c.at[to]) || !c.fits(m) {
				continue
			}
			taking := c.hold(to, 1)
			next := link{from, to, before, cost + giving + taking}
			if next.cost+float64(noise*math.Abs(taking)) < least && c.fits(c.at[to]) {
				best, least = len(c.links), next.cost
			}
			c.hold(to, -1)
			if !closes {
				c.open = append(c.open, len(c.links))
			}
			c.links = append(c.links, next)
		}
		c.hold(from, 1)
		c.work -= len(c.alternatives(from))
	}
	return best
}
