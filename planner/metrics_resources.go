package planner

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

func resourceMetrics(plan *model.Plan, replay *constraints.Replay) []result.ResourceMetrics {
	p, measure := replay.Limits.Problem, replay.Limits.Measure
	borrowed, moved := p.Borrowed(), plan.Moved(p)
	keptBefore := p.Kept(borrowed)
	demand := model.NewMatrix(1, len(p.Resources))
	for s := range p.Shards {
		demand.Add(0, p.Demand.Row(s))
	}
	list := make([]result.ResourceMetrics, len(p.Resources))
	for r, resource := range p.Resources {
		entry := &list[r]
		entry.Name, entry.Demand, entry.Moved = resource.Name, resource.Value(demand.Values[r]), resource.Value(moved[r])
		entry.Unit, entry.Relative = resource.Unit, resource.BalanceOnly
		entry.MeanBefore, entry.PeakBefore = meanAndPeak(measure, r, replay.Before, keptBefore)
		entry.MeanAfter, entry.PeakAfter = meanAndPeak(measure, r, replay.After, replay.Kept)
		_, entry.PeakDuring = meanAndPeak(measure, r, replay.Peak, replay.Kept)
		if !resource.BalanceOnly {
			entry.CapacityBorrowed, entry.CapacityReturned = usable(p, r, borrowed), usable(p, r, plan.Returned)
		}
	}
	return list
}

// meanAndPeak returns the mean utilization of the kept machines that have resource r, and the
// highest of any machine.
func meanAndPeak(measure *model.Measure, r int, loads model.Matrix, kept []bool) (mean, peak float64) {
	counted := 0
	for m := range model.MachineID(len(kept)) {
		load := loads.Row(int(m))[r]
		if measure.PerUnit(m)[r] == 0 || !kept[m] && load == 0 {
			continue
		}
		peak = max(peak, measure.Percent(m, r, load))
		if kept[m] {
			mean += measure.Percent(m, r, load)
			counted++
		}
	}
	return mean / float64(max(1, counted)), peak
}

func usable(p *model.Problem, r int, machines []model.MachineID) float64 {
	var sum int64
	for _, m := range machines {
		sum += p.Usable(m, r)
	}
	return p.Resources[r].Value(sum)
}
