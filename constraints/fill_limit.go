package constraints

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

// LeastMargin is the default fill limit, in percent, of a pool that is at most 80% full. It is the
// high watermark of OpenSearch and Elasticsearch, which block writes five points later.
const LeastMargin = 90

// Margin returns the default fill limit of a transient resource on machine m, in percent of the whole. In a
// fuller pool it lies halfway from the target to the usable capacity, so that there is still room to move.
func (l *Limits) Margin(m model.MachineID, r int) float64 {
	target := l.Measure.Target(l.Problem.Machines[m].Pool)[r]
	return max(LeastMargin, l.Measure.Whole(m, r, (target+100)/2))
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

// AboveFillLimit lists the machines whose loads are above a fill limit or the margin, the fullest first.
// One entry stands for those beyond the first so many.
func (l *Limits) AboveFillLimit(loads model.Matrix, listed int) []Violation {
	type excess struct {
		machine  model.MachineID
		resource int
		percent  float64
	}
	p := l.Problem
	var excesses []excess
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range loads.Row(int(m)) {
			if load > p.Resources[r].Allowance(l.FillLimit.Row(int(m))[r]) {
				excesses = append(excesses, excess{m, r, l.Measure.Percent(m, r, load)})
			}
		}
	}
	slices.SortStableFunc(excesses, func(a, b excess) int { return cmp.Compare(b.percent, a.percent) })
	list := []Violation{}
	for _, e := range excesses[:min(len(excesses), listed)] {
		m, r := e.machine, e.resource
		load, limit := loads.Row(int(m))[r], l.FillLimit.Row(int(m))[r]
		v := l.measuring(Violation{Rule: RuleFillLimit, Machine: p.Machines[m].ID}, r, load, limit)
		list = append(list, v.saying("%s ends at %.1f%% of its %s, %s above its %s of %.3g%%", p.MachineName(m), e.percent, p.ResourceName(r),
			p.Resources[r].Format(load-limit), l.LimitName(RuleFillLimit, m, r), l.Measure.Percent(m, r, limit)))
	}
	if more := len(excesses) - listed; more > 0 {
		list = append(list, Violation{Rule: RuleFillLimit, More: more}.saying("%d more end above their limit", more))
	}
	return list
}
