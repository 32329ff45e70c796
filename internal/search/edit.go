package search

import (
	"slices"

	"github.com/sra/sra/model"
)

// wholeCluster is the block of an edit that runs alone.
const wholeCluster = -1

// Edit is a change to a State in progress. Its steps apply at once; Judge says whether the result
// is safe and what it is worth, and Commit or Rollback ends it. Then it is ready for the next.
type Edit struct {
	st    *State
	books *ledger // where a commit is entered, and what the budget is checked against
	block int32

	steps   []step
	paths   []model.MachineID // the former paths of the steps, one after another
	path    []model.MachineID // scratch
	flipped []model.MachineID
	touched []touch
	stamps  []uint32 // per machine: equal to epoch once touched
	epoch   uint32
	refused bool // a step could not be applied
	pending ledger
	after   ledger // scratch
	tally   *tally

	// Change is the change in score, valid after Judge has returned true.
	Change Score
	// Work counts effort in the units of Pace.
	Work int64
	// Judged counts the calls to Judge.
	Judged int64
	// HitBudget says that an edit has failed on the budget alone.
	HitBudget bool

	_ [cacheLine]byte
}

// step records that a shard's path changed, from layer first on.
type step struct {
	shard model.ShardID
	first int
}

// touch is a machine whose load changed, with its new standing once judged.
type touch struct {
	machine model.MachineID
	standing
}

// NewEdit returns an edit that may touch any machine, and so must not run beside another.
func NewEdit(st *State) *Edit {
	e := &Edit{
		st: st, books: &st.ledger, block: wholeCluster,
		stamps: make([]uint32, len(st.standing)), epoch: 1, tally: newTally(st.Problem),
	}
	e.pending.reset(len(st.weights))
	e.after.reset(len(st.weights))
	return e
}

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
		if path[i] = path[0]; i >= w {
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
	if st.zoned && e.crossesForeignZone(s, path) {
		e.refused = true
		return
	}
	e.steps = append(e.steps, step{s, first})
	for w := range st.layers {
		e.paths = append(e.paths, st.layers[w].at[s])
	}
	e.lay(s, first, path)
}

func (e *Edit) crossesForeignZone(s model.ShardID, path []model.MachineID) bool {
	st := e.st
	if g := st.Problem.Shards[s].Group; st.MaxPerZone[g] == 0 || e.mayCrossZones(g) {
		return false
	}
	for w, m := range path {
		if st.zoneOf(m) != st.layers[w].zone[s] {
			return true
		}
	}
	return false
}

// Exchange marks the kept machine leaving as returned, and keeps the closed one staying in its place.
// Both must be payers of one quota class. The shards on leaving are stranded until they are moved.
func (e *Edit) Exchange(leaving, staying model.MachineID) {
	for _, m := range [...]model.MachineID{leaving, staying} {
		e.st.setClosed(m, m == leaving)
		e.flipped = append(e.flipped, m)
		e.touch(m)
	}
}

func (e *Edit) touch(m model.MachineID) {
	if e.stamps[m] != e.epoch {
		e.stamps[m] = e.epoch
		e.touched = append(e.touched, touch{machine: m})
	}
}

// Judge reports whether the edited plan is safe and within budget. If so it sets Change.
func (e *Edit) Judge() bool {
	e.Judged++
	if e.fault().kind != noFault {
		return false
	}
	e.rate()
	return true
}

func (e *Edit) rate() {
	st := e.st
	e.Change = Score{Severity: e.pending.severity, Cost: e.pending.price, Moves: e.pending.moves}
	for i := range e.touched {
		t := &e.touched[i]
		st.rate(t.machine, &t.standing, e.tally)
		was := &st.standing[t.machine]
		e.Change.Cost += t.cost - was.cost
		e.Change.Heat += t.heat - was.heat
		e.Change.Severity.add(&t.severity, 1)
		e.Change.Severity.add(&was.severity, -1)
		if e.Work += workPerMachine; st.tangled[t.machine] {
			e.Work += workPerViolationCheck * int64(len(st.visitors[t.machine]))
		}
	}
}

// Mends returns -1, 0 or 1 as the judged edit worsens, keeps or lessens the violations.
func (e *Edit) Mends() int { return -e.Change.Severity.Compare(&Severity{}) }

// Hot reports whether the judged edit makes or worsens a hot spot.
func (e *Edit) Hot() bool { return e.Change.Heat > Noise }

// Charged returns the judged edit's change in cost, with the tariff on its moves.
func (e *Edit) Charged(tariff *Tariff) float64 {
	change := e.Change.Cost + tariff.On(e.pending.moves, e.pending.moved)
	for i := 0; tariff.Stress != nil && i < len(e.touched); i++ {
		t := &e.touched[i]
		change += float64(tariff.Stress[t.machine] * (t.cost - e.st.standing[t.machine].cost))
	}
	return change
}

// Acceptable reports whether the judged edit mends a violation or cools a hot spot, or else worsens
// neither and changes the cost with the tariff by less than threshold.
func (e *Edit) Acceptable(tariff *Tariff, threshold float64) bool {
	mends := e.Mends()
	return mends > 0 || mends == 0 && !e.Hot() && (e.Change.Heat < -Noise || e.Charged(tariff) < threshold)
}

// Commit keeps an edit that Judge has just found safe.
func (e *Edit) Commit() {
	for i := range e.touched {
		e.st.standing[e.touched[i].machine] = e.touched[i].standing
	}
	e.pending.severity = e.Change.Severity
	e.books.add(&e.pending)
	e.end()
}

// Rollback undoes the edit.
func (e *Edit) Rollback() {
	layers := len(e.st.layers)
	for i, step := range slices.Backward(e.steps) {
		e.lay(step.shard, step.first, e.paths[i*layers:][:layers])
	}
	for _, m := range slices.Backward(e.flipped) {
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
	e.steps, e.paths, e.flipped, e.touched, e.refused = e.steps[:0], e.paths[:0], e.flipped[:0], e.touched[:0], false
	e.pending.reset(0)
	if e.epoch++; e.epoch == 0 {
		clear(e.stamps)
		e.epoch = 1
	}
}
