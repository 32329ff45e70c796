package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

// spot is a set of shards in a place, in the terms of a Crowding.
type spot struct{ set, place int32 }

// census counts shards under one Crowding, only in the spots where the plan sends one.
type census struct {
	Crowding
	counts map[spot]int32
}

func (c *census) spot(s model.ShardID, m model.MachineID) spot { return spot{c.Set(s), c.Place(m)} }

func (c *census) add(at spot, shards int32) {
	if count, tracked := c.counts[at]; tracked {
		c.counts[at] = count + shards
	}
}

func (v *verifier) start(plan *model.Plan, loads model.Matrix) {
	p := v.Problem
	v.loads, v.peak = loads.Clone(), loads.Clone()
	v.arriving = model.NewMatrix(len(p.Machines), len(p.Resources))
	v.leaving = v.arriving.Clone()
	v.movedIn = make([]int32, len(p.Shards))
	for _, crowding := range v.Crowdings() {
		c := census{crowding, map[spot]int32{}}
		for _, wave := range plan.Waves {
			for _, move := range wave {
				if to := c.spot(move.Shard, move.To); c.Limit(to.set) > 0 {
					c.counts[to] = 0
				}
			}
		}
		if len(c.counts) == 0 {
			continue
		}
		for s, m := range v.at {
			c.add(c.spot(model.ShardID(s), m), 1)
		}
		v.censuses = append(v.censuses, c)
	}
}

// runWave checks a wave at its worst moment, when every move has begun and none has ended, and
// then carries it out. It takes time in proportion to the wave, not to the cluster.
func (v *verifier) runWave(wave int, moves []model.Move) {
	moves = slices.DeleteFunc(slices.Clone(moves), func(move model.Move) bool { return !v.checkMove(wave, move) })
	v.runLoads(wave, moves)
	for i := range v.censuses {
		v.runCensus(wave, moves, &v.censuses[i])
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
	case v.movedIn[s] == int32(wave):
		fault = fault.saying("shard %s moves twice in one wave", p.ShardName(s))
	case v.at[s] != move.From:
		fault = fault.saying("shard %s is to leave %s, but is on %s", p.ShardName(s), p.MachineName(move.From), p.MachineName(v.at[s]))
	case move.From == move.To:
		fault = fault.saying("shard %s moves from %s to the same machine", p.ShardName(s), p.MachineName(move.From))
	default:
		v.movedIn[s] = int32(wave)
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
		after := before + arriving[r] - leaving[r]
		highest := after
		if v.Problem.Resources[r].Transient {
			highest = before + arriving[r]
		}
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
	format := p.Resources[r].Format
	fault := v.measuring(Violation{Rule: rule, Machine: p.Machines[m].ID}, r, highest, limit).
		saying("%s would go from %s to %s %s, %s over its %s of %s",
			p.MachineName(m), format(before), format(highest), p.ResourceName(r), format(highest-limit), rule.Words(), format(limit))
	if after < highest {
		fault.Message += ", as the shards that leave it may leave last"
		if rule == RuleCapacity && after <= v.Capacity.Row(int(m))[r] {
			fault.Rule = RuleTransient
		}
	}
	return fault
}

func (v *verifier) runCensus(wave int, moves []model.Move, c *census) {
	arriving := map[spot]int32{}
	for _, move := range moves {
		if to := c.spot(move.Shard, move.To); to != c.spot(move.Shard, move.From) && c.Limit(to.set) > 0 {
			arriving[to]++
		}
	}
	// Walking the moves again, and not the map, keeps the faults in a fixed order.
	for _, move := range moves {
		to := c.spot(move.Shard, move.To)
		if to != c.spot(move.Shard, move.From) && Crowded(c.counts[to], arriving[to], c.Limit(to.set)) {
			fault := c.Describe(to.set, to.place, c.counts[to]+arriving[to], "would hold")
			fault.Shard = v.Problem.Shards[move.Shard].ID
			fault.Message = "with shard " + v.Problem.ShardName(move.Shard) + ", " + fault.Message
			v.fault(wave, fault)
			delete(arriving, to)
		}
	}
	for _, move := range moves {
		c.add(c.spot(move.Shard, move.From), -1)
		c.add(c.spot(move.Shard, move.To), 1)
	}
}
