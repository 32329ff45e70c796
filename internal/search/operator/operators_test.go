package operator

import (
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// begin returns a search under the default options, without the margin of a disk, that has made these moves.
func begin(t *testing.T, cluster, moves string) *search.Search {
	t.Helper()
	p, options := testcluster.Parse(cluster), model.DefaultOptions()
	options.FillLimit = map[string]float64{"disk": 100}
	s, err := search.New(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	if moves != "" {
		plan := testcluster.Plan(p, moves)
		plan.Returned = p.Borrowed()
		s.State.Load(plan)
	}
	return s
}

// expectPlan requires a safe plan that is one of those wanted.
func expectPlan(t *testing.T, s *search.Search, wanted ...string) {
	t.Helper()
	p, plan := s.State.Problem, s.State.Plan()
	if _, err := constraints.Verify(p, s.State.Limits.Rules, &plan); err != nil {
		t.Error(err)
	}
	if got := testcluster.FormatPlan(p, &plan); !slices.Contains(wanted, got) {
		t.Errorf("the plan is %q, want one of %q", got, wanted)
	}
}

func never() bool { return false }

// B is the emptiest but holds the replica, and E has no room. C balances better than D, which leaves less room.
func TestInsertTakesTheBestMachineThatAccepts(t *testing.T) {
	for bestFit, want := range map[bool]string{false: "U1>C", true: "U1>D"} {
		s := begin(t, "B{5 group=g} C{30} D{75} E{90} -{20 group=g}", "")
		insert := NewInsert(s)
		insert.BestFit = bestFit
		insert.Place(testcluster.Shard(s.State.Problem, "U1"))
		expectPlan(t, s, want)
	}
}

// A is 10 over. The 12 ends that, the 40 would copy more, and the 3 would not do.
func TestUnloadCopiesTheLeastThatEndsTheExcess(t *testing.T) {
	s := begin(t, "A{55 pinned,40,12,3} B{}", "")
	NewUnload(s, NewInsert(s), never).Pass(s.State.Limits.Capacity)
	expectPlan(t, s, "A3>B")
}

// A and B have 50 and 40 free. With the 30 on A the 50 fits nowhere, so the two must change places.
func TestRepackMovesAnArrivalToMakeRoom(t *testing.T) {
	s := begin(t, "A{50} B{60} -{30,50}", "U1>A")
	NewRepack(s, never).Place([]model.ShardID{testcluster.Shard(s.State.Problem, "U2")})
	expectPlan(t, s, "U1>B U2>A")
}

// A has one too many and B one too few. A move to C would serve only A.
func TestShiftPrefersTheMoveThatServesBothMachines(t *testing.T) {
	s := begin(t, "A[max=1]{10 pinned,10} B[min=2]{10 pinned} C{}", "")
	NewShift(s, never).Pass()
	expectPlan(t, s, "A2>B")
}

// Only C may gain a shard, but it has a replica of the one that A can spare. So B takes that, and passes its own on.
func TestAugmentFindsAPathOfTwoMoves(t *testing.T) {
	s := begin(t, "A[max=1]{10 pinned,10 group=g} B[max=1]{10} C[max=2]{10 group=g pinned}", "")
	NewAugment(s, never).Pass()
	expectPlan(t, s, "A2>B B1>C")
}

// The 50 fits only on A, and only once the 30 has gone to B in an earlier wave.
func TestChainEjectsTheShardThatIsInTheWay(t *testing.T) {
	s := begin(t, "A{40 pinned,30} B{60 pinned} D[drain]{50}", "")
	s.State.OpenWave(2)
	chain, p := NewChain(s), s.State.Problem
	for try := 0; try < 200 && s.State.Broken(); try++ {
		chain.Start(testcluster.Shard(p, "D1"), testcluster.Machine(p, "A"))
		if chain.Close() {
			chain.End(s.Edit.Repairs() > 0)
		}
	}
	expectPlan(t, s, "A2>B; D1>A")
}

// Returning A takes both of its shards to the machine that is kept in its place.
func TestExchangeEmptiesAMachineOntoItsReplacement(t *testing.T) {
	s := begin(t, "A{45,45} B{10} X[borrowed]{}", "")
	returned := []model.MachineID{testcluster.Machine(s.State.Problem, "A")}
	NewExchange(s).Return(returned)
	expectPlan(t, s, "A1>X A2>X")
	if got := s.State.Plan().Returned; !slices.Equal(got, returned) {
		t.Errorf("it returns %v", got)
	}
}

// The 60 fits neither on X nor on B, so A cannot be emptied, and the 20 must not stay moved.
func TestExchangeThatFailsChangesNothing(t *testing.T) {
	s := begin(t, "A{60,20} B{70} X[borrowed cap=50]{}", "")
	NewExchange(s).Return([]model.MachineID{testcluster.Machine(s.State.Problem, "A")})
	expectPlan(t, s, "")
}

// The stop on B serves nothing, as C has room from the start. The move itself levels the cluster, and stays.
func TestPruneDropsANeedlessStop(t *testing.T) {
	s := begin(t, "A{30,30} B{30} C{}", "A1>B; A1>C")
	NewPrune(s).Pass()
	expectPlan(t, s, "A1>C")
}

// C1 can go at once. D1 needs the room that A2 frees, so it goes one wave after that.
func TestCompactAdvancesEachMoveAsFarAsIsSafe(t *testing.T) {
	s := begin(t, "A{40,30} B{60} C{5} D{50}", "A2>B; C1>B; D1>A")
	for advanced := true; advanced; {
		advanced = NewCompact(s).Pass()
	}
	expectPlan(t, s, "A2>B C1>B; D1>A")
}

// Both primaries are on A and both replicas on B. Each shard's place on the other machine is taken by its own
// copy, so a primary changes places with the shard on C, which leaves the loads as they are.
func TestSpreadPrimariesSwapsAPrimaryAway(t *testing.T) {
	p, options := testcluster.Parse("A{20 group=f primary,20 group=g primary} B{20 group=f,20 group=g} C{20,20 pinned}"), model.DefaultOptions()
	options.BalancePrimaries, options.NoPromotions = true, true
	s, err := search.New(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	NewSpreadPrimaries(s).Pass()
	expectPlan(t, s, "A1>C C1>A", "A2>C C1>A")
}

// A and B share all their groups, as do C and D, so a loss doubles the CPU of one survivor. Swaps between the pairs
// keep the balance, and let a loss fall on two or three.
func TestSpreadFailoverPartsMirroredMachines(t *testing.T) {
	const pair1, pair2 = "{5/20 group=e,5/20 group=f}", "{5/20 group=g,5/20 group=h}"
	p, options := testcluster.Parse("A"+pair1+" B"+pair1+" C"+pair2+" D"+pair2), model.DefaultOptions()
	p.Resources[1].Failover, options.Survive = true, model.LoseMachine
	s, err := search.New(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	s.CountLosses()
	before, spread := s.State.Losses().Cost(), NewSpreadFailover(s)
	for range 200 {
		if shard, found := spread.Choose(); found {
			spread.Move(shard, &state.Penalty{}, -state.Noise)
		}
	}
	if after := s.State.Losses().Cost(); after > 0.6*before || s.State.Imbalance() > 0 {
		t.Errorf("the losses cost %v, down from %v, at an imbalance of %v", after, before, s.State.Imbalance())
	}
}
