package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func defaultCost(p *model.Problem) *model.Cost {
	options := model.DefaultOptions()
	return model.NewCost(model.NewMeasure(p), &options)
}

// The split at a threshold must add up to the plain mean of the hottest machines.
func TestPeakEqualsTheMeanOfTheHottest(t *testing.T) {
	cost, rng := defaultCost(testcluster.Parse("A{1}")), rand.New(rand.NewPCG(1, 1))
	for machines := 1; machines < 700; machines++ {
		deviations := make([]float64, machines)
		for m := range deviations {
			deviations[m] = rng.NormFloat64() * float64(1+machines%5)
		}
		slices.Sort(deviations)
		hottest, want := deviations[machines-(machines+199)/200:], 0.0
		for _, deviation := range hottest {
			want += max(0, deviation-2) / float64(len(hottest)) * float64(machines) / 2
		}
		if got := cost.OfPeak(0, 0, deviations); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%d machines: got %v, want %v", machines, got, want)
		}
	}
}

func TestPriceFollowsWhatIsCopied(t *testing.T) {
	p := testcluster.Parse("A[zone=a]{30/1, 10/40, 10/1} B[zone=a]{} C[zone=b]{}")
	cost := defaultCost(p)
	large, busy, small := cost.Price(0), cost.Price(1), cost.Price(2)
	if large <= small || busy != small || math.Abs((large+busy+small)/3-cost.MeanPrice()) > 1e-9 {
		t.Errorf("the prices are %v, %v and %v, and their mean should be %v", large, busy, small, cost.MeanPrice())
	}
	if within, across := cost.OfMove(model.Move{To: 1}), cost.OfMove(model.Move{To: 2}); within != large || across <= within {
		t.Errorf("a move costs %v within a zone and %v across", within, across)
	}
}
