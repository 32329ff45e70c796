package constraints

import (
	"strings"

	"github.com/sra/sra/model"
)

// Barred names the rule by which MayArrive refuses shard s on machine m, or returns "".
func (l *Limits) Barred(s model.ShardID, m model.MachineID) Rule {
	machine := &l.Problem.Machines[m]
	switch {
	case l.MayArrive(s, m):
		return ""
	case l.Problem.Shards[s].Pinned:
		return RulePin
	case machine.State == model.Drain:
		return RuleDrain
	case machine.State == model.Cordon:
		return RuleCordon
	case !l.Receives(m):
		return RuleNoExchange
	case machine.Pool != l.Problem.Shards[s].Pool:
		return RulePool
	case !l.HasLabels(s, m):
		return RuleLabels
	}
	panic("constraints: MayArrive has a rule that Barred does not name")
}

// DescribeBarred puts into words why shard s may not arrive on machine m, which must be so.
func (l *Limits) DescribeBarred(s model.ShardID, m model.MachineID) Violation {
	p := l.Problem
	v := Violation{Rule: l.Barred(s, m), Shard: p.Shards[s].ID, Machine: p.Machines[m].ID}.counting(1, 0)
	var why string
	switch v.Rule {
	case RulePin:
		why = "the shard is pinned"
	case RuleDrain:
		why = "the machine is to be drained"
	case RuleCordon:
		why = "the machine is cordoned"
	case RuleNoExchange:
		why = "the machine is borrowed, and --no-exchange is set"
	case RulePool:
		v.Pool = p.Pools[p.Shards[s].Pool]
		why = "the machine is not in pool " + model.Printable(v.Pool)
	default:
		why = "the machine lacks a label of " + model.Printable(strings.Join(p.Requirements[p.Shards[s].Requires], ","))
	}
	return v.saying("shard %s may not go to %s: %s", p.ShardName(s), p.MachineName(m), why)
}

// Tightest names the limit that sets Arrival for resource r on m: capacity, fill limit or ceiling.
// It returns the first two as the snapshot gives them, without the allowance for rounding.
func (l *Limits) Tightest(m model.MachineID, r int) (Rule, int64) {
	switch arrival := l.Arrival.Row(int(m))[r]; arrival {
	case model.NoLimit:
		return RuleCapacity, arrival
	case l.Capacity.Row(int(m))[r]:
		return RuleCapacity, l.Problem.Usable(m, r)
	case l.Ceiling.Row(int(m))[r]:
		return RuleCeiling, arrival
	}
	return RuleFillLimit, l.FillLimit.Row(int(m))[r]
}

// LimitName returns what an operator calls the limit that a rule sets on machine m in resource r.
func (l *Limits) LimitName(rule Rule, m model.MachineID, r int) string {
	switch watermarks := l.Problem.HasWatermarks(m, r); {
	case rule == RuleCapacity && watermarks:
		return "high watermark"
	case rule == RuleFillLimit && l.UnderMargin(m, r):
		return "margin"
	case rule == RuleFillLimit && watermarks && l.FillLimit.Row(int(m))[r] == l.Problem.FillLimit.Row(int(m))[r]:
		return "low watermark"
	}
	return rule.Words()
}

// Words returns the name of the rule as it stands in a sentence.
func (r Rule) Words() string { return strings.ReplaceAll(string(r), "_", " ") }
