package sra

import (
	"math"

	"github.com/sra/sra/internal/search"
)

const (
	// The surcharge on a move falls from firstSurcharge × the mean shard's size to the lesser of
	// lastSurcharge × that size and lastOfMedian × the cost of the median machine. So it goes as low
	// as the cluster can be balanced, and no lower. Where moves have a price, it stops at
	// lastOfPrice × that.
	firstSurcharge = 0.5
	lastSurcharge  = 0.002
	lastOfMedian   = 0.1
	lastOfPrice    = 0.2

	// Tables grow as trades get rarer, since each trade outdates two.
	firstBundles, lastBundles = 24, 96

	// quench is the progress of an anneal from which it takes only trades that gain.
	quench = 0.97
)

// climate says how boldly an anneal searches. Heat is the temperature as a share of the surcharge.
// Heat and stress both buy balance with moves, so there is less of them where moves are scarce.
type climate struct {
	firstHeat, lastHeat float64
	stress              float64 // the most by which a machine's cost is overweighted, as a share of it
}

func frugalClimate() climate { return climate{firstHeat: 0.15, lastHeat: 0.03, stress: 0.8} }

// freeClimate is hotter the more work there is, per machine, to cool down in.
func freeClimate(work int64) climate {
	const littleWork, muchWork = 2e6, 5e7
	wealth := min(1, max(0, math.Log(float64(work)/littleWork)/math.Log(muchWork/littleWork)))
	return climate{firstHeat: between(0.17, 0.5, wealth), lastHeat: 0.07, stress: 3}
}

// between goes from one value to another by equal ratios as share goes from 0 to 1.
func between(from, to, share float64) float64 { return from * math.Pow(to/from, share) }

// schedule cools an anneal. Its point runs from 0, hot, to 1.
type schedule struct {
	climate
	size, price float64 // of the mean shard, and of its move

	point     float64
	surcharge float64 // the least that a move must gain, its price included
}

func newSchedule(st *search.State, work int64) schedule {
	size := max(st.Measure.MeanSize(), search.Noise)
	c := schedule{climate: frugalClimate(), size: size, price: st.MinGain() * size}
	if st.Budgeted() {
		c.stress = 0
	} else if c.price == 0 {
		c.climate = freeClimate(work / int64(len(st.Problem.Machines)))
	}
	c.surcharge = float64(firstSurcharge*size) + c.price
	return c
}

// advance cools to a later point, aiming afresh at the end that the median machine's cost suggests.
func (c *schedule) advance(point, median float64) {
	last := max(min(lastSurcharge*c.size, lastOfMedian*median), lastOfPrice*c.price, search.Noise)
	c.surcharge = between(c.surcharge, min(last, c.surcharge), (point-c.point)/(1-c.point))
	c.point = point
}

// temperature is lower under a budget's toll: the few moves that can pay it seldom compete.
func (c *schedule) temperature(toll float64) float64 {
	return between(c.firstHeat, c.lastHeat, c.point) * c.surcharge / (1 + toll/c.size)
}

// bundles is a multiple of 8, so that the tables' layout seldom changes.
func (c *schedule) bundles() int { return int(between(firstBundles, lastBundles, c.point)+4) / 8 * 8 }
