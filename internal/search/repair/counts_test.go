package repair_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/repair"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// The indexes have fewer copies than there are machines, more, and a multiple, where no shard can move
// unless another of its index takes its place.
func TestNewMachinesGetTheirCountsAndTheirLoad(t *testing.T) {
	for _, shardsPerIndex := range []int{5, 10, 16} {
		p := withEvenCounts(dealt(uint64(shardsPerIndex), 21, 3, 800/shardsPerIndex, shardsPerIndex))
		o := solve(t, p, func(o *model.Options) { o.Effort = 0.3 })
		least, imbalance := 3*int(p.Machines[0].Count.Least), o.Limits.Measure.ImbalanceAfter(&o.plan)
		if len(o.ViolationsAfter) > 0 || o.plan.Moves() > least*5/4 || imbalance > 24*2 {
			t.Errorf("%d shards to an index: %d violations, imbalance %.1f, and %d moves where %d are needed",
				shardsPerIndex, len(o.ViolationsAfter), imbalance, o.plan.Moves(), least)
		}
	}
}

// repaired returns a search after its first repair, with no work left for ejection chains.
func repaired(ctx context.Context, t *testing.T, p *model.Problem, options model.Options) *search.Search {
	t.Helper()
	options.Effort = 1e-9
	s, err := search.New(ctx, p, options)
	if err != nil {
		t.Fatal(err)
	}
	repair.Start(s)
	return s
}

func TestCountsThatNoSingleMoveRepairs(t *testing.T) {
	for _, c := range []struct {
		name, cluster string
		moves         int
	}{
		{"the surplus goes by way of a third machine",
			"A[max=1 labels=x]{1 requires=x, 1 requires=x} B[min=1 max=1 labels=x+y]{1 requires=y} C[min=1 max=1 labels=y+z]{1 requires=z} D[labels=z]{}", 3},
		{"the shortage is made up by way of a third machine",
			"A[labels=x]{1 requires=x} B[min=1 max=1 labels=x+y]{1 requires=y} C[min=1 max=1 labels=y+z]{1 requires=z} D[min=1 labels=z]{}", 3},
		{"an index has too many, and the totals are fixed",
			"A[min=2 max=2]{1 index=i end_max=1, 1 index=i} B[min=2 max=2]{1, 1}", 2},
		{"an index has too few, and the totals are fixed",
			"A[min=2 max=2]{1 index=i end_min=1, 1 index=i} B[min=2 max=2]{1, 1}", 2},
		{"a shard takes the place of another of its index",
			"A[zone=a]{1 index=i end_max=1 group=g, 1 index=i group=h} B[zone=a]{1 index=i} C[zone=b]{1 group=g pinned, 1 group=h pinned}", 2},
	} {
		options := model.DefaultOptions()
		options.Waves = 1
		if st := repaired(t.Context(), t, testcluster.Parse(c.cluster), options).State; st.Broken() || st.Moves() != c.moves {
			t.Errorf("%s: severity %v after %d moves; want none after %d", c.name, st.Severity(), st.Moves(), c.moves)
		}
	}
}

// Here every count of every index starts at random, and the totals must end within one of each other.
func TestScatteredIndexesAreEvenedOutWithFewMoves(t *testing.T) {
	p, rng := withEvenCounts(dealt(1, 24, 0, 100, 8)), rand.New(rand.NewPCG(1, 0))
	held := map[[2]int32]int{}
	for s := range p.Shards {
		shard := &p.Shards[s]
		shard.Home = model.MachineID(rng.IntN(8)*zones + s%zones)
		held[[2]int32{int32(shard.Home), int32(shard.Index)}]++
	}
	least := len(p.Shards) - len(held) // each machine is to end with one of each index
	if st := repaired(t.Context(), t, p, model.DefaultOptions()).State; st.Broken() || st.Moves() != least {
		t.Errorf("severity %v after %d moves; want none after %d", st.Severity(), st.Moves(), least)
	}
}

// randomRanges returns a tiny cluster with ample room, in which labels and ranges leave few placements.
func randomRanges(seed uint64) *model.Problem {
	rng, text := rand.New(rand.NewPCG(seed, 0)), ""
	ranges := [...]string{"end_max=1", "end_max=1", "end_min=1", "end_max=2"}
	indexes := [...]string{"i " + ranges[rng.IntN(4)], "j " + ranges[rng.IntN(4)]}
	for m, left := 0, 5; m < 4; m++ {
		least := rng.IntN(3)
		text += fmt.Sprintf("M%d[min=%d max=%d labels=%s]{", m, least, max(1, least+rng.IntN(3)), [...]string{"x", "y", "x+y"}[rng.IntN(3)])
		for n := min(left, rng.IntN(5)); n > 0; n, left = n-1, left-1 {
			text += "1 index=" + indexes[rng.IntN(2)] + [...]string{"", " requires=x", " requires=y"}[rng.IntN(3)] + ","
		}
		text += "} "
	}
	return testcluster.Parse(text)
}

func TestTheFlowMeetsTheRangesWheneverAnyPlanDoes(t *testing.T) {
	options, paths := model.DefaultOptions(), int64(0)
	options.Waves = 1
	for seed := range uint64(600) {
		p := randomRanges(seed)
		s := repaired(t.Context(), t, p, options)
		paths += s.Counter("augmenting path").Gains
		if !s.State.Broken() {
			continue
		}
		if best := testcluster.Exhaustive(p, options.Rules); best.Severity.None() {
			t.Errorf("seed %d: severity %v is left, but %s leaves none", seed, s.State.Severity(), testcluster.FormatPlan(p, &best.Plan))
		}
	}
	if paths < 20 {
		t.Errorf("only %d paths were needed", paths)
	}
}
