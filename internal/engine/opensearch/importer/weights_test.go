package importer

import (
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
)

// Equal fill would put twice the bytes on the large disks, which a balancer that weighs bytes undoes.
func TestPlanLastsOnUnequalDisksUnderABalancerThatWeighsBytes(t *testing.T) {
	drain := importing.Options{Drain: []string{"n2"}}
	for _, l := range []layout{
		{name: "plain", zones: "aaaaa", exact: true},
		{name: "drain", zones: "aaaaa", options: drain},
		{name: "equal zones", zones: "abcabc"},
		{name: "unequal zones", zones: "aaabb"},
		{name: "zones and a drain", zones: "abcabc", options: drain},
		{name: "tiers", zones: "aaaaaa", tiers: "hwhwhw"},
		{name: "a borrowed node", zones: "aaaaa", options: importing.Options{Exchangeable: []string{"n0"}}},
	} {
		t.Run(l.name, func(t *testing.T) {
			l.fill, l.waves = 25, 2
			moves, undone := 0, 0
			for seed := range uint64(seeds) {
				random := rand.New(rand.NewPCG(seed, 0))
				c := l.build(random)
				c.Nodes[0].Disk, c.Nodes[1].Disk = 2*c.Nodes[0].Disk, 2*c.Nodes[1].Disk
				c.Persistent[api.DiskWeightKey] = "8e-6" // the largest shards weigh as much as a copy
				c.Balance()
				moves += l.rebalance(t, c, random)
				undone += c.Balance()
			}
			t.Logf("%d moves, %d by the balancer afterwards", moves, undone)
			if moves == 0 || l.exact && undone > 0 || 10*undone > moves {
				t.Errorf("the balancer answered %d moves with %d", moves, undone)
			}
		})
	}
}

// The balancer has filled the small disk up to its low watermark, and would do so again.
func TestPlanMakesNoRoomThatTheBalancerWouldFill(t *testing.T) {
	l := layout{zones: "aaaaa", fill: 25, waves: 2}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := l.build(random)
		c.Nodes[0].Disk /= 8
		for _, held := range c.Copies {
			held.Node = ""
		}
		c.Persistent[api.DiskWeightKey] = "4e-5"
		c.Balance()
		before := c.Used("n0")
		l.rebalance(t, c, random)
		after := c.Used("n0")
		c.Balance()
		if refill := c.Used("n0") - after; 10*before < 8*c.Nodes[0].Disk || 10*refill > before {
			t.Errorf("seed %d: of %d bytes on the small disk, %d were in use, then %d, and the balancer added %d", seed, c.Nodes[0].Disk, before, after, refill)
		}
	}
}
