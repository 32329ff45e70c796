package repair

import (
	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/operator"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

const (
	// A repair by chains ends when so many in a row have failed, for each offender and for each shard,
	// or when it has repaired nothing for idleShare of the work left.
	chainsPerOffender, chainsPerShard = 300, 1000
	idleShare                         = 0.12
)

// ejection is a repair by ejection chains.
type ejection struct {
	repairer   *repairer
	search     *search.Search
	st         *state.State
	chain      *operator.Chain
	offenders  []model.ShardID   // and some that were
	listed     []bool            // per shard
	miscounted []model.MachineID // these may need a shard, which no offender shows
}

// eject repairs by ejection chains, for as long as they help.
func (rp *repairer) eject(stage pace.Stage) {
	st := rp.st
	if !st.Broken() || len(st.Problem.Shards) == 0 || rp.isLate() {
		return
	}
	q := ejection{repairer: rp, search: rp.search, st: st, chain: operator.NewChain(rp.search), listed: make([]bool, len(st.Problem.Shards))}
	for _, o := range rp.offenders(tactic{}, anyRank) {
		q.list(o.shard)
	}
	for m := range model.MachineID(st.Machines()) {
		if st.MachineSeverity(m).Rules[model.RankCount] > 0 {
			q.miscounted = append(q.miscounted, m)
		}
	}
	patience := chainsPerOffender*(len(q.offenders)+len(q.miscounted)) + chainsPerShard*max(0, len(st.Problem.Shards)-20)
	idle := rp.search.Pace.Stage(idleShare)
	for step, failed := 0, 0; failed < patience && len(q.offenders)+len(q.miscounted) > 0 && st.Broken(); step++ {
		failed++
		if q.try() {
			failed, idle = 0, rp.search.Pace.Stage(idleShare)
		}
		if rp.stop() || step%64 == 63 && st.Severity().Stranded == 0 && (stage.Over() || idle.Over()) {
			return
		}
	}
}

func (q *ejection) list(shard model.ShardID) {
	if !q.listed[shard] {
		q.listed[shard], q.offenders = true, append(q.offenders, shard)
	}
}

// try makes one chain, and reports whether it repaired something.
func (q *ejection) try() bool {
	e := q.search.Edit
	e.Work += state.WorkPerStep
	if !q.propose() || !q.chain.Close() {
		return false
	}
	if e.Repairs() <= 0 {
		return q.chain.End(false)
	}
	for i := range e.Steps() {
		shard, _ := e.Step(i)
		q.list(shard) // it may have taken an offender's place
	}
	return q.chain.End(true)
}

func (q *ejection) propose() bool {
	pick, anyShard := q.search.Rand.IntN(len(q.offenders)+len(q.miscounted)), model.ShardID(q.search.Rand.IntN(len(q.listed)))
	switch draw := q.search.Rand.IntN(16); {
	case draw == 0:
		return q.chain.StartExchange()
	case draw < 8 && q.st.End(anyShard) != q.st.At(0, anyShard):
		q.chain.Start(anyShard, model.Unassigned)
	case pick >= len(q.offenders):
		q.chain.Start(anyShard, q.miscounted[pick-len(q.offenders)])
	default:
		shard := q.offenders[pick]
		if _, offends := q.repairer.urgency(shard, anyRank); !offends {
			last := len(q.offenders) - 1
			q.listed[shard], q.offenders[pick], q.offenders = false, q.offenders[last], q.offenders[:last]
			return false
		}
		q.chain.Start(shard, model.Unassigned)
	}
	return true
}
