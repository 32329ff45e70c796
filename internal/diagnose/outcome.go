package diagnose

import (
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Diagnosis explains what a plan leaves undone.
type Diagnosis struct {
	// MainCause accounts for most of the imbalance of the worst machines.
	MainCause Cause
	// Shortfalls put numbers on the violations that remain. They add to the list of violations,
	// and do not repeat it.
	Shortfalls []Shortfall
	Repair     *Repair // the first that looser options would make

	// Where transient space holds balance back, WantsWaves is how many waves to try. If no machine could
	// pass a shard through, WantsRoomIn names the resource instead.
	WantsWaves  int
	WantsRoomIn string
	Skewed      []SkewedIndex
	Idle        []Idle
}

const (
	sampledMachines = 32 // whose causes are weighed
	negligible      = 2  // points beyond the tolerance, for which a summary gives no cause
)

// Outcome explains a plan, given its replay, its options, and whether it stands in for one that was dropped.
// Beyond a few passes over the cluster, its work is bounded.
func Outcome(replay *constraints.Replay, options model.Options, plan *model.Plan, dropped bool) *Diagnosis {
	c := afterPlan(replay, options, plan)
	d := &Diagnosis{Skewed: c.skewedIndexes(), Idle: c.idleMachines()}
	worst := shortlist[model.MachineID]{size: sampledMachines}
	for m := range c.machineCount() {
		if c.kept[m] && c.notable(m) {
			worst.offer(m, c.imbalance(m))
		}
	}
	var notable []MachineReport
	for _, m := range worst.items {
		notable = append(notable, c.Machine(m))
	}
	d.MainCause = c.mainCause(notable, dropped)
	c.explainViolations(d, replay.ViolationsAfter)
	d.WantsWaves, d.WantsRoomIn = c.transientRemedy(notable)
	return d
}

// notable reports whether a machine is far enough from the target for its cause to matter.
func (c *Cluster) notable(m model.MachineID) bool {
	for r, resource := range c.p.Resources {
		if resource.Weight > 0 && math.Abs(c.deviation(m, r)) > c.cost.Tolerances[r]+negligible {
			return true
		}
	}
	return false
}

func imbalanceOf(sample []MachineReport, counts func(Cause) bool) (sum float64) {
	for _, report := range sample {
		if counts(report.Cause) {
			sum += report.Imbalance
		}
	}
	return sum
}

// mainCause returns the kind of cause that weighs most, with the evidence of the worst machine that has it.
func (c *Cluster) mainCause(sample []MachineReport, dropped bool) Cause {
	main, most := Cause{Kind: Balanced}, 0.0
	for _, report := range sample {
		if weight := imbalanceOf(sample, func(other Cause) bool { return other.Kind == report.Cause.Kind }); weight > most {
			main, most = report.Cause, weight
		}
	}
	switch {
	case c.options.Foresees(c.p) && slices.Contains([]Kind{Movable, MinGain, TradeOff}, main.Kind):
		main.Kind = Forecast
	case main.Kind != Movable:
	case c.options.Window > 0:
		main.Kind = Window
	case dropped:
		main.Kind = Churn
	}
	return main
}

// transientRemedy has an answer where transient space accounts for a good part of the imbalance.
func (c *Cluster) transientRemedy(sample []MachineReport) (waves int, roomIn string) {
	const wavesPerSwap = 3 // through a third machine
	byHeadroom := func(cause Cause) bool {
		return (cause.Kind == Transient || cause.Kind == Waves) && len(cause.Also) == 0
	}
	if stuck := imbalanceOf(sample, byHeadroom); stuck == 0 || stuck < usefulShare*imbalanceOf(sample, func(Cause) bool { return true }) {
		return 0, ""
	}
	for _, report := range sample {
		if cause := report.Cause; byHeadroom(cause) {
			roomIn = cause.Resource
			if cause.Kind == Transient && !c.hasWayStation(cause.Evidence.Trade) {
				continue
			}
			if allowed := c.planning.Rules.Waves; allowed < min(c.waves+wavesPerSwap, model.MaxWaves) {
				return min(model.MaxWaves, allowed+2), ""
			}
			return 0, ""
		}
	}
	return 0, roomIn
}

// hasWayStation reports whether some machine, a returned one too, has room for a shard of a swap.
func (c *Cluster) hasWayStation(swap Trade) bool {
	for m := range c.machineCount() {
		if c.now.Takes(swap.Shard, m) || c.now.Takes(swap.Other, m) {
			return true
		}
	}
	return false
}
