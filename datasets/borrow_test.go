package datasets

import (
	"math"
	"slices"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func borrowedIDs(p *model.Problem) (ids []string) {
	for _, m := range p.Borrowed() {
		ids = append(ids, p.Machines[m].ID)
	}
	return ids
}

func TestBorrowChangesOnlyTheEmptyBorrowedMachines(t *testing.T) {
	for seed := range uint64(50) {
		p, _ := testcluster.Case(seed, testcluster.Small, 1, testcluster.All)
		fingerprint, imbalance := Fingerprint(p), model.NewMeasure(p).ImbalanceBefore()
		var fewer []string
		for count := range 16 {
			q := Borrow(p, count)
			ids := borrowedIDs(q)
			if want := max(count, len(InUse(p))); len(ids) != want || slices.ContainsFunc(fewer, func(id string) bool { return !slices.Contains(ids, id) }) {
				t.Fatalf("seed %d: borrowed %q; want %d, with %q", seed, ids, want, fewer)
			}
			fewer = ids
			for s := range p.Shards {
				if was, is := p.MachineName(p.Shards[s].Home), q.MachineName(q.Shards[s].Home); was != is {
					t.Fatalf("seed %d: shard %d went from %s to %s", seed, s, was, is)
				}
			}
			if got := model.NewMeasure(q).ImbalanceBefore(); math.Abs(got-imbalance) > 1e-9*max(1, imbalance) {
				t.Fatalf("seed %d: the imbalance went from %v to %v", seed, imbalance, got)
			}
		}
		if Fingerprint(p) != fingerprint {
			t.Fatalf("seed %d: the original changed", seed)
		}
	}
}

func TestAssumedMachinesAreLikeTheCluster(t *testing.T) {
	p := Borrow(testcluster.Parse(`A[zone=a cap=200 reserved=5 labels=ssd cordon unreturnable]{} B[zone=a cap=200 reserved=5 labels=ssd]{}
		C[zone=b]{} borrowed-00001[zone=b]{} E[zone=c drain]{}`), 2)
	if got, want := borrowedIDs(p), []string{"borrowed-00002", "borrowed-00003"}; !slices.Equal(got, want) {
		t.Fatalf("borrowed %q, want %q", got, want)
	}
	first, second := p.Borrowed()[0], p.Borrowed()[1]
	machine := p.Machines[first]
	if p.Zones[machine.Zone] != "a" || p.Usable(first, 0) != 195 || len(machine.Labels) != 1 || machine.State != model.Active || machine.Unreturnable {
		t.Errorf("the first is %+v", machine)
	}
	if p.Zones[p.Machines[second].Zone] != "b" || p.Usable(second, 0) != 100 {
		t.Errorf("the second is %+v", p.Machines[second])
	}
}
