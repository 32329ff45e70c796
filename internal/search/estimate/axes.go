package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Axis is a resource as an inner loop sees it.
type Axis struct {
	Resource  int
	Unit      float64 // the loop's units per unit of amount: points of the mean machine
	Transient bool
	spread    float64
}

// transientBonus favours a transient resource as the key, since its room also narrows the scan.
const transientBonus = 1.25

// NewAxes orders the resources by how far their demands set shards apart. The first is the key that
// shards are sorted by, and a loop can drop most trades after the first few.
func NewAxes(st *state.State) []Axis {
	p := st.Problem
	axes := make([]Axis, len(p.Resources))
	for r, resource := range p.Resources {
		a := Axis{Resource: r, Unit: cmp.Or(st.Measure.MeanPerUnit()[r], 1), Transient: st.Limits.Overlaps(r)}
		for s := 1; s < len(p.Shards); s++ {
			other := model.ShardID(s * 7919 % len(p.Shards)) // a prime stride passes over replicas
			a.spread += math.Abs(float64(p.Demand.Row(s)[r] - p.Demand.Row(int(other))[r]))
		}
		a.spread *= a.Unit * resource.Weight
		if a.Transient {
			a.spread *= transientBonus
		}
		axes[r] = a
	}
	slices.SortStableFunc(axes, func(a, b Axis) int { return cmp.Compare(b.spread, a.spread) })
	return axes
}
