package state

import "github.com/sra/sra/model"

// ObstacleKind is a way in which an edited plan is not safe.
type ObstacleKind uint8

// The kinds of obstacle.
const (
	NoObstacle    ObstacleKind = iota
	Forbidden                  // no further move can remove it
	NoRoom                     // for Resource on Machine in Wave
	GroupCrowded               // Shard meets its group on Machine in Wave
	IndexCrowded               // Shard is one of too many of its index on Machine in Wave
	DomainCrowded              // Shard is one of too many of its group in a domain of Machine in Wave
	OverBudget
	Stranded // Machine is closed but not vacant; only Edit.Stranding reports it
)

// Obstacle is the first reason why an edited plan is not safe.
type Obstacle struct {
	Kind     ObstacleKind
	Wave     int
	Resource int
	Machine  model.MachineID
	Shard    model.ShardID

	rule int // of State.domains
}

// Obstacle checks the open edit against every rule, the cheapest first.
func (e *Edit) Obstacle() Obstacle {
	e.Evaluations++
	if e.refused || !e.paysQuota() {
		return Obstacle{Kind: Forbidden}
	}
	for _, step := range e.steps {
		if o := e.pathObstacle(step); o.Kind != NoObstacle {
			return o
		}
	}
	if o := e.capacityObstacle(); o.Kind != NoObstacle {
		return o
	}
	if !e.withinWindow() {
		e.HitLimit = true
		return Obstacle{Kind: Forbidden}
	}
	if !e.withinBudget() {
		e.HitLimit = true
		return Obstacle{Kind: OverBudget}
	}
	return Obstacle{}
}

// pathObstacle checks a shard on each machine where it is from the step's first wave on. Where it has
// left sooner than before, no rule of this kind can have been broken.
func (e *Edit) pathObstacle(step step) Obstacle {
	st, s := e.st, step.shard
	for w := step.first; w < len(st.layers); w++ {
		m := st.At(w, s)
		arrives := m != st.At(w-1, s)
		if arrives && (m == model.Unassigned || !st.Limits.MayArrive(s, m) || st.meetsItself(s, st.At(w-1, s), m)) {
			return Obstacle{Kind: Forbidden}
		}
		if m == model.Unassigned || !arrives && w > step.first {
			continue
		}
		e.Work += int64(len(st.Incoming(m))) * WorkPerOccupant
		if o := e.crowding(s, m); o.Kind != NoObstacle {
			return o
		}
	}
	return Obstacle{}
}

// crowding checks the group and the index of shard s on machine m, in all waves.
func (e *Edit) crowding(s model.ShardID, m model.MachineID) Obstacle {
	shard := &e.st.Problem.Shards[s]
	if w := e.st.groupCrowded(s, shard.Group, m); w > 0 {
		return Obstacle{Kind: GroupCrowded, Wave: w, Machine: m, Shard: s}
	}
	if w := e.indexCrowded(shard.Index, m); w > 0 {
		return Obstacle{Kind: IndexCrowded, Wave: w, Machine: m, Shard: s}
	}
	if w, rule := e.domainCrowded(shard.Group, m); w > 0 {
		return Obstacle{Kind: DomainCrowded, Wave: w, Machine: m, Shard: s, rule: rule}
	}
	return Obstacle{}
}

// Bars is a quick refusal of a move of shard s to machine m in wave w, for a reason that no trade
// between two machines can remove.
func (e *Edit) Bars(w int, s model.ShardID, m model.MachineID) bool {
	st := e.st
	if e.domainBars(w, s, m) || st.meetsItself(s, st.At(w-1, s), m) {
		return true
	}
	if st.At(w-1, s) == m {
		return false
	}
	e.Work += WorkPerProbe + int64(len(st.Incoming(m)))*WorkPerOccupant
	return st.siblingLayers(s, st.Problem.Shards[s].Group, m)>>(w-1)&1 != 0 || !st.Limits.MayArrive(s, m)
}

// InTheWay reports whether a shard on machine m is in the place that an obstacle is about.
func (st *State) InTheWay(o Obstacle, m model.MachineID) bool {
	if o.Kind != DomainCrowded {
		return m == o.Machine
	}
	rule := &st.domains.rules[o.rule]
	return rule.Place(m) == rule.Place(o.Machine)
}

// EachBlocker calls visit for every shard that has a part in an obstacle which a move can remove.
func (e *Edit) EachBlocker(o Obstacle, visit func(model.ShardID)) {
	st := e.st
	switch o.Kind {
	case Forbidden:
	case DomainCrowded:
		for _, s := range st.domains.members[st.Problem.Shards[o.Shard].Group] {
			if st.InTheWay(o, st.At(o.Wave-1, s)) || st.InTheWay(o, st.At(o.Wave, s)) {
				visit(s)
			}
		}
	default:
		e.Work += WorkPerProbe * int64(len(st.occupants[o.Machine]))
		for i := range st.occupants[o.Machine] {
			if occupant := &st.occupants[o.Machine][i]; st.blocks(occupant, o) {
				visit(occupant.Shard)
			}
		}
	}
}

func (st *State) blocks(occupant *Occupant, o Obstacle) bool {
	p := st.Problem
	// What is there when the first wave starts cannot make way in time.
	present := occupant.In(o.Wave) && !occupant.In(o.Wave-1) || o.Wave > 1 && occupant.In(o.Wave-1)
	switch o.Kind {
	case GroupCrowded:
		return present && occupant.Group == p.Shards[o.Shard].Group
	case IndexCrowded:
		return present && p.Shards[occupant.Shard].Index == p.Shards[o.Shard].Index
	case NoRoom:
		if !st.Limits.Overlaps(o.Resource) {
			present = occupant.In(o.Wave)
		}
		return present && p.Demand.Row(int(occupant.Shard))[o.Resource] > 0
	default:
		return occupant.In(o.Wave)
	}
}
