package failure

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// recount takes each shard by itself, and passes over the whole cluster for it.
func recount(limits *constraints.Limits, loss Loss) (groupsLost int, peaks []float64, overloads bool) {
	p := limits.Problem
	lost := func(s int) bool { return slices.Contains(loss.Machines, p.Shards[s].Home) }
	loads, gone := map[[2]int]float64{}, map[[2]int]bool{}
	for s, shard := range p.Shards {
		carriers := []int{s}
		if lost(s) {
			carriers = nil
			for other, sibling := range p.Shards {
				if shard.Group != model.NoGroup && sibling.Group == shard.Group && sibling.Home != model.Unassigned && !lost(other) {
					carriers = append(carriers, other)
				}
			}
		}
		if carriers == nil && shard.Group == model.NoGroup {
			gone[[2]int{0, s}] = true
		} else if carriers == nil {
			gone[[2]int{int(shard.Group)}] = true
		}
		for _, carrier := range carriers {
			for r, resource := range p.Resources {
				key, demand := [2]int{int(p.Shards[carrier].Home), r}, p.Demand.Row(s)[r]
				if shard.Primary && carrier != s {
					loads[key] += float64(p.PrimaryDemand.Row(s)[r])
					demand -= p.PrimaryDemand.Row(s)[r]
				}
				if carrier == s || resource.Failover {
					loads[key] += float64(demand) / float64(len(carriers))
				}
			}
		}
	}
	peaks = make([]float64, len(p.Resources))
	for m := range p.Machines {
		for r := range peaks {
			load := loads[[2]int{m, r}]
			if slices.Contains(loss.Machines, model.MachineID(m)) {
				continue
			}
			peaks[r] = max(peaks[r], limits.Measure.Whole(model.MachineID(m), r, load*limits.Measure.PerUnit(model.MachineID(m))[r]))
			overloads = overloads || load > float64(limits.Capacity.Row(m)[r])+1e-4
		}
	}
	return len(gone), peaks, overloads
}

func randomLosses(seed uint64) (*constraints.Limits, []Loss) {
	p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 8, Borrowed: 1, Shards: 40, Resources: 2}, 1, testcluster.All&^testcluster.Budgets)
	testcluster.FailOver(seed, p)
	limits := constraints.NewLimits(p, rules)
	return limits, slices.Concat(Each(limits, model.LoseMachine), Each(limits, model.LoseZone), Each(limits, model.LoseHost), []Loss{{"three", []model.MachineID{1, 4, 5}}})
}

func TestLossesEqualARecount(t *testing.T) {
	met := map[[2]bool]int{}
	for seed := range uint64(200) {
		limits, losses := randomLosses(seed)
		outcomes, err := Assess(t.Context(), limits, limits.Problem.Homes(), losses, true)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range outcomes {
			groups, peaks, overloads := recount(limits, losses[i])
			met[[2]bool{groups > 0, overloads}]++
			if got.GroupsLost != groups || got.Overloads != overloads ||
				!slices.EqualFunc(got.Hottest, peaks, func(s Survivor, peak float64) bool { return math.Abs(s.Percent-peak) < 1e-6 }) {
				t.Fatalf("seed %d: got %+v, want %d groups, peaks %v, overloads %v", seed, got, groups, peaks, overloads)
			}
		}
	}
	if len(met) < 4 {
		t.Errorf("some outcome was never met: %v", met)
	}
}

func TestAComparisonEqualsTheLossesOneByOne(t *testing.T) {
	for seed := range uint64(100) {
		limits, _ := randomLosses(seed)
		p := limits.Problem
		at := p.Homes()
		slices.Reverse(at)
		for _, got := range Compare(&constraints.Replay{Limits: limits, Ending: limits, Placement: at}, []string{"", model.LoseHost}[seed%2]) {
			before, _ := Assess(t.Context(), limits, p.Homes(), Each(limits, got.Lose), false)
			after, _ := Assess(t.Context(), limits, at, Each(limits, got.Lose), false)
			if !reflect.DeepEqual(got.Before, WorstOf(before)) || !reflect.DeepEqual(got.After, WorstOf(after)) {
				t.Fatalf("seed %d: got %+v, want %+v and %+v", seed, got, WorstOf(before), WorstOf(after))
			}
		}
	}
}

// On the cluster that a loss leaves, the rebuilt copies must verify, and no machine may take another.
func TestARebuildVerifiesAndLeavesNothingThatFits(t *testing.T) {
	placed, unplaced, forbidden := 0, 0, 0
	for seed := range uint64(100) {
		limits, losses := randomLosses(seed)
		outcomes, _ := Assess(t.Context(), limits, limits.Problem.Homes(), losses, true)
		for i, outcome := range outcomes {
			p, copies := afterLoss(limits.Problem, losses[i])
			rules, rebuild := keepingCeilings(limits), outcome.Rebuild
			if rules.MaxUtilization != nil && p.Resources[1].BalanceOnly {
				continue // a relative ceiling shifts with the machines that are left
			}
			verify := func(moves ...model.Move) error {
				_, err := constraints.VerifyWaiving(p, rules, &model.Plan{Waves: [][]model.Move{append(moves, rebuild.moves...)}}, func(f constraints.Fault) bool {
					return f.Rule == constraints.RuleQuota || f.Rule == constraints.RuleCountRange
				})
				return err
			}
			if err := verify(); err != nil || rebuild.Copies != len(copies) || len(rebuild.moves)+rebuild.Unplaced != len(copies) {
				t.Fatalf("seed %d, %s: %+v for %d copies: %v", seed, outcome.Lost, rebuild, len(copies), err)
			}
			placed, unplaced, forbidden = placed+len(rebuild.moves), unplaced+rebuild.Unplaced, forbidden+rebuild.Forbidden
			for _, s := range copies {
				for m := range model.MachineID(8) {
					if !slices.ContainsFunc(rebuild.moves, func(move model.Move) bool { return move.Shard == s }) && verify(model.Move{Shard: s, From: model.Unassigned, To: m}) == nil {
						t.Fatalf("seed %d, %s: shard %d is left out, but fits on %d", seed, outcome.Lost, s, m)
					}
				}
			}
		}
	}
	if placed < 500 || forbidden < 50 || unplaced < forbidden+50 {
		t.Errorf("%d placed, %d unplaced and %d forbidden copies are too few", placed, unplaced, forbidden)
	}
}

// afterLoss returns the snapshot that an operator would export, and the copies that have a source.
func afterLoss(before *model.Problem, loss Loss) (*model.Problem, []model.ShardID) {
	p := *before
	p.Machines, p.Shards = slices.Clone(p.Machines), slices.Clone(p.Shards)
	for _, m := range loss.Machines {
		p.Machines[m].State = model.Drain
		if p.Machines[m].Borrowed {
			p.Machines[m].State = model.Cordon
		}
	}
	var lost []model.ShardID
	for s := range p.Shards {
		if shard := &p.Shards[s]; slices.Contains(loss.Machines, shard.Home) {
			shard.Home, shard.Pinned, lost = model.Unassigned, false, append(lost, model.ShardID(s))
		}
	}
	return &p, slices.DeleteFunc(lost, func(s model.ShardID) bool {
		group := p.Shards[s].Group
		return group == model.NoGroup || !slices.ContainsFunc(p.Shards, func(other model.Shard) bool { return other.Group == group && other.Home != model.Unassigned })
	})
}

// The 30 must take the smaller space, to leave the larger for both 25s.
func TestARebuildTriesTheTightestFit(t *testing.T) {
	p := testcluster.Parse("A{30 group=x,25 group=y,25 group=z} B{30 group=x,25 group=y,25 group=z} C{50} D{70}")
	limits := constraints.NewLimits(p, model.DefaultOptions().Rules)
	if outcomes, _ := Assess(t.Context(), limits, p.Homes(), Each(limits, model.LoseMachine)[:1], true); outcomes[0].Rebuild.Unplaced > 0 {
		t.Errorf("got %+v", outcomes[0].Rebuild)
	}
}

func BenchmarkMillionShards(b *testing.B) {
	p := testcluster.Random(1, testcluster.Size{Leaves: 71_000, Shards: 1_000_000, Resources: 2}, testcluster.Paper|testcluster.Zones)
	p.Resources[1].Failover = true
	for name, ceiling := range map[string]float64{"roomy": 100, "full": 1} {
		rules := model.DefaultOptions().Rules
		rules.MaxUtilization = map[string]float64{"disk": ceiling}
		limits := constraints.NewLimits(p, rules)
		for _, kind := range []string{model.LoseMachine, model.LoseZone} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				for b.Loop() {
					if _, err := Assess(b.Context(), limits, p.Homes(), Each(limits, kind), true); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
