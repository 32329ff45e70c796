package constraints

import (
	"math"

	"github.com/sra/sra/model"
)

// leastMargin is the default fill limit, in percent, of a pool that is at most 80% full. It is the
// high watermark of OpenSearch and Elasticsearch, which block writes five points later.
const leastMargin = 90

// Margin returns the default fill limit of a transient resource on machine m, in percent of the whole. In a
// fuller pool it lies halfway from the target to the usable capacity, so that there is still room to move.
func (l *Limits) Margin(m model.MachineID, r int) float64 {
	target := l.Measure.Target(l.Problem.Machines[m].Pool)[r]
	return max(leastMargin, l.Measure.Whole(m, r, (target+100)/2))
}

// UnderMargin reports whether resource r on machine m falls under the default fill limit, because it
// is transient and the user has given no other.
func (l *Limits) UnderMargin(m model.MachineID, r int) bool {
	p := l.Problem
	_, given := l.Rules.FillLimit[p.Resources[r].Name]
	return l.Rules.Margin && !given && p.Resources[r].Transient && p.FillLimit.Row(int(m))[r] == model.NoLimit
}

func (l *Limits) fillLimit(m model.MachineID, r int) int64 {
	p := l.Problem
	own, perUnit := p.FillLimit.Row(int(m))[r], l.Measure.PerUnit(m)[r]
	percent, given := l.Rules.FillLimit[p.Resources[r].Name]
	if l.UnderMargin(m, r) {
		percent, given = l.Margin(m, r), true
	}
	if own != model.NoLimit || !given || percent >= 100 || perUnit == 0 {
		return own
	}
	return wholeAmount(l.Measure.Limit(&l.Rules, m, r, percent))
}

// SafeLevel returns the utilization, in percent, above which machine m is too full of resource r for
// comfort: its fill limit or, where none was given, the margin, even for a resource that is not transient.
func (l *Limits) SafeLevel(m model.MachineID, r int) float64 {
	if slice := l.Problem.Resources[r].Slice; slice != nil {
		r = slice.Of
	}
	if limit := l.FillLimit.Row(int(m))[r]; limit != model.NoLimit {
		return l.Measure.Utilization(m, r, limit)
	}
	if _, off := l.Rules.FillLimit[l.Problem.Resources[r].Name]; off || l.Measure.PerUnit(m)[r] == 0 {
		return math.MaxFloat32
	}
	return float64(l.Measure.Amount(m, r, l.Margin(m, r)) * l.Measure.PerUnit(m)[r])
}
