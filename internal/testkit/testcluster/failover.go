package testcluster

import (
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// FailOver lets most resources of p fail over. Half the time it also gives each group a primary, whose
// role is a part of its demand in each resource that is not transient.
func FailOver(seed uint64, p *model.Problem) {
	rng := rand.New(rand.NewPCG(seed, 14))
	for r := range p.Resources {
		p.Resources[r].Failover = rng.IntN(3) > 0
	}
	if rng.IntN(2) == 0 {
		return
	}
	p.PrimaryDemand = model.NewMatrix(len(p.Shards), len(p.Resources))
	groups := p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) })
	for g := range model.GroupID(len(p.Groups)) {
		copies := groups.Of(int32(g))
		if g == model.NoGroup || len(copies) == 0 {
			continue
		}
		primary := copies[rng.IntN(len(copies))]
		for _, s := range copies {
			p.Shards[s].Primary = s == primary
			for r, amount := range p.Demand.Row(int(primary)) {
				if !p.Resources[r].Transient {
					p.PrimaryDemand.Row(int(s))[r] = amount / 3
				}
			}
		}
	}
}
