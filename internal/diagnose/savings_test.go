package diagnose

import (
	"slices"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// The parts of a move add up to it, also where its demands do not divide by their number.
func TestSavingsEndAtThePlan(t *testing.T) {
	p, options := testcluster.Parse("A{13/7,11/5,9/3,40/20} B{} C{5/5}"), model.DefaultOptions()
	ends := testcluster.Plan(p, "A1>B A2>B A3>C").Placement(p)
	loads, _ := NewSavings(p, &options, ends).Spend(13 + 11 + 9)
	if want := p.Loads(ends); !slices.Equal(loads.Values, want.Values) {
		t.Errorf("the loads are %v, want %v", loads.Values, want.Values)
	}
}

// B is at its margin of disk. Its CPU would gain most from A1, which it has no room for until B1 has left.
func TestSavingsFillNoMachinePastItsLimit(t *testing.T) {
	p, options := testcluster.Parse("A{8/48,10/48} B{40/0,50/0} C{80/48}"), model.DefaultOptions()
	savings := NewSavings(p, &options, testcluster.Plan(p, "B1>A; A1>B").Placement(p))
	for budget := int64(1); budget <= 48; budget++ {
		if loads, _ := savings.Spend(budget); loads.Row(1)[0] > 90 {
			t.Fatalf("a budget of %d takes B to %d", budget, loads.Row(1)[0])
		}
	}
}
