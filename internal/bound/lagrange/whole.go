package lagrange

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/heap"
)

const (
	maxWhole  = 32 // the most shards on a machine that are kept whole; more add up to almost any load
	fewShards = 4  // so few that every set of them is tried
	widestGap = 8  // points of doubt about one machine beyond which it gets no more tries
)

// flip reverses the dual's verdict on one own shard: it stays instead of leaving, or the other way.
type flip struct {
	regret     float64 // what that adds to the dual's bound
	load       point
	leavePrice float64
	bit        uint32
}

// keepSet is a choice of the own shards that stay.
type keepSet struct {
	regret      float64 // of its flips
	load        point
	leavePrices float64
	left        uint32 // a bit per own shard that leaves
	next        int    // the first flip after its last
}

func (k keepSet) with(f *flip, sign float64) keepSet {
	return keepSet{k.regret + sign*f.regret, k.load.plus(sign, f.load), k.leavePrices + sign*f.leavePrice, k.left ^ f.bit, k.next}
}

// keepWhole raises floor, the bound for fractions of shards, by trying sets of whole shards in the order of
// their regret. No set costs less than floor plus its regret, so it may stop at any time. It tries
// up to effort sets for each point between that bound and the best set so far.
func (t *solver) keepWhole(floor, arrivals, effort float64) float64 {
	t.queue = append(t.queue[:0], t.listFlips())
	t.findRowFloors()
	best, bestLeft, bestLoad := math.Inf(1), uint32(0), point{}
	for tried := 0.0; len(t.queue) > 0; tried++ {
		gap := best - floor - t.queue[0].regret
		if gap <= 0 || len(t.own) > fewShards && tried > 2+effort*min(gap, widestGap) {
			break
		}
		set := t.queue[0]
		t.queue = heap.Pop(t.queue, lessRegret)
		if cost, load := t.bestArrival(set.load, best-set.leavePrices, arrivals); cost+set.leavePrices < best {
			best, bestLeft, bestLoad = cost+set.leavePrices, set.left, load
		}
		if set.next < len(t.flips) {
			longer := set.with(&t.flips[set.next], 1)
			longer.next++
			t.queue = heap.Push(t.queue, longer, lessRegret)
			if set.next > 0 {
				t.queue = heap.Push(t.queue, longer.with(&t.flips[set.next-1], -1), lessRegret)
			}
		}
		t.steps += 120
	}
	if best < math.Inf(1) {
		t.arrived = [3]portion{{bestLoad, 1}}
		for s := range t.left {
			t.left[s] = float32(bestLeft >> s & 1)
		}
	}
	if len(t.queue) > 0 {
		return min(best, floor+t.queue[0].regret)
	}
	return best
}

// listFlips sorts the flips by regret, and returns the set without any.
func (t *solver) listFlips() (set keepSet) {
	t.flips = t.flips[:0]
	for s, demand := range t.own {
		leavePrice, bit := t.leavePrices[s], uint32(1)<<s
		if regret := t.dual.dot(demand) - leavePrice; regret > 0 {
			set.leavePrices, set.left = set.leavePrices+leavePrice, set.left|bit
			t.flips = append(t.flips, flip{regret, demand, -leavePrice, bit})
		} else {
			set.load = set.load.plus(1, demand)
			t.flips = append(t.flips, flip{-regret, point{}.plus(-1, demand), leavePrice, bit})
		}
	}
	slices.SortFunc(t.flips, func(a, b flip) int { return cmp.Compare(a.regret, b.regret) })
	t.steps += 40 * len(t.flips)
	return set
}

func lessRegret(a, b keepSet) bool { return a.regret < b.regret }
