package bound

import (
	"cmp"
	"math"
	"slices"
)

// An auction needs about this many rounds. If there is no time for all machines to bid so often, a
// sample does: there are few prices, and only the proof needs every machine.
const (
	wantedRounds              = 24
	leastBidders, mostBidders = 120, 8000
)

// passCost estimates the steps in which every machine of a pool trades once.
func passCost(p *pool, size int) float64 {
	return float64(len(p.machines)*(3000+120*size) + 100*p.shards)
}

// stride returns how many machines each bidder must stand for, if an auction has so many steps left.
func stride(p *pool, size int, left float64) int {
	machines := float64(len(p.machines))
	affordable := machines * (left/passCost(p, size) - 2) / wantedRounds
	return int(math.Ceil(0.9 * machines / min(max(affordable, leastBidders), mostBidders)))
}

// sample picks every stride-th machine of each shape and fullness, in the pool's order.
func (k *market) sample(stride int) (picked []int32) {
	order := make([]int32, len(k.stalls))
	for i := range order {
		order[i] = int32(i)
	}
	if stride == 1 {
		return order
	}
	shape := func(i int32) [3]float64 {
		if k.borrowed(i) {
			return [3]float64{}
		}
		s := &k.stalls[i]
		slope := s.slope.times(s.hall.zoom)
		return [3]float64{slope[0], slope[1], s.room[1] / s.hall.zoom[1]}
	}
	slices.SortFunc(order, func(i, j int32) int {
		x, y := shape(i), shape(j)
		return cmp.Or(slices.Compare(x[:], y[:]), cmp.Compare(i, j))
	})
	for n := min(stride, len(order)) / 2; n < len(order); n += stride {
		picked = append(picked, order[n])
	}
	slices.Sort(picked)
	return picked
}

// shareOf returns the share of the pool's leaves that are in a sample.
func (p *pool) shareOf(sample []int32) float64 {
	all, picked := 0, 0
	for i := range int32(len(p.machines)) {
		if !p.borrowed(i) {
			all++
		}
	}
	for _, i := range sample {
		if !p.borrowed(i) {
			picked++
		}
	}
	if picked == 0 {
		return float64(len(sample)) / float64(len(p.machines))
	}
	return float64(picked) / float64(all)
}
