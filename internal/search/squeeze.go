package search

import "github.com/sra/sra/model"

const (
	// A repair by chains ends when so many in a row have failed, for each offender and for each shard,
	// or when it has mended nothing for idleShare of the work left.
	chainsPerOffender, chainsPerShard = 300, 1000
	idleShare                         = 0.12
	// squeezeHeat is the temperature of the sideways steps, in mean shards.
	squeezeHeat = 0.02
)

// squeeze is a repair by ejection chains. Besides those that mend, it takes sideways steps that need
// no more moves: a larger offender for a smaller, or a reshuffle that gathers free room into fewer pieces.
type squeeze struct {
	*Search
	offenders []model.ShardID // and some that were
	listed    []bool          // per shard
	wanting   []model.MachineID
}

func (s *Search) repairByChains(stage Stage) {
	if !s.Broken() {
		return
	}
	q := squeeze{Search: s, listed: make([]bool, len(s.Problem.Shards)), wanting: s.wanting()}
	for _, o := range s.offenders(tactic{}) {
		q.list(o.shard)
	}
	patience := chainsPerOffender*(len(q.offenders)+len(q.wanting)) + chainsPerShard*max(0, len(s.Problem.Shards)-20)
	idle := s.Pace.Stage(idleShare)
	for step, failed := 0, 0; failed < patience && len(q.offenders)+len(q.wanting) > 0 && s.Broken(); step++ {
		if failed++; q.try() {
			failed, idle = 0, s.Pace.Stage(idleShare)
		}
		if s.pause(step) || s.Pace.Interrupted() || step%64 == 63 && s.ledger.severity.Stranded == 0 && (stage.Over() || idle.Over()) {
			return
		}
	}
}

func (q *squeeze) list(shard model.ShardID) {
	if !q.listed[shard] {
		q.listed[shard], q.offenders = true, append(q.offenders, shard)
	}
}

// try makes one chain, and reports whether it mended something.
func (q *squeeze) try() bool {
	e := q.Edit
	if e.Work += workPerStep; !q.propose() || !q.Chain.Close() {
		return false
	}
	mends := e.Mends()
	if mends < 0 || mends == 0 && !q.worthASidestep() {
		e.Rollback()
		return false
	}
	for _, step := range e.steps {
		q.list(step.shard) // it may have taken an offender's place
	}
	e.Commit()
	return mends > 0
}

func (q *squeeze) propose() bool {
	pick, anyShard := q.Rand.IntN(len(q.offenders)+len(q.wanting)), model.ShardID(q.Rand.IntN(len(q.listed)))
	switch draw := q.Rand.IntN(16); {
	case draw == 0:
		return q.Chain.ProposeExchange()
	case draw < 8 && q.End(anyShard) != q.At(0, anyShard):
		q.Chain.Propose(anyShard, model.Unassigned)
	case pick >= len(q.offenders):
		q.Chain.Propose(anyShard, q.wanting[pick-len(q.offenders)])
	default:
		shard := q.offenders[pick]
		if _, offends := q.urgency(shard); !offends {
			last := len(q.offenders) - 1
			q.listed[shard], q.offenders[pick], q.offenders = false, q.offenders[last], q.offenders[:last]
			return false
		}
		q.Chain.Propose(shard, model.Unassigned)
	}
	return true
}

// worthASidestep judges an edit that leaves the violations as they are, by the room that it gathers.
func (q *squeeze) worthASidestep() bool {
	e := q.Edit
	if e.Change.Moves > 0 || len(e.flipped) > 0 {
		return false
	}
	gain := 0.0
	for r, unit := range q.Measure.MeanPerUnit() {
		gain += float64(float64(e.pending.moved[r]) * unit)
	}
	return gain+q.gathered()/(4*max(q.Measure.MeanSize(), 1)) >= -squeezeHeat*q.Measure.MeanSize()*q.Rand.ExpFloat64()
}

// gathered returns by how much the open edit raises the sum of squares of the machines' free room.
func (q *squeeze) gathered() (change float64) {
	e, layers := q.Edit, len(q.layers)
	for _, t := range e.touched {
		if !q.Kept(t.machine) {
			continue
		}
		for r, unit := range q.Measure.MeanPerUnit() {
			var gained int64
			for i, step := range e.steps {
				if q.repeats(i) {
					continue
				}
				amount := q.Problem.Demand.Row(int(step.shard))[r]
				if q.End(step.shard) == t.machine {
					gained += amount
				}
				if e.paths[(i+1)*layers-1] == t.machine {
					gained -= amount
				}
			}
			room, taken := q.freeRoom(t.machine, r), float64(gained)*unit
			change += float64(room*room) - float64((room+taken)*(room+taken))
		}
	}
	return change
}

// repeats reports whether step i of the open edit is not the first of its shard.
func (q *squeeze) repeats(i int) bool {
	for _, earlier := range q.Edit.steps[:i] {
		if earlier.shard == q.Edit.steps[i].shard {
			return true
		}
	}
	return false
}

// freeRoom returns the points of the mean leaf that m has free at the end, in a resource with a limit.
func (st *State) freeRoom(m model.MachineID, r int) float64 {
	if limit := st.Arrival.Row(int(m))[r]; limit != model.NoLimit {
		return float64(float64(limit-st.EndLoad(m)[r]) * st.Measure.MeanPerUnit()[r])
	}
	return 0
}
