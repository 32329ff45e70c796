package constraints

import (
	"cmp"

	"github.com/sra/sra/model"
)

// hostRule keeps the shards of a group on different hosts. A moving copy counts at both ends, as it
// does for the engines, so a shard of a group never moves between two machines of one host.
func hostRule(p *model.Problem) Crowding {
	domain := &Domain{Kind: "host", Of: make([]int32, len(p.Machines)), BothEnds: true}
	numbers := map[string]int32{}
	for m := range p.Machines {
		machine := &p.Machines[m]
		number, shared := numbers[machine.Host]
		if !shared {
			number, domain.Names = int32(len(domain.Names)), append(domain.Names, cmp.Or(machine.Host, machine.ID))
		}
		domain.Of[m] = number
		if machine.Host != "" {
			numbers[machine.Host] = number
		}
	}
	rule := conflictRule(p)
	if len(domain.Names) == len(p.Machines) {
		clear(rule.limits) // no host is shared, and the conflict rule says all there is to say
	}
	rule.Rule, rule.Domain = RuleHost, domain
	return rule
}
