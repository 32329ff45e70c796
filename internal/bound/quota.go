package bound

import (
	"cmp"
	"math"
	"slices"
)

// quota asks for count of the payers to be returned. Payers index a pool's machines.
type quota struct {
	payers []int32
	count  int
}

// choice holds the cost of each machine of a pool if it is kept and if it is returned.
type choice struct {
	kept, vacant []float64 // +Inf where that cannot be
	returned     []bool
}

func newChoice(machines int) choice {
	return choice{make([]float64, machines), make([]float64, machines), make([]bool, machines)}
}

// settle returns the machines that pay the quotas most cheaply, and adds up the cost of all.
func (c *choice) settle(quotas []quota) float64 {
	clear(c.returned)
	for _, owed := range quotas {
		if len(owed.payers) < owed.count {
			return math.Inf(1)
		}
		// Sorting in place leaves the list nearly sorted for the next call.
		slices.SortFunc(owed.payers, func(a, b int32) int {
			return cmp.Or(cmp.Compare(c.vacant[a]-c.kept[a], c.vacant[b]-c.kept[b]), cmp.Compare(a, b))
		})
		for _, i := range owed.payers[:owed.count] {
			c.returned[i] = true
		}
	}
	sum := 0.0
	for i, returned := range c.returned {
		if returned {
			sum += c.vacant[i]
		} else {
			sum += c.kept[i]
		}
	}
	return sum
}
