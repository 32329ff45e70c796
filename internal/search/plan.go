package search

import "github.com/sra/sra/model"

// Plan copies the state as a plan, without its empty waves.
func (st *State) Plan() model.Plan {
	var plan model.Plan
	for w := 1; w <= st.Waves(); w++ {
		var wave []model.Move
		before := st.layers[w-1].at
		for s, to := range st.layers[w].at {
			if to != before[s] {
				wave = append(wave, model.Move{Shard: model.ShardID(s), From: before[s], To: to})
			}
		}
		if len(wave) > 0 {
			plan.Waves = append(plan.Waves, wave)
		}
	}
	for m, closed := range st.closed {
		if closed {
			plan.Returned = append(plan.Returned, model.MachineID(m))
		}
	}
	return plan
}

// MovesIn returns the number of moves in wave w.
func (st *State) MovesIn(w int) (moves int) {
	for s, to := range st.layers[w].at {
		if to != st.layers[w-1].at[s] {
			moves++
		}
	}
	return moves
}

// Load replaces the state with a safe plan, counting everything afresh.
func (st *State) Load(plan *model.Plan) {
	st.layers = st.layers[:1]
	st.ledger.reset(len(st.weights))
	for _, wave := range plan.Waves {
		next := st.appendLayer()
		for _, move := range wave {
			demand := st.Problem.Demand.Row(int(move.Shard))
			if move.From != model.Unassigned {
				next.load.Subtract(int(move.From), demand)
			}
			next.load.Add(int(move.To), demand)
			next.arriving.Add(int(move.To), demand)
			next.at[move.Shard] = move.To
			if st.zoned {
				next.zone[move.Shard] = st.zoneOf(move.To)
			}
			st.ledger.book(st, move.Shard, 1)
		}
	}
	if len(plan.Waves) == 0 {
		st.appendLayer()
	}
	clear(st.closed)
	clear(st.repaid.Values)
	for _, m := range plan.Returned {
		st.setClosed(m, true)
	}
	st.listVisitors()
	st.recount()
}

// recount derives the standing of every machine and the severity of the whole.
func (st *State) recount() {
	severity := Severity{}
	for _, m := range st.layers[st.Waves()].at {
		if m == model.Unassigned {
			severity.Rules[model.RankUnassigned]++
		}
	}
	if st.zoned {
		severity.Rules[model.RankSpread] += st.zoneExcess()
	}
	for m := range st.standing {
		st.rate(model.MachineID(m), &st.standing[m], st.tally)
		severity.add(&st.standing[m].severity, 1)
	}
	st.ledger.severity = severity
}
