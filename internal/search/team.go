package search

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/sra/sra/model"
)

// Block is a set of kept machines of one pool that one thread has to itself for a round.
type Block struct {
	Machines []model.MachineID
	Edit     *Edit // may move shards only among Machines, and only in their last move
	Rand     *rand.Rand
	Worker   int // below Team.Workers: for the caller's own scratch memory
}

// Team runs rounds of search on disjoint blocks of machines. The blocks, their random streams and
// their shares of the budget depend on the seed alone, and their results are merged in order, so
// the plan does not depend on the number of threads.
type Team struct {
	st      *State
	rng     *rand.Rand
	dealer  dealer
	workers []*worker
	books   []ledger // per block
	largest []int64  // per resource: the largest demand
}

type worker struct {
	block  Block
	source rand.PCG
	_      [cacheLine]byte
}

func newTeam(st *State, rng *rand.Rand, threads int) *Team {
	t := &Team{st: st, rng: rng, dealer: newDealer(st), largest: make([]int64, len(st.weights))}
	for i := range min(threads, blockCount(len(st.standing))+len(st.Problem.Pools)-1) {
		w := &worker{block: Block{Edit: NewEdit(st), Worker: i}}
		w.block.Rand = rand.New(&w.source)
		t.workers = append(t.workers, w)
	}
	for i, amount := range st.Problem.Demand.Values {
		t.largest[i%len(t.largest)] = max(t.largest[i%len(t.largest)], amount)
	}
	return t
}

// Workers returns the number of threads.
func (t *Team) Workers() int { return len(t.workers) }

// Round draws new blocks and calls visit for each, several at a time. It returns the work that the
// visits have added to their edits, and its own.
func (t *Team) Round(visit func(*Block)) int64 {
	blocks := t.dealer.deal(t.rng)
	for len(t.books) < len(blocks) {
		t.books = append(t.books, ledger{})
	}
	t.shareBudget(len(blocks), 1)
	seed := t.rng.Uint64()
	var next atomic.Int32
	run := func(w *worker) {
		for i := next.Add(1) - 1; int(i) < len(blocks); i = next.Add(1) - 1 {
			w.source.Seed(seed, uint64(i))
			w.block.Machines, w.block.Edit.block, w.block.Edit.books = blocks[i], i, &t.books[i]
			visit(&w.block)
		}
	}
	var running sync.WaitGroup
	for _, w := range t.workers[1:max(1, min(len(t.workers), len(blocks)))] {
		running.Go(func() { run(w) })
	}
	run(t.workers[0])
	running.Wait()

	t.shareBudget(len(blocks), -1)
	for i := range blocks {
		t.st.ledger.add(&t.books[i])
	}
	work := workPerRound + workPerDeal*int64(len(t.st.standing))
	for _, w := range t.workers {
		work += w.block.Edit.Work
		w.block.Edit.Work = 0
	}
	return work
}

const (
	workPerRound = 2000
	workPerDeal  = 120 // per machine
)

// shareBudget deals out what is left of the budgets. With sign 1 it opens each block's books with
// all of a budget spent but the block's share; with -1 it takes those entries out again.
func (t *Team) shareBudget(blocks, sign int) {
	st := t.st
	for i := range blocks {
		books := &t.books[i]
		if sign > 0 {
			books.reset(len(st.weights))
		}
		if most := int64(st.Rules.MaxMoves); most != model.Unlimited {
			books.moves += sign * int(most-share(most-int64(st.ledger.moves), 1, i, blocks))
		}
		for r, most := range st.MaxMoved {
			if most != model.NoLimit {
				books.moved[r] += int64(sign) * (most - share(most-st.ledger.moved[r], t.largest[r], i, blocks))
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
