package sra

import (
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// halfWeight is the cost, in median costs, at which a machine has half the most weight.
	halfWeight = 6
	// usualPricedCost is in points: a machine that costs a few is not worth extra moves.
	usualPricedCost = 1
	// weightMemory is the weight of the earlier rounds in a machine's running cost.
	weightMemory = 0.8
	// weightFade is the last share of an anneal, over which the true costs return.
	weightFade = 0.15
	// medianSample is about how many machines the median cost is taken from.
	medianSample = 200
)

// adaptiveWeights overweight the machines that stay far from the target. Those have few trades open
// to them, and plain costs see no gain in passing their deviation to a machine that has many.
type adaptiveWeights struct {
	st      *state.State
	running []float64 // per machine: its recent cost
	shares  []float64 // per machine: for state.Penalty.Weights
	sample  []float64
	// usualCost is the least that the median counts as. Within a tolerance it is 0, and any cost would seem high.
	usualCost float64
	held      []bool // per machine: it has the most weight whatever its cost
}

func newAdaptiveWeights(st *state.State) *adaptiveWeights {
	machines := len(st.Problem.Machines)
	s := &adaptiveWeights{st: st, held: make([]bool, machines), running: make([]float64, machines), shares: make([]float64, machines)}
	if st.Cost.MeanPrice() > 0 {
		s.usualCost = usualPricedCost
	}
	return s
}

// update sets the shares, given the most and how much of the anneal is left. It returns the median
// machine's cost.
func (s *adaptiveWeights) update(most, left float64) (median float64) {
	s.sample = s.sample[:0]
	for m := range s.running {
		cost := s.st.MachineCost(model.MachineID(m))
		s.running[m] = float64(weightMemory*s.running[m]) + float64((1-weightMemory)*cost)
		if cost > 0 && m%(1+len(s.running)/medianSample) == 0 {
			s.sample = append(s.sample, cost)
		}
	}
	median = state.Noise
	slices.Sort(s.sample)
	if len(s.sample) > 0 {
		median = s.sample[len(s.sample)/2]
	}
	most *= min(1, left/weightFade)
	for m, cost := range s.running {
		s.shares[m] = most
		if !s.held[m] {
			s.shares[m] *= cost / (cost + float64(halfWeight*max(median, s.usualCost)))
		}
	}
	return median
}
