package constraints_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// copies lists, for each shard, the machines that hold it: two while it moves.
type copies [][]model.MachineID

func copiesAt(at []model.MachineID) copies {
	held := make(copies, len(at))
	for s, m := range at {
		if m != model.Unassigned {
			held[s] = []model.MachineID{m}
		}
	}
	return held
}

// gauge is one limited quantity at one moment.
type gauge struct {
	level, limit int64
	atEndOnly    bool
}

// gauges recounts every limited quantity by brute force, always in the same order.
func (held copies) gauges(l *constraints.Limits) []gauge {
	p := l.Problem
	sum := func(weight func(s int) int64, inside func(model.MachineID) bool) (level int64) {
		for s := range held {
			if slices.ContainsFunc(held[s], inside) {
				level += weight(s)
			}
		}
		return level
	}
	var gauges []gauge
	count := func(limit int32, member func(*model.Shard) bool, inside func(model.MachineID) bool) {
		one := func(s int) int64 { return map[bool]int64{true: 1}[member(&p.Shards[s])] }
		if limit > 0 {
			gauges = append(gauges, gauge{level: sum(one, inside), limit: int64(limit)})
		}
	}
	for m := range p.Machines {
		here := func(other model.MachineID) bool { return int(other) == m }
		for r, resource := range p.Resources {
			gauges = append(gauges, gauge{sum(func(s int) int64 { return p.Demand.Row(s)[r] }, here), l.Arrival.Row(m)[r], !resource.Transient})
		}
		for g := 1; g < len(p.Groups); g++ {
			member := func(s *model.Shard) bool { return int(s.Group) == g }
			count(1, member, here)
			if host := p.Machines[m].Host; host != "" {
				onHost := gauge{limit: 1}
				for s, machines := range held {
					for _, other := range machines { // a move within the host counts twice
						if member(&p.Shards[s]) && p.Machines[other].Host == host {
							onHost.level++
						}
					}
				}
				gauges = append(gauges, onHost)
			}
			count(l.MaxPerZone[g], member, func(other model.MachineID) bool { return p.Machines[other].Zone == p.Machines[m].Zone })
		}
		for i := 1; i < len(p.Indexes); i++ {
			count(p.Indexes[i].MaxPerMachine, func(s *model.Shard) bool { return int(s.Index) == i }, here)
		}
	}
	return gauges
}

// runsSafely simulates a wave. Each move is named twice in events: it begins, and later it ends.
func runsSafely(l *constraints.Limits, at []model.MachineID, events []model.Move) bool {
	held := copiesAt(at)
	start := held.gauges(l)
	for i, move := range events {
		if slices.Contains(events[:i], move) {
			held[move.Shard] = []model.MachineID{move.To}
		} else {
			held[move.Shard] = append(held[move.Shard], move.To)
		}
		for k, g := range held.gauges(l) {
			if (!g.atEndOnly || i == len(events)-1) && g.level > max(g.limit, start[k].level) {
				return false
			}
		}
	}
	return true
}

var simulated = testcluster.Size{Leaves: 5, Shards: 10, Resources: 2}

func TestAnyOrderOfAnAcceptedWaveIsSafe(t *testing.T) {
	moves := 0
	for seed := range uint64(150) {
		p, rules := testcluster.Case(seed, simulated, 3, testcluster.All)
		plan, rng := testcluster.RandomPlan(seed, p, rules), rand.New(rand.NewPCG(seed, 0))
		replay, err := constraints.Verify(p, rules, plan)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, wave := range plan.Waves {
			at, events := (&model.Plan{Waves: plan.Waves[:i]}).Placement(p), slices.Concat(wave, wave)
			for range 3 {
				if !runsSafely(replay.Limits, at, events) {
					t.Fatalf("seed %d: wave %d is unsafe in the order %v", seed, i+1, events)
				}
				rng.Shuffle(len(events), func(a, b int) { events[a], events[b] = events[b], events[a] })
			}
		}
		for rank, after := range replay.SeverityAfter {
			// Counts may get worse for the sake of a more urgent repair.
			excused := model.Rank(rank) == model.RankCount && replay.SeverityAfter.Compare(&replay.SeverityBefore) < 0
			if after > replay.SeverityBefore[rank]+1e-9 && !excused {
				t.Fatalf("seed %d: severity went from %v to %v", seed, replay.SeverityBefore, replay.SeverityAfter)
			}
		}
		moves += plan.Moves()
	}
	if moves < 500 {
		t.Errorf("only %d moves were tried", moves)
	}
}

// Verify is no stricter than it must be: a wave that it refuses has an order that is unsafe.
func TestVerifyAgreesWithTheWorstOrder(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(1500) {
		p, rules := testcluster.Case(seed, simulated, 1, testcluster.All&^(testcluster.Budgets|testcluster.CountRanges))
		l, rng := constraints.NewLimits(p, rules), rand.New(rand.NewPCG(seed, 0))
		var wave []model.Move
		for s := range model.ShardID(len(p.Shards)) {
			if to := model.MachineID(rng.IntN(len(p.Machines))); rng.IntN(2) == 0 && to != p.Shards[s].Home && l.MayArrive(s, to) {
				wave = append(wave, model.Move{Shard: s, From: p.Shards[s].Home, To: to})
			}
		}
		_, err := constraints.Verify(p, rules, &model.Plan{Waves: [][]model.Move{wave}})
		if safe := runsSafely(l, p.Homes(), slices.Concat(wave, wave)); safe != (err == nil) {
			t.Fatalf("seed %d: the simulation says safe=%v, and Verify %v", seed, safe, err)
		}
		verdicts[err == nil]++
	}
	if min(verdicts[true], verdicts[false]) < 300 {
		t.Errorf("the verdicts are lopsided: %v", verdicts)
	}
}
