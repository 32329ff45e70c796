package trade

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// axis is a resource as the kernel sees it.
type axis struct {
	resource  int
	unit      float64 // the kernel's units per unit of amount: points of the mean machine
	transient bool
	spread    float64
}

// transientBonus favours a transient resource as the key, since its room also narrows the scan.
const transientBonus = 1.25

// newAxes orders the resources by how far their demands set shards apart. The first is the key that
// bundles are sorted by, and the kernel can drop most trades after the first few.
func newAxes(st *state.State) []axis {
	p := st.Problem
	axes := make([]axis, len(p.Resources))
	for r, resource := range p.Resources {
		a := axis{resource: r, unit: cmp.Or(st.Measure.MeanPerUnit()[r], 1), transient: st.Limits.Overlaps(r)}
		for s := 1; s < len(p.Shards); s++ {
			other := model.ShardID(s * 7919 % len(p.Shards)) // a prime stride passes over replicas
			a.spread += math.Abs(float64(p.Demand.Row(s)[r] - p.Demand.Row(int(other))[r]))
		}
		a.spread *= a.unit * resource.Weight
		if a.transient {
			a.spread *= transientBonus
		}
		axes[r] = a
	}
	slices.SortStableFunc(axes, func(a, b axis) int { return cmp.Compare(b.spread, a.spread) })
	return axes
}
