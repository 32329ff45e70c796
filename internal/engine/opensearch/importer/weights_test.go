package importer

import (
	"math/rand/v2"
	"testing"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// Equal fill would put twice the bytes on the large disks, which a balancer that weighs bytes undoes.
func TestPlanLastsOnUnequalDisksUnderABalancerThatWeighsBytes(t *testing.T) {
	l := layout{zones: "aaaaa", fill: 30, waves: 1}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := l.build(random)
		c.Nodes[0].Disk, c.Nodes[1].Disk = 2*c.Nodes[0].Disk, 2*c.Nodes[1].Disk
		c.Persistent[api.DiskWeightKey] = "8e-6" // the largest shards weigh as much as a copy
		c.Balance()
		moves := l.rebalance(t, c, random)
		if undone := c.Balance(); moves == 0 || undone > 0 {
			t.Errorf("seed %d: the balancer answered %d moves with %d", seed, moves, undone)
		}
	}
}
