package primary

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func opening(ctx context.Context, p *model.Problem, options *model.Options) []model.Promotion {
	return Choose(ctx, p, options, &model.Plan{Returned: p.Borrowed()})
}

// score is the naive cost of some promotions before the first wave, or +Inf if Verify refuses them.
func score(p *model.Problem, options *model.Options, promotions []model.Promotion) float64 {
	plan := &model.Plan{Returned: p.Borrowed(), Promotions: promotions}
	replay, err := constraints.Verify(p, options.PlanningRules(), plan)
	if err != nil {
		return math.Inf(1)
	}
	return constraints.NewLimits(replay.Ending.Problem, options.PlanningRules()).CostOf(options, plan) +
		overloadWeight*replay.SeverityAfter[model.RankOverload] + ceilingWeight*replay.SeverityAfter[model.RankCeiling]
}

// bestScore tries every copy of every group from the given one on.
func bestScore(p *model.Problem, options *model.Options, promotions []model.Promotion, group model.GroupID) float64 {
	if int(group) == len(p.Groups) {
		return score(p, options, promotions)
	}
	best := bestScore(p, options, promotions, group+1)
	for s, shard := range p.Shards {
		if shard.Group == group && !shard.Primary {
			more := append(slices.Clone(promotions), model.Promotion{From: p.Primaries()[group], To: model.ShardID(s)})
			best = min(best, bestScore(p, options, more, group+1))
		}
	}
	return best
}

// The chains serve larger clusters, and must do nearly as well where the best is known.
func TestPromotionsEqualAnExhaustiveSearch(t *testing.T) {
	promoted, missed := 0, 0
	for seed := range uint64(200) {
		p, options := testcluster.WithRoles(seed, testcluster.Size{Leaves: 4, Shards: 14, Resources: 2}, testcluster.Sound|testcluster.Ceilings)
		want := bestScore(p, &options, nil, 1)
		promotions := opening(t.Context(), p, &options)
		if got := score(p, &options, promotions); math.Abs(got-want) > 1e-7+1e-12*want {
			t.Fatalf("seed %d: %v score %v, and the best %v", seed, promotions, got, want)
		}
		r := newRoles(constraints.NewLimits(p, options.PlanningRules()), &options, p.Homes(), p.Kept(nil))
		r.improve(t.Context())
		if got := score(p, &options, r.promotions(0)); got > score(p, &options, nil)*(1+1e-12) {
			t.Fatalf("seed %d: the chains make it worse: %v", seed, got)
		} else if got > want+1e-3 {
			missed++
		}
		promoted += min(1, len(promotions))
	}
	if promoted < 100 || missed > promoted/10 {
		t.Errorf("%d clusters have promotions, and the chains miss the best in %d", promoted, missed)
	}
}

// ring has each group on two neighbouring machines, with all primaries on the even ones.
func ring(machines, groups, indexes int) *model.Problem {
	p := model.NewProblem(model.Resource{Name: "cpu", Weight: 1})
	p.PrimaryDemand = model.Matrix{Width: 1, Values: []int64{}}
	for range machines {
		p.AddMachine(model.Machine{}, int64(40*groups/machines))
	}
	p.Indexes = make([]model.Index, 1+indexes)
	rng := rand.New(rand.NewPCG(1, 1))
	for g := range groups {
		shard := model.Shard{Group: p.AddGroup(model.Group{}), Index: model.IndexID(1 + g*indexes/groups)}
		role := 1 + rng.Int64N(20)
		for i := range 2 {
			shard.Home = model.MachineID((g + i) % machines)
			shard.Primary = shard.Home%2 == 0
			s := p.AddShard(shard, 2+role*int64(1-shard.Home%2))
			p.RoleDemand(s)[0] = role
		}
	}
	return p
}

func TestNumbersAreEvenedOutInAllAndPerIndex(t *testing.T) {
	p, options := ring(20, 600, 10), model.DefaultOptions()
	options.BalancePrimaries = true
	counts := map[[2]int32]int{}
	for _, shard := range p.Promoted(opening(t.Context(), p, &options)).Shards {
		if shard.Primary {
			counts[[2]int32{int32(shard.Home), int32(shard.Index)}]++
		}
	}
	for tally, count := range counts {
		if count != 3 {
			t.Errorf("%+v has %d primaries, want 3", tally, count)
		}
	}
}

// The machines hold 12, 9, 6, 3 and 0 primaries, so nine roles must change hands. Each can go straight to
// a machine that lacks some, as every two machines share three groups.
func TestNoPromotionIsNeedless(t *testing.T) {
	held := make([]string, 5)
	for a := range 5 {
		for b := a + 1; b < 5; b++ {
			for g := range 3 {
				shard := fmt.Sprintf("5/2 group=g%d%d%d role=0/6", a, b, g)
				held[a], held[b] = held[a]+shard+" primary,", held[b]+shard+","
			}
		}
	}
	p := testcluster.Parse(fmt.Sprintf("A{%s} B{%s} C{%s} D{%s} E{%s}", held[0], held[1], held[2], held[3], held[4]))
	options := model.DefaultOptions()
	if promotions := opening(t.Context(), p, &options); len(promotions) != 9 {
		t.Errorf("%d promotions: %v", len(promotions), promotions)
	}
}

func BenchmarkMillionShards(b *testing.B) {
	for name, machines := range map[string]int{"100 machines": 100, "50000 machines": 50_000} {
		p, options := ring(machines, 500_000, 1), model.DefaultOptions()
		b.Run(name, func(b *testing.B) {
			var plan model.Plan
			for b.Loop() {
				plan.Promotions = opening(b.Context(), p, &options)
			}
			measure := model.NewMeasure(p)
			b.ReportMetric(measure.ImbalanceAfter(&plan)/measure.ImbalanceBefore(), "imbalance-left")
			b.ReportMetric(float64(len(plan.Promotions)), "promotions")
		})
	}
}
