package diagnose

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// MachineReport says how far a machine is from the target, and why.
type MachineReport struct {
	Machine   string            `json:"machine"`
	Shards    int               `json:"shards"`
	Primaries int               `json:"primaries,omitempty"`
	Imbalance float64           `json:"imbalance"` // its term in the sum; 0 if it is not kept
	Resources []MachineResource `json:"resources"`
	Cause     Cause             `json:"cause"`
}

// MachineResource is one resource of a machine.
type MachineResource struct {
	Resource    string   `json:"resource"`
	Load        float64  `json:"load"`
	Free        *float64 `json:"free"`        // for arrivals; nil if there is no limit
	Utilization float64  `json:"utilization"` // percent
	Target      float64  `json:"target"`      // percent
}

// Machine explains the deviation of machine m by the best moves and swaps that would lower it.
func (c *Cluster) Machine(m model.MachineID) MachineReport {
	report := MachineReport{Machine: c.p.Machines[m].ID, Shards: len(c.shardsOn(m)), Imbalance: c.imbalance(m)}
	for _, s := range c.shardsOn(m) {
		if c.p.Shards[s].Primary {
			report.Primaries++
		}
	}
	if cause, found := c.promotionCause(m); found {
		report.Cause = cause
	} else if c.kept[m] {
		report.Cause = c.cause(m)
	} else {
		report.Cause = c.notKept(m)
	}
	for r, load := range c.load(m) {
		resource := &c.p.Resources[r]
		entry := MachineResource{
			Resource: resource.Name, Load: resource.Value(load),
			Utilization: c.measure.Percent(m, r, load), Target: c.measure.Whole(m, r, c.target(m, r)),
		}
		if free := c.free(m, r); free != model.NoLimit {
			entry.Free = new(resource.Value(free))
		}
		report.Resources = append(report.Resources, entry)
	}
	return report
}

func (c *Cluster) imbalance(m model.MachineID) float64 {
	if !c.kept[m] {
		return 0
	}
	return c.measure.MachineImbalance(m, c.load(m))
}

func (c *Cluster) notKept(m model.MachineID) Cause {
	cause := Cause{Kind: NotKept, Evidence: Evidence{Machine: m}}
	if c.p.Machines[m].State != model.Drain {
		return cause
	}
	for _, s := range spreadOut(c.shardsOn(m), shardsTried) {
		if answers := c.ask(s, constraints.RuleDrain, 1); answers.Accepting == 0 {
			cause.Shard, cause.Evidence.Stuck = c.p.Shards[s].ID, answers
			break
		}
	}
	return cause
}
