package lagrange

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/bound/bundle"
	"github.com/sra/sra/internal/bound/relax"
	"github.com/sra/sra/model"
)

const (
	// Prices move between the batches of a round, or every machine would want the same item.
	batchesPerRound, leastBatch = 16, 8
)

// ascent is the dual ascent that looks for a relaxation's prices. The master's rows are the items, the budgets and the
// quotas, and its blocks are the machines, or a sample that stands for them.
type ascent struct {
	*relaxation
	master  bundle.Master
	share   float64 // of the pool that is in the sample
	rowOf   []int32 // per node
	blockOf map[int32]int
	batches [][]int32      // of sampled machines, each at one zoom level
	terms   [2]relax.Curve // scratch
}

// newAscent starts from the current prices, with every stride-th machine in the sample.
func newAscent(x *relaxation, stride int, step float64) *ascent {
	a := &ascent{relaxation: x, rowOf: make([]int32, x.nodes()), blockOf: map[int32]int{}}
	sample := x.pickSample(stride)
	a.master = bundle.Master{Blocks: make([][]bundle.Column, len(sample)), StepSize: step}
	for block, i := range sample {
		a.blockOf[i] = block
	}
	a.share = shareOf(x.Pool, sample)
	a.addRows(sample)
	byLevel := map[*level][]int32{}
	for _, i := range sample {
		byLevel[x.subproblems[i].level] = append(byLevel[x.subproblems[i].level], i)
	}
	for _, z := range x.levels {
		a.batches = slices.AppendSeq(a.batches, slices.Chunk(byLevel[z], max(leastBatch, len(sample)/batchesPerRound)))
	}
	slices.SortFunc(a.batches, func(x, y []int32) int { return cmp.Compare(x[len(x)/2], y[len(y)/2]) })

	// A block starts with its first column: borrowed machines go back, and the others do nothing.
	a.offerReturns(true)
	for _, i := range sample {
		if s := &x.subproblems[i]; s.load().within(s.most) {
			a.offerSolution(i)
		}
	}
	a.offerReturns(false)
	return a
}

// addRows gives the sample its share of the pool's shards, budgets and quotas.
func (a *ascent) addRows(sample []int32) {
	m, share := &a.master, a.share
	unit := 0.0 // points: the imbalance of 1% of the grid on the mean machine
	for _, i := range sample {
		unit += a.subproblems[i].slope.dot(a.subproblems[i].level.zoom) * float64(a.size) / float64(200*len(sample))
	}
	unit = max(unit, 1e-9)
	rare := 0.1 * float64(a.Shards) / float64(max(1, len(a.items)))
	for _, g := range a.items {
		a.rowOf[g.node] = m.AddRow(bundle.Row{
			Low: math.Inf(-1), High: a.highestPrice(&g), Centre: a.prices[g.node],
			Scale: unit / (share * (g.weight + rare)), Residual: share * g.weight,
		})
	}
	a.AddSharedRows(m, a.budgetPrices, a.quotaPrices, unit, share)
	for q, owed := range a.Quotas {
		for _, i := range owed.Payers {
			// The sample owes exactly as many machines as are borrowed in it.
			if _, sampled := a.blockOf[i]; a.Borrowed(i) && sampled {
				m.Add(a.quotaRow(q), share-1)
			} else if a.Borrowed(i) {
				m.Add(a.quotaRow(q), share)
			}
		}
	}
	for _, i := range sample {
		for _, demand := range a.subproblems[i].own {
			a.addItems(demand.over(a.subproblems[i].level.zoom), -1)
		}
		m.Shift(&bundle.Column{Entries: m.Collect()}, 1)
	}
	for _, s := range a.MustMove {
		a.AddUse(m, len(a.items), s, share)
	}
	m.Shift(&bundle.Column{Entries: m.Collect()}, 1)
}

func (a *ascent) quotaRow(q int) int32 { return int32(len(a.items) + len(a.Budgets) + q) }

func (a *ascent) addItems(demand point, amount float64) {
	nodes, weights := a.corners(demand)
	for c, node := range nodes {
		if node > 0 && weights[c] > 0 {
			a.master.Add(a.rowOf[node], amount*weights[c])
		}
	}
	a.master.Steps += 20
}

// addDeparture returns the price of the move.
func (a *ascent) addDeparture(s model.ShardID, demand point, share float64) float64 {
	a.addItems(demand, share)
	a.AddUse(&a.master, len(a.items), s, share)
	return share * a.moves * a.MovePrice(s)
}

// addArrivals takes a portion of arrivals apart into its items, and returns its charge for overflow.
func (a *ascent) addArrivals(z *level, arrived portion) (charge float64) {
	t := z.table
	nodes, weights := a.corners(arrived.load)
	for c, node := range nodes {
		share := weights[c] * arrived.share
		for ; node > 0 && share > 0 && t.value[node] > unreachable; node = int(t.from[node]) {
			g := &t.items[t.last[node]]
			a.addItems(g.demand().over(z.zoom), -share)
			charge += share * (t.value[t.from[node]] + g.price - t.value[node])
		}
	}
	return charge
}

func (a *ascent) offerReturns(borrowed bool) {
	for q, owed := range a.Quotas {
		for _, i := range owed.Payers {
			s := &a.subproblems[i]
			if block, sampled := a.blockOf[i]; sampled && !s.stuck && a.Borrowed(i) == borrowed {
				cost := 0.0
				for n, demand := range s.own {
					cost += a.addDeparture(s.shards[n], demand.over(s.level.zoom), 1)
				}
				a.master.Add(a.quotaRow(q), 1)
				a.master.Offer(block, bundle.Column{Cost: cost, Entries: a.master.Collect(), Permanent: true})
			}
		}
	}
}

// offerSolution gives the master the last solution of a subproblem.
func (a *ascent) offerSolution(i int32) {
	s := &a.subproblems[i]
	s.setTerms(&a.terms)
	over := s.load().plus(-1, s.goal)
	cost := a.terms[0].At(over[0]) + a.terms[1].At(over[1])
	for n, left := range s.left {
		if left > 0 {
			cost += a.addDeparture(s.shards[n], s.own[n].over(s.level.zoom), float64(left))
		}
	}
	for _, arrived := range s.arrived {
		cost += a.addArrivals(s.level, arrived)
	}
	a.master.Offer(a.blockOf[i], bundle.Column{Cost: cost, Entries: a.master.Collect()})
}

// round solves the subproblem of each sampled machine once.
func (a *ascent) round() {
	m := &a.master
	for _, batch := range a.batches {
		z := a.subproblems[batch[0]].level
		a.setPrices(m.Prices)
		a.fillTable(z)
		if !a.solve(z, batch, roundEffort) {
			return
		}
		for _, i := range batch {
			a.offerSolution(i)
			m.Balance(a.blockOf[i])
		}
		m.Average(float64(len(batch)) / float64(len(m.Blocks)))
	}
}
