package month

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// The tiers.
const (
	hot = iota
	warm
)

const (
	zones                       = 3
	lowWatermark, highWatermark = 0.85, 0.9
)

type node struct {
	id, zone int
	capacity float64 // GiB
	replicas []*replica
}

// replica is either copy of a shard.
type replica struct {
	*shard
	node *node
}

type cluster struct {
	Scenario
	traffic, ties *rand.Rand
	tiers         [2][]*node
	services      []*service
	shards        []*shard
	hour          int
	copied        float64 // GiB
}

func newCluster(scenario Scenario, seed uint64) *cluster {
	c := &cluster{Scenario: scenario, hour: -1, traffic: rand.New(rand.NewPCG(seed, 1)), ties: rand.New(rand.NewPCG(seed, 2))}
	held := [2]int{hot: c.HotDays, warm: c.KeptDays - c.HotDays}
	headroom := [2]float64{hot: 1.5, warm: 1.4}
	if c.Archive {
		held[warm] += c.Days + 5
	}
	for tier := range c.tiers {
		for i := range c.Nodes {
			n := &node{id: tier*c.Nodes + i, zone: i % zones, capacity: headroom[tier] * 2 * dailyPerNode * float64(held[tier])}
			if c.MixedDisks && i%4 == 3 {
				n.capacity *= 1.3
			} else if c.MixedDisks {
				n.capacity *= 0.9
			}
			c.tiers[tier] = append(c.tiers[tier], n)
		}
	}
	c.addServices()
	return c
}

func (n *node) sum(of func(*replica) float64) (sum float64) {
	for _, r := range n.replicas {
		sum += of(r)
	}
	return sum
}

func (n *node) used() float64 { return n.sum(func(r *replica) float64 { return r.size }) }
func (n *node) fill() float64 { return n.used() / n.capacity }

func (n *node) holds(index string) int {
	return int(n.sum(func(r *replica) float64 { return number(r.index == index) }))
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// accepts applies the cluster's rules: the copies of a shard lie in different zones, and no full disk gets one.
func (n *node) accepts(r *replica) bool {
	sameZone := func(other *replica) bool { return other != r && other.node != nil && other.node.zone == n.zone }
	return !slices.ContainsFunc(r.copies[:], sameZone) && n.used()+r.size <= lowWatermark*n.capacity
}

// put takes the replica off its node, and puts it on another unless that is nil.
func (r *replica) put(to *node) {
	if r.node != nil {
		r.node.replicas = slices.DeleteFunc(r.node.replicas, func(other *replica) bool { return other == r })
	}
	r.node = to
	if to != nil {
		to.replicas = append(to.replicas, r)
	}
}

func (c *cluster) move(r *replica, to *node) {
	c.copied += r.size
	r.put(to)
}

// step lets an hour pass.
func (c *cluster) step() {
	c.hour++
	var homeless []*shard
	for _, s := range c.services {
		homeless = append(homeless, c.write(s)...)
	}
	c.shards = append(c.shards, homeless...)
	c.shards = slices.DeleteFunc(c.shards, func(s *shard) bool {
		age := (c.hour - s.born) / 24
		ages, expires := s.tier == hot && age >= c.HotDays && s.writes == 0, s.tier == warm && age >= c.KeptDays && !c.Archive
		if ages || expires {
			s.copies[0].put(nil)
			s.copies[1].put(nil)
		}
		if ages {
			s.tier, homeless = warm, append(homeless, s)
		}
		return expires
	})
	for _, s := range homeless {
		c.place(s.copies[0])
		c.place(s.copies[1])
	}
	for _, nodes := range c.tiers {
		for moved := true; moved; {
			moved = c.balance(nodes)
		}
	}
}

// place chooses the node with the fewest copies of the index, and then the fewest in all.
func (c *cluster) place(r *replica) {
	nodes := slices.Clone(c.tiers[r.tier])
	c.ties.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	r.put(slices.MinFunc(nodes, func(a, b *node) int {
		return cmp.Or(cmp.Compare(number(b.accepts(r)), number(a.accepts(r))), a.holds(r.index)-b.holds(r.index), len(a.replicas)-len(b.replicas))
	}))
}

// balance makes one move of the cluster's balancer, which empties a disk above the high watermark and
// keeps the counts within one of each other. It reports whether there was any to make.
func (c *cluster) balance(tier []*node) bool {
	nodes := slices.SortedStableFunc(slices.Values(tier), func(a, b *node) int { return len(a.replicas) - len(b.replicas) })
	for _, from := range slices.Backward(nodes) {
		overfull := from.fill() > highWatermark
		for _, to := range nodes {
			if to == from || !overfull && len(from.replicas)-len(to.replicas) <= 1 {
				continue
			}
			for _, i := range c.ties.Perm(len(from.replicas)) {
				if r := from.replicas[i]; to.holds(r.index) == 0 && to.accepts(r) {
					c.move(r, to)
					return true
				}
			}
		}
	}
	return false
}

func (c *cluster) diskExcess(tier int) float64 {
	var used, capacity, fullest float64
	for _, n := range c.tiers[tier] {
		used, capacity, fullest = used+n.used(), capacity+n.capacity, max(fullest, n.fill())
	}
	return 100 * (fullest - used/capacity)
}

func (c *cluster) writeExcess() float64 {
	var total, busiest float64
	for _, n := range c.tiers[hot] {
		writes := n.sum(func(r *replica) float64 { return r.writes })
		total, busiest = total+writes, max(busiest, writes)
	}
	const usualPeak = 2 * dailyPerNode / 24 * (1 + swing)
	return 50 * (busiest - total/float64(c.Nodes)) / usualPeak
}
