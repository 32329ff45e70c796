package search

import (
	"math/rand/v2"

	"github.com/sra/sra/internal/pace"
	"github.com/sra/sra/internal/search/state"
	"github.com/sra/sra/model"
)

// Block is a set of kept machines of one pool that one thread has to itself for a round.
type Block struct {
	Machines []model.MachineID
	Edit     *state.Edit // may move shards only among Machines, and only in their last move
	Rand     *rand.Rand
	Worker   int // below Workers.Count: for the caller's own scratch memory
}

// Workers run rounds of search on disjoint blocks of machines. The blocks, their random streams and
// their shares of the budget depend on the seed alone, and their results are merged in order, so
// the plan does not depend on the number of threads.
type Workers struct {
	st          *state.State
	rng         *rand.Rand
	pace        *pace.Pace
	partitioner partitioner
	workers     []*worker
	totals      []state.Totals // per block
	largest     []int64        // per resource: the largest demand
}

type worker struct {
	block  Block
	source rand.PCG
	_      [state.CacheLine]byte
}

func newWorkers(st *state.State, rng *rand.Rand, pace *pace.Pace) *Workers {
	ws := &Workers{st: st, rng: rng, pace: pace, partitioner: newPartitioner(st), largest: make([]int64, len(st.Problem.Resources))}
	threads := pace.Threads
	if st.SendsElsewhere() {
		threads = 1
	}
	for i := range min(threads, blockCount(st.Machines(), MaxBlock)+len(st.Problem.Pools)-1) {
		w := &worker{block: Block{Edit: state.NewEdit(st), Worker: i}}
		w.block.Rand = rand.New(&w.source)
		ws.workers = append(ws.workers, w)
	}
	for i, amount := range st.Problem.Demand.Values {
		ws.largest[i%len(ws.largest)] = max(ws.largest[i%len(ws.largest)], amount)
	}
	return ws
}

// Count returns the number of threads.
func (ws *Workers) Count() int { return len(ws.workers) }

// Round draws new blocks and calls visit for each, several at a time. It spends the work that the
// visits have added to their edits, and its own.
func (ws *Workers) Round(most int, visit func(*Block)) {
	blocks := ws.partitioner.next(ws.rng, most)
	for len(ws.totals) < len(blocks) {
		ws.totals = append(ws.totals, state.Totals{})
	}
	ws.shareBudget(len(blocks), 1)
	seed := ws.rng.Uint64()
	ws.pace.Parallel(len(ws.workers), len(blocks), 1, func(worker, i int) int64 {
		w := ws.workers[worker]
		w.source.Seed(seed, uint64(i))
		w.block.Machines, w.block.Edit.Work = blocks[i], 0
		w.block.Edit.Confine(int32(i), &ws.totals[i])
		if !ws.pace.Late() { // a round over a huge cluster takes seconds
			visit(&w.block)
		}
		return w.block.Edit.Work
	})
	ws.shareBudget(len(blocks), -1)
	for i := range blocks {
		ws.st.Totals().Add(&ws.totals[i])
	}
	ws.pace.Spend(workPerRound + workPerPartition*int64(ws.st.Machines()))
}

const (
	workPerRound     = 2000
	workPerPartition = 120 // per machine
)

// shareBudget shares out what is left of the budgets. With sign 1 it opens each block's totals with
// all of a budget spent but the block's share; with -1 it takes those entries out again.
func (ws *Workers) shareBudget(blocks, sign int) {
	st := ws.st
	for i := range blocks {
		totals := &ws.totals[i]
		if sign > 0 {
			totals.Reset(len(st.Problem.Resources))
		}
		if most := int64(st.Limits.Rules.MaxMoves); most != model.Unlimited {
			totals.Moves += sign * int(most-share(most-int64(st.Moves()), 1, i, blocks))
		}
		for r, most := range st.Limits.MaxMoved {
			if most != model.NoLimit {
				totals.Moved[r] += int64(sign) * (most - share(most-st.Totals().Moved[r], ws.largest[r], i, blocks))
			}
		}
	}
}

// share returns the part of left for block i. A small remainder goes to few blocks, in portions
// that each still pay for a swap of two shards of the largest size.
func share(left, largest int64, i, blocks int) int64 {
	takers := min(int64(blocks), max(1, left/max(1, 2*largest)))
	if int64(i) >= takers {
		return 0
	}
	return left / takers
}
