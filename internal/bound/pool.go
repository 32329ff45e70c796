package bound

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// ends holds what the rules imply for each machine at the end of a plan without violations.
type ends struct {
	*constraints.Limits
	fixed model.Matrix // the load that cannot leave
	top   model.Matrix // the most that it may hold
	room  model.Matrix // the most that may have arrived
}

// pool is the part of a problem that one pool's machines and shards make. Pools share nothing but
// the budgets, and each is given the whole of them, so their bounds add up.
type pool struct {
	*ends
	id       model.PoolID
	machines []model.MachineID // all that are not drained
	own      [][]model.ShardID // per machine: its shards that may stay or leave
	homeless []model.ShardID   // shards that must arrive somewhere
	shards   int               // in own and homeless
	quotas   []quota
	budgets  []moveBudget
	// worst is an imbalance that no placement exceeds. A bound above it proves that no plan ends
	// without violations.
	worst float64
}

func newEnds(limits *constraints.Limits) *ends {
	p := limits.Problem
	start := p.Loads(p.Homes())
	e := &ends{Limits: limits, fixed: model.NewMatrix(len(p.Machines), len(p.Resources))}
	e.top, e.room = e.fixed.Clone(), e.fixed.Clone()
	for s := range p.Shards {
		if shard := &p.Shards[s]; shard.Pinned && shard.Home != model.Unassigned {
			e.fixed.Add(int(shard.Home), p.Demand.Row(s))
		}
	}
	for m := range p.Machines {
		for r, before := range start.Row(m) {
			free := limits.Room(model.MachineID(m), r, before, 0, before)
			top := min(before+free, limits.Capacity.Row(m)[r], limits.Ceiling.Row(m)[r], model.MaxTotal)
			room := max(0, top-e.fixed.Row(m)[r])
			switch {
			case !limits.Receives(model.MachineID(m)):
				room = 0
			case e.oneWay(r):
				room = min(room, free)
			}
			e.top.Row(m)[r], e.room.Row(m)[r] = top, room
		}
	}
	return e
}

// oneWay reports whether the space that departures free in resource r comes too late for arrivals.
func (e *ends) oneWay(r int) bool { return e.Rules.Waves == 1 && e.Problem.Resources[r].Transient }

// admits reports whether shard s could end on machine m, which is not its home, if it came alone.
func (e *ends) admits(s model.ShardID, m model.MachineID) bool {
	room := e.room.Row(int(m))
	for r, amount := range e.Problem.Demand.Row(int(s)) {
		if amount > room[r] {
			return false
		}
	}
	return e.MayArrive(s, m)
}

// term returns the imbalance of machine m in resource r as slope × |load - goal|.
func (e *ends) term(m model.MachineID, r int) (slope, goal float64) {
	perUnit := e.Measure.PerUnit(m)[r]
	if perUnit == 0 {
		return 0, 0
	}
	return perUnit * e.Problem.Resources[r].Weight, e.Measure.Target(e.Problem.Machines[m].Pool)[r] / perUnit
}

func splitPools(limits *constraints.Limits) []pool {
	p, e, budgets := limits.Problem, newEnds(limits), moveBudgets(limits)
	pools := make([]pool, len(p.Pools))
	for id := range pools {
		pools[id] = pool{ends: e, id: model.PoolID(id), budgets: budgets}
	}
	place := make([]int32, len(p.Machines)) // in its pool's list
	for m := range p.Machines {
		if machine := &p.Machines[m]; machine.State != model.Drain {
			pool := &pools[machine.Pool]
			place[m] = int32(len(pool.machines))
			pool.machines = append(pool.machines, model.MachineID(m))
			pool.own = append(pool.own, nil)
		}
	}
	anchored := make([]bool, len(p.Machines))
	for s := range p.Shards {
		shard, id := &p.Shards[s], model.ShardID(s)
		pool := &pools[shard.Pool]
		switch {
		case shard.Pinned:
			if shard.Home != model.Unassigned {
				anchored[shard.Home] = true
			}
			continue
		case shard.Home == model.Unassigned || limits.MustLeave(id, shard.Home):
			pool.homeless = append(pool.homeless, id)
		default:
			pool.own[place[shard.Home]] = append(pool.own[place[shard.Home]], id)
		}
		pool.shards++
	}
	for _, class := range limits.Quotas {
		owed := quota{count: len(class.Borrowed)}
		for _, m := range class.Payers {
			if !anchored[m] {
				owed.payers = append(owed.payers, place[m])
			}
		}
		pools[class.Pool].quotas = append(pools[class.Pool].quotas, owed)
	}
	for id := range pools {
		pools[id].worst = pools[id].findWorst()
	}
	return pools
}

func (p *pool) borrowed(i int32) bool { return p.Problem.Machines[p.machines[i]].Borrowed }

func (p *pool) findWorst() float64 {
	worst := 1.0
	for r := range p.Problem.Resources {
		steepest, total := 0.0, 0.0
		for i, m := range p.machines {
			slope, goal := p.term(m, r)
			steepest = max(steepest, slope)
			worst += slope * goal
			total += float64(p.fixed.Row(int(m))[r]) + p.demand(p.own[i], r)
		}
		worst += steepest * (total + p.demand(p.homeless, r))
	}
	return worst
}

func (p *pool) demand(shards []model.ShardID, r int) float64 {
	var sum int64
	for _, s := range shards {
		sum += p.Problem.Demand.Row(int(s))[r]
	}
	return float64(sum)
}
