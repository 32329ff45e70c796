package primary

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

// withRoles draws a problem in which the first copy of each group is its primary, and carries more CPU.
func withRoles(seed uint64, size testcluster.Size, allowed testcluster.Features) (*model.Problem, model.Options) {
	features, options := allowed.Some(seed)|testcluster.Groups, model.DefaultOptions()
	p := testcluster.Random(seed, size, features)
	options.Rules, options.Effort = testcluster.RandomRules(seed, p, 3, features), 0.02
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

// score is the naive cost of some promotions before the first wave, or +Inf if Verify refuses them.
func score(p *model.Problem, options *model.Options, promotions []model.Promotion) float64 {
	replay, err := constraints.Verify(p, options.PlanningRules(), &model.Plan{Returned: p.Borrowed(), Promotions: promotions})
	if err != nil {
		return math.Inf(1)
	}
	cost := model.NewCost(replay.Limits.Measure, options)
	sum := float64(len(promotions))*(priceShare*cost.MeanPrice()+leastPrice) +
		overloadWeight*replay.SeverityAfter[model.RankOverload] + ceilingWeight*replay.SeverityAfter[model.RankCeiling]
	for m, kept := range replay.Kept {
		if kept {
			sum += cost.OfMachine(model.MachineID(m), replay.After.Row(m))
		}
	}
	counts := map[tally]float64{}
	for _, shard := range replay.Ending.Problem.Shards {
		if shard.Primary && options.BalancePrimaries {
			counts[tally{shard.Home, allIndexes}]++
			if shard.Index != model.NoIndex {
				counts[tally{shard.Home, shard.Index}]++
			}
		}
	}
	for _, count := range counts {
		sum += countWeight * count * count
	}
	return sum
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
		p, options := withRoles(seed, testcluster.Size{Leaves: 4, Shards: 14, Resources: 2}, testcluster.Sound|testcluster.Ceilings)
		want := bestScore(p, &options, nil, 1)
		promotions := Opening(t.Context(), p, &options)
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

func TestPlansVerifyAndKeepOnePrimaryInEachGroup(t *testing.T) {
	closings := 0
	for seed := range uint64(60) {
		p, options := withRoles(seed, testcluster.Small, testcluster.All&^testcluster.LoadedBorrowed)
		solution, err := Solve(t.Context(), p, options, sra.Solve)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		plan := &solution.Plan
		if _, err := constraints.Verify(p, options.PlanningRules(), plan); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for step := range len(plan.Promotions) + 1 {
			if q := p.Promoted(plan.Promotions[:step]); q.Validate() != nil || slices.ContainsFunc(q.Shards, func(s model.Shard) bool {
				return s.Group != model.NoGroup && q.Primaries()[s.Group] == model.NoShard
			}) {
				t.Fatalf("seed %d: after %d promotions, the primaries are %v: %v", seed, step, q.Primaries(), q.Validate())
			}
		}
		closings += len(plan.Promotions) - len(plan.PromotionsAfter(0))
	}
	if closings == 0 {
		t.Error("no plan promotes after its moves")
	}
}

// The machines are level but in pairs, so moves gain nothing until one is lost.
func TestMovesThatHelpToSurviveALossAreKept(t *testing.T) {
	var cluster strings.Builder
	for m := range 4 {
		fmt.Fprintf(&cluster, "M%d_{", m)
		for g := range 4 {
			fmt.Fprintf(&cluster, "5/2 group=g%d_%d role=0/20 %s,", m/2, g, []string{"primary", ""}[(m+g)%2])
		}
		cluster.WriteString("} ")
	}
	options := model.DefaultOptions()
	options.Survive, options.Effort = model.LoseMachine, 0.05
	for _, options.NoPromotions = range []bool{true, false} {
		solution, err := Solve(t.Context(), testcluster.Parse(cluster.String()), options, sra.Solve)
		if err != nil {
			t.Fatal(err)
		}
		if solution.Dropped || solution.Plan.Moves() == 0 {
			t.Errorf("with NoPromotions %v, the plan has no moves", options.NoPromotions)
		}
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
	counts := map[tally]int{}
	for _, shard := range p.Promoted(Opening(t.Context(), p, &options)).Shards {
		if shard.Primary {
			counts[tally{shard.Home, shard.Index}]++
		}
	}
	for tally, count := range counts {
		if count != 3 {
			t.Errorf("%+v has %d primaries, want 3", tally, count)
		}
	}
}

func BenchmarkMillionShards(b *testing.B) {
	for name, machines := range map[string]int{"100 machines": 100, "50000 machines": 50_000} {
		p, options := ring(machines, 500_000, 1), model.DefaultOptions()
		b.Run(name, func(b *testing.B) {
			var plan model.Plan
			for b.Loop() {
				plan.Promotions = Opening(b.Context(), p, &options)
			}
			measure := model.NewMeasure(p)
			b.ReportMetric(measure.ImbalanceAfter(&plan)/measure.ImbalanceBefore(), "imbalance-left")
			b.ReportMetric(float64(len(plan.Promotions)), "promotions")
		})
	}
}
