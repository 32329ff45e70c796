package failure

import (
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// Cost returns all that the losses add to the cost.
func (t *Table) Cost() float64 { return t.CostOfPeaks() + t.cost.OfExposed(t.exposed) }

// Exposed returns the number of groups of which one loss would take all of several copies.
func (t *Table) Exposed() int { return t.exposed }

// CostOfPeaks returns the cost of the load that survivors take over.
func (t *Table) CostOfPeaks() (sum float64) {
	t.refresh()
	for k := range t.tallies {
		for pool := range t.pools {
			sum += t.costOf(&t.tallies[k], pool)
		}
	}
	return sum
}

// Highest returns, for each resource, the most points above its target that any loss takes a survivor to.
func (t *Table) Highest() []float64 {
	highest := make([]float64, len(t.p.Resources))
	for k := range t.tallies {
		y := &t.tallies[k]
		for m, shares := range y.taken {
			for _, taken := range shares {
				highest[y.resource] = max(highest[y.resource], t.deviation(y, model.MachineID(m))+taken.points())
			}
		}
	}
	return highest
}

func (t *Table) costOf(y *tally, pool int) float64 {
	return t.cost.OfLosses(model.PoolID(pool), y.resource, len(t.pools[pool]), y.terms[pool].total())
}

// refresh sums the terms of the machines that have changed.
func (t *Table) refresh() {
	for _, m := range t.stale {
		for k := range t.tallies {
			y, sum := &t.tallies[k], 0.0
			own := t.deviation(y, m)
			for _, taken := range y.taken[m] {
				sum += t.cost.LossTerm(y.resource, own+taken.points())
			}
			y.terms[t.p.Machines[m].Pool].set(t.slots[m], sum)
			t.Work += workPerShare + workPerTerm*int64(len(y.taken[m]))
		}
		t.isStale[m] = false
	}
	t.stale = t.stale[:0]
}

func (t *Table) deviation(y *tally, m model.MachineID) float64 {
	return min(mostPoints, t.measure.Deviation(m, y.resource, t.loads.Row(int(m))[y.resource]))
}

func (s share) points() float64 { return float64(float64(s.steps) / stepsPerPoint) }

// Pair is a loss, and a survivor that takes load in a resource from it.
type Pair struct {
	Loss     int32
	Survivor model.MachineID
	Resource int
}

// Draw returns a random pair, with a chance in proportion to its part in the cost, or false if none has any.
func (t *Table) Draw(rng *rand.Rand) (pair Pair, found bool) {
	t.refresh()
	var (
		chosen *tally
		from   int
		sum    float64
	)
	for k := range t.tallies {
		for pool := range t.pools {
			cost := t.costOf(&t.tallies[k], pool)
			sum += cost
			if rng.Float64()*sum < cost {
				chosen, from = &t.tallies[k], pool
			}
		}
	}
	if chosen == nil {
		return Pair{}, false
	}
	slot, left := chosen.terms[from].find(rng.Float64() * chosen.terms[from].total())
	pair = Pair{Survivor: t.pools[from][slot], Resource: chosen.resource}
	own := t.deviation(chosen, pair.Survivor)
	for _, taken := range chosen.taken[pair.Survivor] {
		t.Work += workPerTerm
		pair.Loss, left = taken.loss, left-t.cost.LossTerm(pair.Resource, own+taken.points())
		if left < 0 {
			break
		}
	}
	return pair, true
}
