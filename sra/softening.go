package sra

import (
	"slices"

	"github.com/sra/sra/internal/search/state"
)

const (
	// hardFrom is the progress of an anneal from which the cost is the true one.
	hardFrom = 0.9
	// softPenalty is the share of its weight that a resource with a model.Resource.Penalty starts with.
	softPenalty = 0.0003
	// softHottest is the further share of the machines that start among the hottest.
	softHottest = 0.5
)

// softening rounds off the two edges of the cost that trades cannot get past one by one.
//
// A penalty at full weight lets no heavy shard be traded for several light ones. And where ten machines
// share the peak, the true cost sees no gain in cooling the first nine.
type softening struct {
	st      *state.State
	weights []float64 // the true ones
}

func newSoftening(st *state.State) softening { return softening{st, slices.Clone(st.Cost.Weights)} }

// set gives the cost the form for that progress. Before hardFrom, no score compares with the incumbent's.
func (s softening) set(progress float64) {
	cost, hardness := s.st.Cost, min(1, progress/hardFrom)
	cost.MoreHottest = softHottest * (1 - hardness)
	for r, resource := range s.st.Problem.Resources {
		if resource.Penalty > 0 {
			cost.Weights[r] = s.weights[r] * between(1, softPenalty, 1-hardness)
		}
	}
	s.st.RankMachines()
}
