package operator

import (
	"math"
	"slices"
	"testing"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func pureSearch(t *testing.T, p *model.Problem) *search.Search {
	t.Helper()
	options := model.DefaultOptions()
	options.Pure = true
	s, err := search.New(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestBestDeparturesEqualTheBestOfAllSubsets(t *testing.T) {
	found := 0
	for seed := range uint64(200) {
		p := testcluster.Random(seed, testcluster.Size{Leaves: 4, Shards: 28, Resources: 1 + int(seed%3)}, testcluster.Weights|testcluster.Zeros)
		s := pureSearch(t, p)
		st := s.State
		for m := range model.MachineID(st.Machines()) {
			shards := st.Residents(m, nil)
			if len(shards) > 11 {
				continue // the search may stop short
			}
			without := func(gone func(i int) bool) (cost float64) {
				load := model.Matrix{Width: len(p.Resources), Values: slices.Clone(st.EndLoad(m))}
				for i, shard := range shards {
					if gone(i) {
						load.Subtract(0, p.Demand.Row(int(shard)))
						cost += shedPenalty * st.Measure.MeanSize()
					}
				}
				return cost + st.Cost.OfMachine(m, load.Values)
			}
			want := math.Inf(1)
			for subset := range 1 << len(shards) {
				want = min(want, without(func(i int) bool { return subset>>i&1 != 0 }))
			}
			if want > shedResidue*st.Measure.MeanSize() {
				want = without(func(int) bool { return false })
			}
			best := bestDepartures(st, m, s.Edit)
			if got := without(func(i int) bool { return slices.Contains(best, shards[i]) }); math.Abs(got-want) > 1e-9 {
				t.Fatalf("seed %d, machine %d: without %v it costs %v, want %v", seed, m, best, got, want)
			}
			found += min(1, len(best))
		}
	}
	if found < 50 {
		t.Fatalf("only %d machines had departures", found)
	}
}

// The target is 70. A has no room, and only 19 + 11 take it there.
// B is hot too, but has room to trade in.
func TestOnlyTheCrampedMachineSheds(t *testing.T) {
	s := pureSearch(t, testcluster.Parse("A{19,11,26,44} B{2,2,2,2,72} C{50} D{50}"))
	if shed := NewShed(s).Pass(); !slices.Equal(shed, []bool{true, false, false, false}) {
		t.Errorf("the machines that shed are %v", shed)
	}
	if load := s.State.EndLoad(0)[0]; load != 70 || s.State.Moves() != 2 {
		t.Errorf("A ends at %d after %d moves", load, s.State.Moves())
	}
}
