package testcluster

import (
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// WithRoles draws a problem in which the first copy of each group is its primary, and carries more CPU.
func WithRoles(seed uint64, size Size, allowed Features) (*model.Problem, model.Options) {
	features, options := allowed.Some(seed)|Groups, model.DefaultOptions()
	p := Random(seed, size, features)
	options.Rules, options.Effort = RandomRules(seed, p, 3, features), 0.02
	options.Pure, options.BalancePrimaries = seed%2 == 0, seed%3 == 0
	p.Resources[1].Transient, p.PrimaryDemand = false, model.NewMatrix(len(p.Shards), len(p.Resources))
	rng := rand.New(rand.NewPCG(seed, 7))
	primaries := map[model.GroupID]int{}
	for s, shard := range p.Shards {
		if primary, has := primaries[shard.Group]; has && shard.Group != model.NoGroup {
			copy(p.PrimaryDemand.Row(s), p.PrimaryDemand.Row(primary))
			continue
		}
		p.Shards[s].Primary, primaries[shard.Group] = true, s
		p.PrimaryDemand.Row(s)[1] = rng.Int64N(1 + p.Demand.Row(s)[1])
	}
	return p, options
}
