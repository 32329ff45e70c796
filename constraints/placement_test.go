package constraints_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// There are few indexes, so that some are large enough for their counts to be kept.
func TestPlacementAnswersAsVerifyDoes(t *testing.T) {
	taken := map[bool]int{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 40, Shards: 150, Resources: 2}, 1, testcluster.All&^(testcluster.Budgets|testcluster.CountRanges))
		x := constraints.NewPlacement(constraints.NewLimits(p, rules), p.Homes())
		for range 60 {
			s, to := model.ShardID(random.IntN(20)), model.MachineID(random.IntN(8))
			_, err := constraints.Verify(p, rules, &model.Plan{Waves: [][]model.Move{{{Shard: s, From: x.At[s], To: to}}}})
			taken[err == nil]++
			if x.Takes(s, to) != (err == nil) {
				t.Fatalf("seed %d: Takes(%d, %d) is %v, but Verify says %v", seed, s, to, x.Takes(s, to), err)
			}
			x.Move(s, to)
			p.Shards[s].Home = to
		}
	}
	if taken[true] < 200 || taken[false] < 200 {
		t.Errorf("too few of one answer: %v", taken)
	}
}
