package diagnose

import (
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Diagnosis explains what a plan leaves undone. Its lists are never nil.
type Diagnosis struct {
	// MainCause accounts for most of the imbalance of the worst machines.
	MainCause Cause `json:"main_cause"`
	// Shortfalls put numbers on the violations that remain. They add to the list of violations,
	// and do not repeat it.
	Shortfalls []Shortfall `json:"shortfalls"`
	// Advice is whole sentences, each of which names what to change.
	Advice []string        `json:"advice"`
	Worst  []MachineReport `json:"worst_machines"` // by falling imbalance
}

const (
	sampledMachines = 32 // whose causes are weighed
	worstMachines   = 10 // that are reported
)

// Outcome explains the plan of a solution, given its replay and the options that it was made with.
// Beyond a few passes over the cluster, its work is bounded.
func Outcome(replay *constraints.Replay, options model.Options, solution *model.Solution) *Diagnosis {
	c := afterPlan(replay, options, solution)
	d := &Diagnosis{Shortfalls: []Shortfall{}, Advice: []string{}}
	sample := c.worst(sampledMachines)
	d.Worst = sample[:min(len(sample), worstMachines)]
	d.MainCause = c.mainCause(sample)
	c.explainViolations(d, replay.ViolationsAfter)
	if len(d.Advice) == 0 {
		d.advise(c.headroomAdvice(sample))
	}
	d.advise(c.unusedAdvice(&solution.Plan))
	return d
}

func (d *Diagnosis) advise(advice string) {
	if advice != "" {
		d.Advice = append(d.Advice, advice)
	}
}

func (c *Cluster) worst(count int) []MachineReport {
	list := shortlist[model.MachineID]{size: count}
	for m := range c.machineCount() {
		if imbalance := c.imbalance(m); imbalance > noise {
			list.offer(m, imbalance)
		}
	}
	reports := []MachineReport{}
	for _, m := range list.items {
		reports = append(reports, c.Machine(m))
	}
	return reports
}

func imbalanceOf(sample []MachineReport, counts func(Cause) bool) float64 {
	sum := 0.0
	for _, report := range sample {
		if counts(report.Cause) {
			sum += report.Imbalance
		}
	}
	return sum
}

// mainCause returns the kind of cause that weighs most, in the words of the worst machine that has it.
func (c *Cluster) mainCause(sample []MachineReport) Cause {
	main, most := Cause{Kind: Balanced, Message: "every kept machine is on target"}, 0.0
	for _, report := range sample {
		weight := imbalanceOf(sample, func(other Cause) bool { return other.Kind == report.Cause.Kind })
		if report.Cause.Kind == ShardSizes {
			// A surplus that is stuck on one machine is a deficit on others, which show no cause
			// of their own. So a definite cause stands for more than its own machines.
			weight /= 3
		}
		if weight > most {
			main, most = report.Cause, weight
		}
	}
	switch {
	case main.Kind != Movable:
	case c.spent.dropped:
		main.Kind, main.Message = Churn, "the whole plan gained too little to be worth its moves (--pure keeps it)"
	case c.options.Pure:
		main.Message = "the search stopped short (--effort, --time-limit): " + main.Message
	default:
		main.Message = "the search stopped short (--effort, --time-limit) or avoided a new hot spot (--pure): " + main.Message
	}
	return main
}

// headroomAdvice speaks up where transient space accounts for a good part of the imbalance.
func (c *Cluster) headroomAdvice(sample []MachineReport) string {
	byHeadroom := func(cause Cause) bool { return cause.Kind == Transient || cause.Kind == Waves }
	if stuck := imbalanceOf(sample, byHeadroom); stuck == 0 || stuck < usefulShare*imbalanceOf(sample, func(Cause) bool { return true }) {
		return ""
	}
	var resource string
	for _, report := range sample {
		if cause := report.Cause; byHeadroom(cause) {
			resource = model.Printable(cause.Resource)
			if c.options.Waves < model.MaxWaves && (cause.Kind == Waves || c.hasWayStation(cause.trade)) {
				return fmt.Sprintf("Headroom in transient %s holds the plan back. Space freed in one wave can be used in the next: try --waves %d.",
					resource, min(model.MaxWaves, c.options.Waves+2))
			}
		}
	}
	return fmt.Sprintf("Headroom in transient %s holds the plan back, and no machine has room to pass a shard through. "+
		"Borrow empty machines (--exchangeable), and with few of them allow more --waves.", resource)
}

// hasWayStation reports whether some machine, a returned one too, has room for a shard of a swap.
func (c *Cluster) hasWayStation(swap arrival) bool {
	for m := range c.machineCount() {
		for _, s := range []model.ShardID{swap.shard, swap.leaving} {
			if m == c.at[s] {
				continue
			}
			if _, refused := c.firstObstacle(arrival{s, m, noShard}); !refused {
				return true
			}
		}
	}
	return false
}

// unusedAdvice catches new hardware that was listed as borrowed, though meant to replace the old.
func (c *Cluster) unusedAdvice(plan *model.Plan) string {
	if c.options.NoExchange || !slices.ContainsFunc(c.p.Machines, func(m model.Machine) bool { return m.State == model.Drain }) {
		return ""
	}
	used := make([]bool, len(c.p.Machines))
	for _, wave := range plan.Waves {
		for _, move := range wave {
			used[move.To] = true
		}
	}
	unused := 0
	for _, m := range plan.Returned {
		if c.p.Machines[m].Borrowed && !used[m] {
			unused++
		}
	}
	if unused == 0 {
		return ""
	}
	return fmt.Sprintf("Borrowed machines go back unused (%d of %d) while others are drained, as a drained machine pays no quota. "+
		"List new hardware that is meant to stay in the machines table, not as exchangeable.", unused, len(plan.Returned))
}
