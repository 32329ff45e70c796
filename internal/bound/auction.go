package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/model"
)

const (
	// Prices move between the batches of a round, or every machine would want the same good.
	batchesPerRound, leastBatch = 16, 8
	quotaGain                   = 4
)

// auction looks for the prices of a market. The master's rows are the goods, the budgets and the
// quotas, and its blocks are the bidders: all machines, or a sample that stands for them.
type auction struct {
	*market
	master  master
	share   float64 // of the pool that bids
	rowOf   []int32 // per node
	blockOf map[int32]int
	batches [][]int32 // of bidders, each from one hall
}

// newAuction starts from the posted prices, with every stride-th machine bidding.
func newAuction(k *market, stride int, pace float64) *auction {
	a := &auction{market: k, rowOf: make([]int32, k.nodes()), blockOf: map[int32]int{}}
	bidders := k.sample(stride)
	a.master = master{blocks: make([][]option, len(bidders)), pace: pace}
	for block, i := range bidders {
		a.blockOf[i] = block
	}
	a.share = k.shareOf(bidders)
	a.addRows(bidders)
	byHall := map[*hall][]int32{}
	for _, i := range bidders {
		byHall[k.stalls[i].hall] = append(byHall[k.stalls[i].hall], i)
	}
	for _, h := range k.halls {
		a.batches = slices.AppendSeq(a.batches, slices.Chunk(byHall[h], max(leastBatch, len(bidders)/batchesPerRound)))
	}
	slices.SortFunc(a.batches, func(x, y []int32) int { return cmp.Compare(x[len(x)/2], y[len(y)/2]) })

	// A block starts with its first option: borrowed machines go back, and the others do nothing.
	a.offerReturns(true)
	for _, i := range bidders {
		if s := &k.stalls[i]; s.load().within(s.top) {
			a.offerTrade(i)
		}
	}
	a.offerReturns(false)
	return a
}

// addRows gives the bidders their share of the pool's shards, budgets and quotas.
func (a *auction) addRows(bidders []int32) {
	m, share := &a.master, a.share
	unit := 0.0 // points: the imbalance of 1% of the grid on the mean machine
	for _, i := range bidders {
		unit += a.stalls[i].slope.dot(a.stalls[i].hall.zoom) * float64(a.size) / float64(200*len(bidders))
	}
	unit = max(unit, 1e-9)
	rare := 0.1 * float64(a.shards) / float64(max(1, len(a.goods)))
	for _, g := range a.goods {
		a.rowOf[g.node] = m.addRow(row{
			low: math.Inf(-1), high: a.highestPrice(&g), centre: a.prices[g.node],
			gain: unit / (share * (g.supply + rare)), surplus: share * g.supply,
		})
	}
	a.addSharedRows(m, a.tolls, a.refunds, unit, share)
	for q, owed := range a.quotas {
		for _, i := range owed.payers {
			// The bidders owe exactly as many machines as are borrowed among them.
			if _, bids := a.blockOf[i]; a.borrowed(i) && bids {
				m.add(a.quotaRow(q), share-1)
			} else if a.borrowed(i) {
				m.add(a.quotaRow(q), share)
			}
		}
	}
	for _, i := range bidders {
		for _, demand := range a.stalls[i].own {
			a.addGoods(demand.over(a.stalls[i].hall.zoom), -1)
		}
		m.shift(&option{entries: m.collect()}, 1)
	}
	for _, s := range a.homeless {
		a.addUse(m, len(a.goods), s, share)
	}
	m.shift(&option{entries: m.collect()}, 1)
}

func (a *auction) quotaRow(q int) int32 { return int32(len(a.goods) + len(a.budgets) + q) }

func (a *auction) addGoods(demand point, amount float64) {
	nodes, weights := a.corners(demand)
	for c, node := range nodes {
		if node > 0 && weights[c] > 0 {
			a.master.add(a.rowOf[node], amount*weights[c])
		}
	}
	a.master.steps += 20
}

func (a *auction) addDeparture(s model.ShardID, demand point, share float64) {
	a.addGoods(demand, share)
	a.addUse(&a.master, len(a.goods), s, share)
}

// addPurchase takes a purchase apart into its goods, and returns its charge for overflow.
func (a *auction) addPurchase(h *hall, bought purchase) (charge float64) {
	t := h.table
	nodes, weights := a.corners(bought.load)
	for c, node := range nodes {
		share := weights[c] * bought.share
		for ; node > 0 && share > 0 && t.worth[node] > unreachable; node = int(t.from[node]) {
			g := &t.goods[t.last[node]]
			a.addGoods(g.demand().over(h.zoom), -share)
			charge += share * (t.worth[t.from[node]] + g.price - t.worth[node])
		}
	}
	return charge
}

func (a *auction) offerReturns(borrowed bool) {
	for q, owed := range a.quotas {
		for _, i := range owed.payers {
			s := &a.stalls[i]
			if block, bids := a.blockOf[i]; bids && !s.stuck && a.borrowed(i) == borrowed {
				for n, demand := range s.own {
					a.addDeparture(s.shards[n], demand.over(s.hall.zoom), 1)
				}
				a.master.add(a.quotaRow(q), 1)
				a.master.offer(block, option{entries: a.master.collect(), lasting: true})
			}
		}
	}
}

// offerTrade gives the master the last trade of a stall.
func (a *auction) offerTrade(i int32) {
	s := &a.stalls[i]
	over := s.load().plus(-1, s.need)
	cost := s.slope.dot(point{math.Abs(over[0]), math.Abs(over[1])})
	for n, left := range s.left {
		if left > 0 {
			a.addDeparture(s.shards[n], s.own[n].over(s.hall.zoom), float64(left))
		}
	}
	for _, bought := range s.bought {
		cost += a.addPurchase(s.hall, bought)
	}
	a.master.offer(a.blockOf[i], option{cost: cost, entries: a.master.collect()})
}

// round lets every bidder trade once.
func (a *auction) round() {
	m := &a.master
	for _, batch := range a.batches {
		h := a.stalls[batch[0]].hall
		a.post(m.prices)
		if a.open(h); !a.trade(h, batch, bidZeal) {
			return
		}
		for _, i := range batch {
			a.offerTrade(i)
			m.balance(a.blockOf[i])
		}
		m.average(float64(len(batch)) / float64(len(m.blocks)))
	}
}
