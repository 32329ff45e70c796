package sra

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

const (
	// choiceSweeps is how often each machine to return is offered a replacement, at most;
	// choiceOffers bounds the offers in all.
	choiceSweeps, choiceOffers = 2000, 2_000_000
	// The temperature of the choice falls between these shares of the penalty. A hotter one
	// would forget the present choice, and exchange machines for nothing.
	choiceHot, choiceCold = 1, 0.01
	// leastReturn is the share of the price of emptying a machine that its own deviation must repay. Else a
	// machine that is doing well would go just to offset others, which may yet mend, and leave a lasting gap.
	leastReturn  = 0.25
	workPerOffer = 30 // and resource
)

// candidate is a machine that may be returned, as the forecast sees it.
type candidate struct {
	machine      model.MachineID
	forecastCost float64
	holds        []float64 // per resource
}

// classChoice is the choice in one quota class.
type classChoice struct {
	class        *constraints.QuotaClass
	fixed        []model.MachineID // closed, and not on offer
	closed, open []candidate       // open starts with the highest forecast costs
	surplus      []float64         // per resource: what the machines kept in its pool leave over
	price        []float64         // of that
	repaid       []int64           // usable capacity of those closed
}

// choose returns the machines whose return has the lowest forecast, found by annealing swaps. Of
// the machines now closed, only those that are free may be kept instead.
func (f *forecast) choose(free func(model.MachineID) bool) []model.MachineID {
	s := f.s
	classChoices, owed := f.classChoices(free), len(s.st.Problem.Borrowed())
	sweeps := min(choiceSweeps, 100+choiceOffers/owed)
	for sweep := range sweeps {
		progress := float64(sweep) / float64(sweeps)
		temperature := f.penalty * between(choiceHot, choiceCold, progress)
		// What is left over is priced in slowly, or two machines whose surpluses cancel could not
		// be chosen one after the other.
		f.surplusWeight = min(1, 2*progress)
		for b := range classChoices {
			for i := 0; i < len(classChoices[b].closed) && len(classChoices[b].open) > 0; i++ {
				u := s.search.Rand.Float64()
				f.offer(&classChoices[b], i, int(u*u*u*float64(len(classChoices[b].open))), temperature*s.search.Rand.ExpFloat64())
			}
		}
	}
	s.search.Pace.Spend(int64(sweeps*owed*len(s.st.Problem.Resources)) * workPerOffer)
	var returned []model.MachineID
	for _, b := range classChoices {
		returned = append(returned, b.fixed...)
		for _, c := range b.closed {
			returned = append(returned, c.machine)
		}
	}
	return returned
}

func (f *forecast) classChoices(free func(model.MachineID) bool) []classChoice {
	s, p := f.s, f.s.st.Problem
	width := len(p.Resources)
	surplus, holds := make([]float64, len(f.price)), make([]float64, len(f.stuck))
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range s.st.EndLoad(m) {
			holds[int(m)*width+r] = f.holds(m, r)
			if s.st.Kept(m) {
				surplus[int(p.Machines[m].Pool)*width+r] += float64(load) - holds[int(m)*width+r]
			}
		}
	}
	classChoices := make([]classChoice, len(s.st.Limits.Quotas))
	for i := range classChoices {
		class := &s.st.Limits.Quotas[i]
		pool := int(class.Pool) * width
		b := classChoice{class: class, surplus: surplus[pool:][:width], price: f.price[pool:][:width], repaid: make([]int64, width)}
		for _, m := range class.Payers {
			c := candidate{m, f.forecastCost(m), holds[int(m)*width:][:width]}
			if s.st.Closed(m) {
				if free(m) && (s.st.Limits.Receives(m) || !p.Machines[m].Borrowed) {
					b.closed = append(b.closed, c)
				} else {
					b.fixed = append(b.fixed, m)
				}
				for r := range b.repaid {
					b.repaid[r] += p.Usable(m, r)
				}
			} else if !s.holdsPinned(m) && c.forecastCost >= (leastReturn-1)*f.movePrice[m] {
				b.open = append(b.open, c)
			}
		}
		slices.SortStableFunc(b.open, func(a, b candidate) int { return cmp.Compare(b.forecastCost, a.forecastCost) })
		classChoices[i] = b
	}
	return classChoices
}

func (s *solver) holdsPinned(m model.MachineID) bool {
	for _, v := range s.st.Occupants(m) {
		if s.st.Problem.Shards[v.Shard].Pinned {
			return true
		}
	}
	return false
}

// offer keeps the closed candidate i and returns the open one j instead, if the quota allows that and
// the forecast changes by less than threshold.
func (f *forecast) offer(b *classChoice, i, j int, threshold float64) {
	s, staying, leaving := f.s, b.closed[i], b.open[j]
	change := staying.forecastCost - leaving.forecastCost
	for r, surplus := range b.surplus {
		change += float64(f.surplusWeight * b.price[r] * (math.Abs(surplus+leaving.holds[r]-staying.holds[r]) - math.Abs(surplus)))
	}
	if change >= threshold {
		return
	}
	gain := func(r int) int64 {
		return s.st.Problem.Usable(leaving.machine, r) - s.st.Problem.Usable(staying.machine, r)
	}
	for r, repaid := range b.repaid {
		if !s.st.Limits.Covers(b.class, r, repaid+gain(r)) {
			return
		}
	}
	for r := range b.surplus {
		b.surplus[r] += leaving.holds[r] - staying.holds[r]
		b.repaid[r] += gain(r)
	}
	b.closed[i], b.open[j] = leaving, staying
}
