package sra

import (
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/model"
)

const (
	// halfStress is the cost, in median costs, at which a machine has half the most stress.
	halfStress = 6
	// stressMemory is the weight of the earlier rounds in a machine's running cost.
	stressMemory = 0.8
	// stressFade is the last share of an anneal, over which the true costs return.
	stressFade = 0.15
	// medianSample is about how many machines the median cost is taken from.
	medianSample = 200
)

// stress overweights the machines that stay far from the target. Those have few trades open to them,
// and plain costs see no gain in passing their deviation to a machine that can easily shed it.
type stress struct {
	st      *search.State
	running []float64 // per machine: its recent cost
	shares  []float64 // per machine: for search.Tariff.Stress
	sample  []float64
}

func newStress(st *search.State) *stress {
	machines := len(st.Problem.Machines)
	return &stress{st: st, running: make([]float64, machines), shares: make([]float64, machines)}
}

// update sets the shares, given the most and how much of the anneal is left. It returns the median
// machine's cost.
func (s *stress) update(most, left float64) (median float64) {
	s.sample = s.sample[:0]
	for m := range s.running {
		cost := s.st.Cost(model.MachineID(m))
		s.running[m] = float64(stressMemory*s.running[m]) + float64((1-stressMemory)*cost)
		if cost > 0 && m%(1+len(s.running)/medianSample) == 0 {
			s.sample = append(s.sample, cost)
		}
	}
	median = search.Noise
	if slices.Sort(s.sample); len(s.sample) > 0 {
		median = s.sample[len(s.sample)/2]
	}
	most *= min(1, left/stressFade)
	for m, cost := range s.running {
		s.shares[m] = most * cost / (cost + float64(halfStress*median))
	}
	return median
}
