package model_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func TestPrimaryCountsFollowARecount(t *testing.T) {
	for seed := range uint64(30) {
		p, options := testcluster.WithRoles(seed, testcluster.Size{Leaves: 6, Shards: 60, Resources: 2}, testcluster.IndexSpread|testcluster.MixedMachines)
		options.Pure, options.BalancePrimaries = false, true
		cost, at, rng := model.NewCost(model.NewMeasure(p), &options), p.Homes(), rand.New(rand.NewPCG(seed, 1))
		counts := cost.PrimaryCounts(&options, at)
		sum := counts.Cost()
		for range 100 {
			s, to := model.ShardID(rng.IntN(len(at))), model.MachineID(rng.IntN(len(p.Machines)))
			if !p.Shards[s].Primary {
				continue
			}
			sum += counts.Add(s, at[s], -1) + counts.Add(s, to, 1)
			at[s] = to
			if recount := cost.PrimaryCounts(&options, at).Cost(); math.Abs(sum-recount) > 1e-6*(1+recount) {
				t.Fatalf("seed %d: the changes add up to %v, and a recount gives %v", seed, sum, recount)
			}
		}
	}
}
