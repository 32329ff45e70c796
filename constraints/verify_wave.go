package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

func (v *verifier) start(loads model.Matrix) {
	p := v.Problem
	v.loads, v.peak = loads.Clone(), loads.Clone()
	v.arriving = model.NewMatrix(len(p.Machines), len(p.Resources))
	v.leaving = v.arriving.Clone()
	v.next = slices.Clone(v.at)
}

// runWave checks a wave at its worst moment, when every move has begun and none has ended, and
// then carries it out. It visits only the machines, groups and indexes that the wave touches.
func (v *verifier) runWave(wave int, moves []model.Move) {
	moves = slices.DeleteFunc(slices.Clone(moves), func(move model.Move) bool { return !v.checkMove(wave, move) })
	v.runLoads(wave, moves)
	for _, c := range v.censuses {
		v.checkCrowding(wave, moves, c)
	}
	for _, move := range moves {
		v.at[move.Shard] = move.To
	}
}

// checkMove applies the rules that concern one move alone, and reports whether it can be replayed.
func (v *verifier) checkMove(wave int, move model.Move) bool {
	p, s := v.Problem, move.Shard
	fault := Violation{Rule: RulePlacement, Shard: p.Shards[s].ID}
	switch {
	case v.next[s] != v.at[s]:
		fault = fault.saying("shard %s moves twice in one wave", p.ShardName(s))
	case v.at[s] != move.From:
		fault = fault.saying("shard %s is to leave %s, but is on %s", p.ShardName(s), p.MachineName(move.From), p.MachineName(v.at[s]))
	case move.From == move.To:
		fault = fault.saying("shard %s moves from %s to the same machine", p.ShardName(s), p.MachineName(move.From))
	default:
		v.next[s] = move.To
		if !v.MayArrive(s, move.To) {
			v.fault(wave, v.DescribeBarred(s, move.To))
		}
		return true
	}
	v.fault(wave, fault)
	return false
}

func (v *verifier) runLoads(wave int, moves []model.Move) {
	for _, move := range moves {
		demand := v.Problem.Demand.Row(int(move.Shard))
		v.arriving.Add(int(move.To), demand)
		if move.From != model.Unassigned {
			v.leaving.Add(int(move.From), demand)
		}
	}
	for _, move := range moves {
		v.settle(wave, move.To)
		if move.From != model.Unassigned {
			v.settle(wave, move.From)
		}
	}
}

// settle checks and applies all that the wave does to machine m. A second call does nothing.
func (v *verifier) settle(wave int, m model.MachineID) {
	loads, peak := v.loads.Row(int(m)), v.peak.Row(int(m))
	arriving, leaving := v.arriving.Row(int(m)), v.leaving.Row(int(m))
	for r, before := range loads {
		highest := before + arriving[r]
		after := highest - leaving[r]
		if !v.Fits(m, r, before, arriving[r], after) {
			v.fault(wave, v.describeOverflow(m, r, before, highest, after))
		}
		loads[r], peak[r] = after, max(peak[r], highest)
	}
	clear(arriving)
	clear(leaving)
}

func (v *verifier) describeOverflow(m model.MachineID, r int, before, highest, after int64) Violation {
	p := v.Problem
	rule, limit := v.Tightest(m, r)
	switch {
	case p.Resources[r].Transient:
	case after > max(before, v.Arrival.Row(int(m))[r]):
		highest = after
	default: // only the margin is passed
		rule, limit = RuleCapacity, p.Usable(m, r)
	}
	format := p.Resources[r].FormatApart(before, highest, limit)
	fault := v.measuring(Violation{Rule: rule, Machine: p.Machines[m].ID}, r, highest, limit).
		saying("%s would go from %s to %s %s, %s over its %s of %s",
			p.MachineName(m), format(before), format(highest), p.ResourceName(r), format(highest-limit), v.LimitName(rule, m, r), format(limit))
	if after < highest {
		fault.Message += ", as the shards that leave it may leave last"
		if rule == RuleCapacity && after <= v.Capacity.Row(int(m))[r] {
			fault.Rule = RuleTransient
		}
	}
	return fault
}

// checkCrowding recounts each set of which a shard moves.
func (v *verifier) checkCrowding(wave int, moves []model.Move, c *census) {
	checked, arriving := make([]bool, c.Sets()), make([]int32, len(c.counts))
	for _, move := range moves {
		set := c.Set(move.Shard)
		if checked[set] {
			continue
		}
		checked[set] = true
		members := c.count(set, v.at)
		for _, s := range members {
			if c.Enters(v.at[s], v.next[s]) {
				arriving[c.Place(v.next[s])]++
			}
		}
		for _, s := range members {
			place := c.Place(v.next[s])
			if !c.Enters(v.at[s], v.next[s]) {
				continue
			}
			if Crowded(c.counts[place], arriving[place], c.Limit(set)) {
				fault := c.Describe(set, place, c.counts[place]+arriving[place], "would hold")
				fault.Shard = v.Problem.Shards[s].ID
				v.fault(wave, fault.saying("with shard %s, %s", v.Problem.ShardName(s), fault.Message))
			}
			arriving[place] = 0
		}
		c.forget(set, v.at)
	}
}
