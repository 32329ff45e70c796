package sra

import (
	"math"

	"github.com/sra/sra/internal/search/state"
)

const (
	// The penalty on a move falls from firstPenalty × the mean shard's size to the lesser of
	// lastPenalty × that size and lastOfMedian × the cost of the median machine. So it goes as low
	// as the cluster can be balanced, and no lower.
	firstPenalty = 0.5
	lastPenalty  = 0.002
	lastOfMedian = 0.1

	// Tables grow as trades get rarer, since each trade outdates two.
	firstBundles, lastBundles = 24, 96
	// Machines of more than usualShards have larger tables in proportion, up to mostGrowth times.
	usualShards, mostGrowth = 16, 4

	// quench is the progress of an anneal from which it takes only trades that gain.
	quench = 0.97
)

// annealing says how boldly an anneal searches. Its temperatures are shares of the penalty.
// Temperature and adaptive weights both buy balance with moves, so there is less of them where moves are scarce.
type annealing struct {
	firstTemperature, lastTemperature float64
	mostWeight                        float64 // the most by which a machine's cost is overweighted, as a share of it
	matchFrom, matchShare             float64 // from this point on, matches have that share of the work
}

// budgetAnnealing is for moves that come out of a budget.
func budgetAnnealing() annealing {
	return annealing{firstTemperature: 0.15, lastTemperature: 0.03, matchFrom: 0.6, matchShare: 0.3}
}

// freeAnnealing is hotter the more work there is, per machine, to cool down in.
func freeAnnealing(work float64) annealing {
	const littleWork, muchWork = 2e6, 5e7
	share := min(1, max(0, math.Log(work/littleWork)/math.Log(muchWork/littleWork)))
	return annealing{firstTemperature: between(0.17, 0.5, share), lastTemperature: 0.07, mostWeight: 3, matchFrom: 0.4, matchShare: 0.6}
}

// between goes from one value to another by equal ratios as share goes from 0 to 1.
func between(from, to, share float64) float64 { return from * math.Pow(to/from, share) }

// schedule cools an anneal of free moves. Its point runs from 0, hot, to 1.
type schedule struct {
	annealing
	size   float64 // of the mean shard
	growth float64 // of the tables

	point   float64
	penalty float64 // the least that a move must gain
}

func newSchedule(st *state.State, work float64) schedule {
	size := max(st.Measure.MeanSize(), state.Noise)
	c := schedule{annealing: budgetAnnealing(), size: size, penalty: firstPenalty * size}
	c.growth = min(max(1, float64(len(st.Problem.Shards))/float64(usualShards*st.Machines())), mostGrowth)
	if !st.Budgeted() {
		c.annealing = freeAnnealing(work / float64(len(st.Problem.Machines)))
	}
	return c
}

// advance cools to a later point, aiming afresh at the end that the median machine's cost suggests.
func (c *schedule) advance(point, median float64) {
	last := max(min(lastPenalty*c.size, lastOfMedian*median), state.Noise)
	c.penalty = between(c.penalty, min(last, c.penalty), (point-c.point)/(1-c.point))
	c.point = point
}

// temperature is lower under a budget's shadow price: the few moves that can pay it seldom compete.
func (c *schedule) temperature(shadowPrice float64) float64 {
	return between(c.firstTemperature, c.lastTemperature, c.point) * c.penalty / (1 + shadowPrice/c.size)
}

// bundles is a multiple of 8, so that the tables' layout seldom changes.
func (c *schedule) bundles() int {
	return int(float64(c.growth*between(firstBundles, lastBundles, c.point))+4) / 8 * 8
}
