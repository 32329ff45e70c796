package primary

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/model"
)

const (
	mostExtended = 48 // chains that one search extends
	// A machine with more roles than this offers a sample: the larger the cluster, the smaller.
	leastOffered, mostOffered = 8, 128
	// The work of all searches, in links priced, is leastWork and workPerRole more for each role.
	leastWork, workPerRole = 4_000_000, 40
	// noise is the gain below which a chain is rounding error, as a share of the terms that it sums.
	noise = 1e-12
)

// link is the last promotion of a chain. Each machine on the way takes up one role and gives up another.
type link struct {
	from, to model.ShardID
	before   int     // the link whose machine gives up the role, or -1
	cost     float64 // the change in the cost, but for the machine of to
}

// chains improves a choice of roles by one chain of promotions after another.
type chains struct {
	*roles
	rng           *rand.Rand
	work, offered int
	links         []link
	open          []int          // links that may be extended
	done          map[tally]bool // where a search has extended a chain
}

// improve ends when no machine starts a chain that gains, when the work is spent, or when ctx is done.
func (r *roles) improve(ctx context.Context) {
	open := 1
	for _, primaries := range r.on {
		open += len(primaries)
	}
	c := &chains{
		roles: r, rng: rand.New(rand.NewPCG(1, 1)), done: map[tally]bool{},
		work: leastWork + workPerRole*open, offered: min(max(leastOffered, leastWork/open/4), mostOffered),
	}
	// Short chains go first: they gain most, for the least work.
	for _, extensions := range []int{0, 4, mostExtended} {
		for gained := true; gained; {
			gained = false
			for m := range model.MachineID(len(r.on)) {
				// A machine with many roles has more turns, so that it needs no more rounds.
				for turns := 1 + len(r.on[m])/16; turns > 0 && c.startAt(m, extensions); turns-- {
					gained = true
				}
				if c.work <= 0 || m%64 == 0 && ctx.Err() != nil {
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
	clear(c.done)
	best := c.extend(m, -1)
	for best < 0 && extensions > 0 && len(c.open) > 0 {
		cheapest := 0
		for i, l := range c.open {
			if c.links[l].cost < c.links[c.open[cheapest]].cost {
				cheapest = i
			}
		}
		l := c.open[cheapest]
		c.open[cheapest], c.open = c.open[len(c.open)-1], c.open[:len(c.open)-1]
		c.work -= len(c.open) / 64
		if tallies, _ := c.tallies(c.links[l].to); !c.done[tally{c.at[c.links[l].to], tallies[1].index}] {
			c.done[tally{c.at[c.links[l].to], tallies[1].index}] = true
			best, extensions = c.extend(c.at[c.links[l].to], l), extensions-1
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

// extend adds the links by which machine m hands on a role after the link before. It returns the one
// that ends the chain with the most gain, or -1.
func (c *chains) extend(m model.MachineID, before int) (best int) {
	gains, cost, opening := model.NoShard, 0.0, link{}
	if before >= 0 {
		gains, cost = c.links[before].to, c.links[before].cost
		for opening = c.links[before]; opening.before >= 0; {
			opening = c.links[opening.before]
		}
	}
	best, least := -1, 0.0
	held := c.on[m]
	for i := range min(len(held), c.offered) {
		j := i + c.rng.IntN(len(held)-i)
		held[i], held[j] = held[j], held[i]
		from := held[i]
		passing, fits := c.change(m, gains, from)
		for _, to := range c.alternatives(from) {
			closes := before >= 0 && c.at[to] == c.at[opening.from]
			c.work--
			if !fits || c.at[to] == m || !closes && c.passes(before, c.at[to]) {
				continue
			}
			next := link{from, to, before, cost + passing + c.priceOf(to) - c.priceOf(from)}
			ending, fits := c.change(c.at[to], to, model.NoShard)
			if closes {
				opened, _ := c.change(c.at[to], model.NoShard, opening.from)
				ending, fits = c.change(c.at[to], to, opening.from)
				ending -= opened
			} else {
				c.open = append(c.open, len(c.links))
			}
			if total := next.cost + ending; fits && total < least && total < -leastPrice/2-float64(noise*max(ending, -ending)) {
				best, least = len(c.links), total
			}
			c.links = append(c.links, next)
		}
	}
	return best
}

// passes reports whether machine m gives up a role in the chain that ends with link l.
func (c *chains) passes(l int, m model.MachineID) bool {
	for ; l >= 0; l = c.links[l].before {
		if c.at[c.links[l].from] == m {
			return true
		}
	}
	return false
}
