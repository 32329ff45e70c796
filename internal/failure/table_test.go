package failure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// recountTerms passes over the whole cluster for each loss and shard. It returns the term of each pair that
// has one, and the groups exposed.
func recountTerms(limits *constraints.Limits, cost *model.Cost, kind string, at []model.MachineID) (map[Pair]float64, int) {
	p, loads := limits.Problem, limits.Problem.Loads(at)
	rule, _ := lostTogether(limits, kind)
	terms, exposed := map[Pair]float64{}, map[model.GroupID]bool{}
	for loss := range int32(rule.Places()) {
		for s, m := range at {
			group, survivors := p.Shards[s].Group, 0
			var lost []model.ShardID
			for other, place := range at {
				if group == model.NoGroup || p.Shards[other].Group != group || place == model.Unassigned {
					continue
				} else if rule.Place(place) == loss {
					lost = append(lost, model.ShardID(other))
				} else {
					survivors++
				}
			}
			if survivors == 0 && len(lost) > 1 {
				exposed[group] = true
			}
			for r := 0; r < len(p.Resources) && survivors > 0 && m != model.Unassigned && rule.Place(m) != loss; r++ {
				if points := p.TakenOver(lost, survivors, r) * limits.Measure.PerUnit(m)[r]; points > 0 {
					terms[Pair{Loss: loss, Survivor: m, Resource: r}] += points
				}
			}
		}
	}
	for pair, points := range terms {
		own := limits.Measure.Deviation(pair.Survivor, pair.Resource, loads.Row(int(pair.Survivor))[pair.Resource])
		terms[pair] = cost.LossTerm(pair.Resource, own+points)
	}
	return terms, len(exposed)
}

func costOf(p *model.Problem, cost *model.Cost, terms map[Pair]float64) (sum float64) {
	for pool := range model.PoolID(len(p.Pools)) {
		machines := len(slices.DeleteFunc(slices.Clone(p.Machines), func(m model.Machine) bool { return m.Pool != pool }))
		for r := range p.Resources {
			total := 0.0
			for pair, term := range terms {
				if pair.Resource == r && p.Machines[pair.Survivor].Pool == pool {
					total += term
				}
			}
			sum += cost.OfLosses(pool, r, machines, total)
		}
	}
	return sum
}

func TestTheTableEqualsARecount(t *testing.T) {
	costly, exposures := 0, 0
	for seed := range uint64(150) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 7, Borrowed: 1, Shards: 30, Resources: 2}, 1, testcluster.All)
		testcluster.FailOver(seed, p)
		options, limits, rng := model.DefaultOptions(), constraints.NewLimits(p, rules), rand.New(rand.NewPCG(seed, 0))
		kind, cost, at := []string{model.LoseMachine, model.LoseHost, model.LoseZone}[seed%3], model.NewCost(limits.Measure, &options), p.Homes()
		table := NewTable(limits, kind, cost, at)
		for range 20 {
			s := model.ShardID(rng.IntN(len(at)))
			at[s] = model.MachineID(rng.IntN(len(p.Machines)+1) - 1) // or unassigned
			table.Move(s, at[s])
			terms, exposed := recountTerms(limits, cost, kind, at)
			got, want := table.CostOfPeaks(), costOf(p, cost, terms)
			if math.Abs(got-want) > 1e-3 || table.Exposed() != exposed || table.Cost() != NewTable(limits, kind, cost, at).Cost() {
				t.Fatalf("seed %d: cost %v and %d exposed, want %v and %d", seed, got, table.Exposed(), want, exposed)
			}
			if pair, found := table.Draw(rng); found != (want > 0) || found && terms[pair] == 0 {
				t.Fatalf("seed %d: drew %+v (%v) at a cost of %v", seed, pair, found, want)
			}
			costly, exposures = costly+min(1, int(want)), exposures+min(1, exposed)
		}
	}
	if costly < 500 || exposures < 100 {
		t.Errorf("only %d placements had a cost, and %d an exposed group", costly, exposures)
	}
}
