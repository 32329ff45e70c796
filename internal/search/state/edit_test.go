package state

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// mutator makes every kind of change that an Edit allows, at random.
type mutator struct {
	st      *State
	edit    *Edit
	options model.Options
	rng     *rand.Rand
}

// newMutator starts from the untouched state of a random problem with all its waves open.
func newMutator(seed uint64, features testcluster.Features) *mutator {
	options := model.DefaultOptions()
	p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 6, Borrowed: 2, Shards: 20, Resources: 2}, 3, features)
	options.Rules = rules
	if seed%3 == 0 {
		options.TrafficSeconds = float64(p.Capacity.Row(0)[0]) / 2
	}
	st := New(constraints.NewLimits(p, options.PlanningRules()), &options, p.Borrowed())
	st.OpenWave(rules.Waves)
	return &mutator{st, NewEdit(st), options, rand.New(rand.NewPCG(seed, 1))}
}

func (c *mutator) mutate() {
	st, e := c.st, c.edit
	for range 1 + c.rng.IntN(2) {
		s, m := model.ShardID(c.rng.IntN(len(st.Problem.Shards))), model.MachineID(c.rng.IntN(st.Machines()))
		switch w := 1 + c.rng.IntN(st.Waves()); c.rng.IntN(6) {
		case 0:
			if other := st.End(s); other != model.Unassigned && st.Closed(m) && !st.Closed(other) && st.class[m] == st.class[other] {
				e.Exchange(other, m)
			}
		case 1:
			e.Direct(s, w, m)
		case 2, 3: // changes a stop on the way and not the end, as pruning A→B→C to A→C does
			path := e.Path(s)
			path[w] = []model.MachineID{m, path[w-1]}[c.rng.IntN(2)]
			e.SetPath(s, path)
		default:
			e.Route(s, w, m)
		}
	}
}

func sameScore(a, b Score) bool {
	return math.Abs(a.Cost-b.Cost) < 1e-6 && a.Moves == b.Moves && a.Severity.Compare(&b.Severity) == 0
}

// agrees reports whether the state has the severity that package constraints counts.
func agrees(st *State, counted model.Severity) bool {
	for rank, amount := range st.Limits.Unavoidable {
		counted[rank] -= amount
	}
	return st.totals.Severity.Rules.Compare(&counted) == 0
}

func TestChangesEqualARecount(t *testing.T) {
	commits := 0
	for seed := range uint64(300) {
		c := newMutator(seed, testcluster.All&^testcluster.LoadedBorrowed)
		st, e := c.st, c.edit
		for range 60 {
			before, plan := st.Score(), st.Plan()
			c.mutate()
			if !e.End(e.Evaluate() && c.rng.IntN(3) > 0) {
				if !reflect.DeepEqual(plan, st.Plan()) || !sameScore(before, st.Score()) {
					t.Fatalf("seed %d: a rollback changed the state", seed)
				}
				continue
			}
			commits++
			predicted := Score{Severity: before.Severity, Cost: before.Cost + e.Change.Cost, Moves: before.Moves + e.Change.Moves}
			predicted.Severity.add(&e.Change.Severity, 1)
			plan = st.Plan()
			fresh := New(st.Limits, &c.options, plan.Returned)
			fresh.Load(&plan)
			kept := st.Score()
			st.RankMachines()
			if !sameScore(predicted, kept) || !sameScore(st.Score(), fresh.Score()) || kept.Cost < st.Score().Cost-1e-6 {
				t.Fatalf("seed %d: predicted %+v, kept %+v, recounted %+v", seed, predicted, st.Score(), fresh.Score())
			}
			naive := constraints.Severity(st.Limits, plan.Placement(st.Problem), st.Problem.Kept(plan.Returned))
			if !agrees(st, naive) {
				t.Fatalf("seed %d: severity %v, but a plain count gives %v", seed, st.totals.Severity.Rules, naive)
			}
			if !slices.Equal(st.traffic, fresh.traffic) {
				t.Fatalf("seed %d: traffic %v, recounted %v", seed, st.traffic, fresh.traffic)
			}
			if want := st.Measure.ImbalanceAfter(&plan); math.Abs(st.Imbalance()-want) > 1e-6 {
				t.Fatalf("seed %d: imbalance %v, want %v", seed, st.Imbalance(), want)
			}
		}
	}
	if commits < 3000 {
		t.Fatalf("only %d edits were committed", commits)
	}
}

func TestCountChangesForeseeAMove(t *testing.T) {
	changes := 0
	for seed := range uint64(300) {
		c := newMutator(seed, testcluster.CountRanges|testcluster.Labels|testcluster.Pools)
		st, e, p := c.st, c.edit, c.st.Problem
		for range 60 {
			s, to := model.ShardID(c.rng.IntN(len(p.Shards))), model.MachineID(c.rng.IntN(st.Machines()))
			from, index := st.End(s), p.Shards[s].Index
			if from == to || !st.Kept(from) || !st.Kept(to) {
				continue
			}
			naive := func() float64 {
				return constraints.Severity(st.Limits, st.layers[st.Waves()].at, p.Kept(p.Borrowed()))[model.RankCount]
			}
			before := naive()
			foreseen := st.CountChange(from, -1) + st.IndexCountChange(from, index, -1) + st.CountChange(to, 1) + st.IndexCountChange(to, index, 1)
			e.Direct(s, 1, to)
			if float64(foreseen) != naive()-before {
				t.Fatalf("seed %d: foresaw a change of %d, but it is %v", seed, foreseen, naive()-before)
			}
			e.End(e.Evaluate())
			if foreseen != 0 {
				changes++
			}
		}
	}
	if changes < 500 {
		t.Fatalf("only %d moves changed the counts' excess", changes)
	}
}

// The fast checks must refuse exactly what the plain replay refuses: no unsafe plan, and no safe one.
func TestEvaluateAgreesWithVerify(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(300) {
		// Count ranges are a matter of severity to the search, not of safety.
		c := newMutator(seed, testcluster.All&^(testcluster.LoadedBorrowed|testcluster.CountRanges))
		st, e := c.st, c.edit
		st.trafficSeconds = 0 // Verify leaves the window to the schedule
		for range 60 {
			c.mutate()
			plan := st.Plan()
			if slices.ContainsFunc(slices.Concat(plan.Waves...), func(m model.Move) bool { return m.To == model.Unassigned }) {
				e.Rollback()
				continue
			}
			replay, err := constraints.Verify(st.Problem, st.Limits.Rules, &plan)
			safe := e.Evaluate() && e.Change.Severity.Stranded == 0
			if safe != (err == nil) {
				t.Fatalf("seed %d: Evaluate says %v and Verify says %v of\n%s", seed, safe, err, testcluster.FormatPlan(st.Problem, &plan))
			}
			verdicts[safe]++
			if e.End(safe) && !agrees(st, replay.SeverityAfter) {
				t.Fatalf("seed %d: severity %v, but Verify counts %v", seed, st.totals.Severity.Rules, replay.SeverityAfter)
			}
		}
	}
	if verdicts[true] < 1000 || verdicts[false] < 1000 {
		t.Fatalf("too few of one verdict: %v", verdicts)
	}
}

// BenchmarkEvaluateSwap measures an exact verdict: apply a swap, judge it, and roll it back.
func BenchmarkEvaluateSwap(b *testing.B) {
	options := model.DefaultOptions()
	p := testcluster.Random(1, testcluster.Size{Leaves: 1000, Shards: 14000, Resources: 2}, testcluster.Paper)
	st := New(constraints.NewLimits(p, options.Rules), &options, nil)
	e, rng := NewEdit(st), rand.New(rand.NewPCG(1, 1))
	b.ReportAllocs()
	for b.Loop() {
		one, other := model.ShardID(rng.IntN(len(p.Shards))), model.ShardID(rng.IntN(len(p.Shards)))
		e.Route(one, 1, p.Shards[other].Home)
		e.Route(other, 1, p.Shards[one].Home)
		e.Evaluate()
		e.Rollback()
	}
}
