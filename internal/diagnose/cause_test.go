package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

// totalCost recounts the cost of c's machines when the shards of p are on at.
func totalCost(c *Cluster, p *model.Problem, at []model.MachineID) (cost float64) {
	loads := p.Loads(at)
	for m := range c.machineCount() {
		if c.kept[m] {
			cost += c.cost.OfMachine(m, loads.Row(int(m)))
		}
	}
	return cost
}

// lift does to a snapshot or its options what an operator would about a cause. It reports false for
// the capacity, as larger machines would change the target too.
func lift(kind Kind, p *model.Problem, options *model.Options) bool {
	shards := func(change func(*model.Shard)) {
		for s := range p.Shards {
			change(&p.Shards[s])
		}
	}
	switch kind {
	case Movable, Waves: // the next solve has waves of its own
	case "pin":
		shards(func(s *model.Shard) { s.Pinned = false })
	case "labels":
		shards(func(s *model.Shard) { s.Requires = model.NoRequirement })
	case "conflict":
		shards(func(s *model.Shard) { s.Group = model.NoGroup })
	case "zone":
		for g := 1; g < len(p.Groups); g++ {
			p.Groups[g].MaxPerZone = 1000
		}
	case "index_spread":
		for i := range p.Indexes {
			p.Indexes[i].MaxPerMachine = 0
		}
	case "cordon":
		for m := range p.Machines {
			p.Machines[m].State = model.Active
		}
	case "fill_limit", Margin:
		options.FillLimit = map[string]float64{"disk": 100, "cpu": 100}
		for i := range p.FillLimit.Values {
			p.FillLimit.Values[i] = model.NoLimit
		}
	case Transient:
		options.MayOverload = true
		for r := range p.Resources {
			p.Resources[r].Transient = false
		}
	case Budget:
		options.MaxMoves, options.MaxMoved = model.Unlimited, nil
	case MinGain:
		options.MinGain = 0
	case ShardSizes, HugeShard:
		splitShards(p)
	default:
		return false
	}
	return true
}

// splitShards cuts each shard, and so each group, into parts.
func splitShards(p *model.Problem) {
	const parts = 16
	whole := *p
	p.Shards, p.Demand.Values, p.Groups = nil, nil, slices.Repeat(whole.Groups, parts)
	for i := range p.Indexes {
		p.Indexes[i].MaxPerMachine *= parts
	}
	for part := range parts {
		for s, shard := range whole.Shards {
			shard.ID = fmt.Sprint(shard.ID, "-", part)
			if shard.Group != model.NoGroup {
				shard.Group += model.GroupID(part * len(whole.Groups))
			}
			demand := slices.Clone(whole.Demand.Row(s))
			for r := range demand {
				demand[r] = (demand[r] + int64(part)) / parts
			}
			p.AddShard(shard, demand...)
		}
	}
}

// After a solve, lifting what is blamed for a machine must let a second solve find a lower cost,
// if perhaps by too little to keep.
func TestLiftingACauseHelps(t *testing.T) {
	const features = testcluster.Sound &^ (testcluster.QuotaCapacity | testcluster.Zeros)
	blamed := map[Kind]int{}
	for seed := range uint64(120) {
		size := testcluster.Size{Leaves: 3 + int(seed%3), Shards: []int{6, 12, 60}[seed/3%3], Resources: 2}
		p, rules := testcluster.Case(seed, size, 2, features)
		options := model.DefaultOptions()
		options.Rules, options.Threads, options.Effort, options.Pure = rules, 1, 0.03, seed%2 == 0
		solution, err := sra.Solve(t.Context(), p, options)
		if err != nil {
			t.Fatal(err)
		}
		replay, err := constraints.Verify(p, options.Rules, &solution.Plan)
		if err != nil {
			t.Fatal(err)
		}
		c := afterPlan(replay, options, &solution.Plan)
		cause := Outcome(replay, options, &solution.Plan, false).MainCause

		after, _ := testcluster.Case(seed, size, 2, features)
		for s, m := range replay.Placement {
			after.Shards[s].Home = m
		}
		if slices.ContainsFunc(append(cause.Also, cause.Kind), func(kind Kind) bool { return !lift(kind, after, &options) }) {
			continue
		}
		blamed[cause.Kind]++
		again, err := sra.Solve(t.Context(), after, options)
		if err != nil {
			t.Fatal(err)
		}
		if before, now := totalCost(c, p, replay.Placement), totalCost(c, after, again.Plan.Placement(after)); now >= before {
			t.Errorf("seed %d: lifting %s and %v takes the cost from %v to %v: %+v", seed, cause.Kind, cause.Also, before, now, cause)
		}
	}
	t.Log(blamed)
	if len(blamed) < 9 {
		t.Errorf("too few causes were met: %v", slices.Collect(maps.Keys(blamed)))
	}
}

func BenchmarkOutcomeMillionShards(b *testing.B) {
	size := testcluster.Size{Leaves: 71_000, Borrowed: 700, Shards: 1_000_000, Resources: 2}
	for name, features := range map[string]testcluster.Features{"paper": testcluster.Paper, "broken": testcluster.All &^ testcluster.LoadedBorrowed} {
		b.Run(name, func(b *testing.B) {
			p, options := testcluster.Random(1, size, features), model.DefaultOptions()
			solution := &model.Solution{Plan: model.Plan{Returned: p.Borrowed()}}
			replay, err := constraints.Verify(p, options.Rules, &solution.Plan)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				Outcome(replay, options, &solution.Plan, false)
			}
		})
	}
}

// B has gained an even share of the index and three more, and no other machine takes any. A further copy
// would still even out the disks, but the pile that it adds to costs more than that gains.
func TestThePriceOfAPileIsNotBlamedOnTheSearch(t *testing.T) {
	for attribute, want := range map[string]Kind{"": Movable, " index=x": MinGain} {
		shard := "2" + attribute + ","
		p := testcluster.Parse("A{30 pinned," + strings.Repeat(shard, 12) + "} B{} C[cordon]{27 pinned} D[cordon]{27 pinned} E[cordon]{27 pinned} F[cordon]{27 pinned}")
		options, plan := model.DefaultOptions(), testcluster.Plan(p, "A2>B A3>B A4>B A5>B A6>B")
		options.MinGain = 5
		replay, err := constraints.Verify(p, options.Rules, plan)
		if err != nil {
			t.Fatal(err)
		}
		if got := Outcome(replay, options, plan, false).MainCause.Kind; got != want {
			t.Errorf("with %q the cause is %s, want %s", attribute, got, want)
		}
	}
}
