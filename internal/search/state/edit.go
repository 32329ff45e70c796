package state

import (
	"slices"

	"github.com/sra/sra/model"
)

// wholeCluster is the block of an edit that runs alone.
const wholeCluster = -1

// Edit is a change to a State in progress. Its steps apply at once; Evaluate says whether the result
// is safe and what it is worth, and Commit or Rollback ends it. Then it is ready for the next.
type Edit struct {
	st     *State
	totals *Totals // where a commit is entered, and what the budget is checked against
	block  int32

	steps     []step
	paths     []model.MachineID // the former paths of the steps, one after another
	path      []model.MachineID // scratch
	exchanged []model.MachineID
	touched   []touch
	stamps    []uint32 // per machine: equal to epoch once touched
	epoch     uint32
	refused   bool // a step could not be applied
	pending   Totals
	after     Totals // scratch

	// Change is the change in score, valid after Evaluate has returned true.
	Change Score
	// Work counts effort, in the units of WorkPerStep and its like.
	Work int64
	// Evaluations counts the edits checked against the rules.
	Evaluations int64
	// HitLimit says that an edit has failed on a budget or the window alone.
	HitLimit bool

	_ [CacheLine]byte
}

// step records that a shard's path changed, from layer first on.
type step struct {
	shard model.ShardID
	first int
}

// touch is a machine whose load changed, with its new score once evaluated.
type touch struct {
	machine model.MachineID
	score   machineScore
}

// NewEdit returns an edit that may touch any machine, and so must not run beside another.
func NewEdit(st *State) *Edit {
	e := &Edit{
		st: st, totals: &st.totals, block: wholeCluster,
		stamps: make([]uint32, st.Machines()), epoch: 1,
	}
	e.pending.Reset(len(st.Problem.Resources))
	e.after.Reset(len(st.Problem.Resources))
	return e
}

// Confine lets the edit run beside those of other blocks. It enters its commits in totals, which the
// caller adds to the state's when all blocks are done.
func (e *Edit) Confine(block int32, totals *Totals) { e.block, e.totals = block, totals }

// Route puts shard s on machine m from wave w on, and keeps its earlier moves.
func (e *Edit) Route(s model.ShardID, w int, m model.MachineID) {
	path := e.Path(s)
	for ; w < len(path); w++ {
		path[w] = m
	}
	e.SetPath(s, path)
}

// Direct replaces all moves of shard s with one to machine m in wave w, or none if m is its home.
func (e *Edit) Direct(s model.ShardID, w int, m model.MachineID) {
	path := e.Path(s)
	for i := range path {
		path[i] = path[0]
		if i >= w {
			path[i] = m
		}
	}
	e.SetPath(s, path)
}

// Path returns where shard s is in each layer, in a buffer that the next call reuses.
func (e *Edit) Path(s model.ShardID) []model.MachineID {
	e.path = e.path[:0]
	for w := range e.st.layers {
		e.path = append(e.path, e.st.layers[w].at[s])
	}
	return e.path
}

// SetPath sets where shard s is in each layer but the first.
func (e *Edit) SetPath(s model.ShardID, path []model.MachineID) {
	st := e.st
	first := 1
	for first < len(path) && path[first] == st.layers[first].at[s] {
		first++
	}
	if first == len(path) {
		return
	}
	if e.changesForeignDomain(s, path) {
		e.refused = true
		return
	}
	e.steps = append(e.steps, step{s, first})
	for w := range st.layers {
		e.paths = append(e.paths, st.layers[w].at[s])
	}
	e.apply(s, first, path)
}

// Steps returns how many paths the open edit has set.
func (e *Edit) Steps() int { return len(e.steps) }

// Step returns the shard of step i, and where it ended before that step.
func (e *Edit) Step(i int) (s model.ShardID, formerEnd model.MachineID) {
	return e.steps[i].shard, e.paths[(i+1)*len(e.st.layers)-1]
}

// Touches returns how many machines the open edit has changed.
func (e *Edit) Touches() int { return len(e.touched) }

// Touched returns machine i of those.
func (e *Edit) Touched(i int) model.MachineID { return e.touched[i].machine }

func (e *Edit) touch(m model.MachineID) {
	if e.stamps[m] != e.epoch {
		e.stamps[m] = e.epoch
		e.touched = append(e.touched, touch{machine: m})
	}
}

// Commit keeps an edit that Evaluate has just found safe.
func (e *Edit) Commit() {
	for i := range e.touched {
		e.st.scores[e.touched[i].machine] = e.touched[i].score
	}
	e.pending.Severity = e.Change.Severity
	e.totals.Add(&e.pending)
	e.end()
}

// Rollback undoes the edit.
func (e *Edit) Rollback() {
	layers := len(e.st.layers)
	for i, step := range slices.Backward(e.steps) {
		e.apply(step.shard, step.first, e.paths[i*layers:][:layers])
	}
	for _, m := range slices.Backward(e.exchanged) {
		e.st.setClosed(m, !e.st.closed[m])
	}
	e.end()
}

// End commits the edit if keep is set, and otherwise rolls it back. It returns keep.
func (e *Edit) End(keep bool) bool {
	if keep {
		e.Commit()
	} else {
		e.Rollback()
	}
	return keep
}

func (e *Edit) end() {
	if e.st.losses.table != nil {
		e.endLosses()
	}
	e.steps, e.paths, e.exchanged, e.touched, e.refused = e.steps[:0], e.paths[:0], e.exchanged[:0], e.touched[:0], false
	e.pending.Reset(0)
	e.epoch++
	if e.epoch == 0 {
		clear(e.stamps)
		e.epoch = 1
	}
}
