package operator

import (
	"slices"

	"github.com/sra/sra/internal/search"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// node is a place in the residual graph of the counts, which is never built. The shards come first: a
// path that reaches one has to move it. Then come the machines: a path that reaches one has left it a
// shard too many. The sink takes that shard where the machine's range allows, and hands one on from any
// machine that can spare it.
type node int32

// goal is where a path ends: at a node or, for the node arrival, with a move of an index to a machine.
type goal struct {
	node    node
	index   model.IndexID
	machine model.MachineID
}

type pathMove struct {
	shard model.ShardID
	wave  int
	to    model.MachineID
}

// label says how a search has reached a node.
type label struct {
	search int32 // its number
	parent node
	moves  int32 // that the path adds to the plan
	wave   int8  // of the parent's move, if that is a shard
	done   bool
}

// pathFinder looks for the path that adds the fewest moves, best first.
type pathFinder struct {
	search  *search.Search
	st      *state.State
	stop    func() bool
	members model.Buckets
	avoided []pathMove

	searches int32
	goal     goal
	labels   []label
	queues   [][]node // by moves
	least    int      // no earlier queue has a node
	// deadEnd marks all that the last failed search reached. No path leads out of it.
	deadEnd []bool
}

func newPathFinder(s *search.Search, stop func() bool) *pathFinder {
	f := &pathFinder{search: s, st: s.State, stop: stop, members: rangedMembers(s.State.Problem)}
	f.labels, f.deadEnd = make([]label, f.arrival()+1), make([]bool, f.arrival()+1)
	return f
}

func (f *pathFinder) machine(m model.MachineID) node { return node(len(f.st.Problem.Shards)) + node(m) }
func (f *pathFinder) sink() node                     { return f.machine(model.MachineID(f.st.Machines())) }
func (f *pathFinder) arrival() node                  { return f.sink() + 1 }

// find returns the moves of a path, the last first, or none.
func (f *pathFinder) find(from node, to goal) []pathMove {
	f.goal = to
	if f.deadEnd[from] && !f.goalInDeadEnd() {
		return nil
	}
	for i := range f.queues {
		f.queues[i] = f.queues[i][:0]
	}
	f.searches++
	f.reach(from, label{parent: from})
	for end := &f.labels[to.node]; !f.stop(); {
		// Any path adds a move, unless it only rearranges earlier ones.
		if end.search == f.searches && (end.done || end.moves <= 1) {
			return f.movesTo(to.node)
		}
		if !f.expandNext() {
			f.search.Edit.Work += int64(len(f.labels))
			for n := range f.labels {
				f.deadEnd[n] = f.labels[n].search == f.searches
			}
			break
		}
	}
	return nil
}

func (f *pathFinder) goalInDeadEnd() bool {
	if f.goal.node != f.arrival() {
		return f.deadEnd[f.goal.node]
	}
	return slices.ContainsFunc(f.members.Of(int32(f.goal.index)), func(s model.ShardID) bool {
		return f.deadEnd[s] && mayEndOn(f.st, s, f.goal.machine) && earliestWave(f.search, s, f.goal.machine) > 0
	})
}

func (f *pathFinder) improves(n node, moves int32) bool {
	l := &f.labels[n]
	return l.search != f.searches || !l.done && moves < l.moves
}

func (f *pathFinder) reach(n node, l label) {
	if !f.improves(n, l.moves) {
		return
	}
	l.search = f.searches
	queue := int(max(0, l.moves))
	for len(f.queues) <= queue {
		f.queues = append(f.queues, nil)
	}
	f.labels[n], f.queues[queue], f.least = l, append(f.queues[queue], n), min(f.least, queue)
}

// expandNext follows the arcs out of the nearest node, and reports whether one was left.
func (f *pathFinder) expandNext() bool {
	for f.least < len(f.queues) && len(f.queues[f.least]) == 0 {
		f.least++
	}
	if f.least == len(f.queues) {
		return false
	}
	n := f.queues[f.least][0]
	f.queues[f.least] = f.queues[f.least][1:]
	l := &f.labels[n]
	if l.done {
		return true
	}
	l.done = true
	switch {
	case n == f.goal.node:
	case n == f.sink():
		f.expandSink(l.moves)
	case n >= f.machine(0):
		f.expandMachine(model.MachineID(n-f.machine(0)), l.moves)
	default:
		f.expandShard(model.ShardID(n), l.moves)
	}
	return true
}

func (f *pathFinder) movesTo(n node) (moves []pathMove) {
	for ; f.labels[n].parent != n; n = f.labels[n].parent {
		l := &f.labels[n]
		if l.parent >= f.machine(0) {
			continue
		}
		move := pathMove{shard: model.ShardID(l.parent), wave: int(l.wave), to: f.goal.machine}
		if n < f.machine(0) {
			move.to = f.st.End(model.ShardID(n))
		} else if n < f.sink() {
			move.to = model.MachineID(n - f.machine(0))
		}
		moves = append(moves, move)
	}
	return moves
}
