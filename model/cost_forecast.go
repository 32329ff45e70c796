package model

import "time"

// What a move gains ends when its shard leaves, so the shorter that stays, the more the move must gain.
// These were set with sra bench month and like simulations.
const (
	// The price holds as it is for a shard that stays for lasting, or for generations times the longest stay in its pool.
	lasting, generations = 100 * Day, 4.5
	// A pool that is written to has little left to foresee by the end of the horizon, so its moves seem to gain less.
	// With a week in the hot tier, today's index pays three times the price, and one with two days left ten times.
	writtenGenerations = 3
	// A shard that is complete, and gone by tomorrow, pays that many times more again.
	goneByTomorrow = 4
	mostBrevity    = 128
)

// A plan is expected to take planStretch times as long as its busiest machine must copy, and at least leastPlan.
const planStretch, leastPlan = 2, time.Hour

// foresee works out, for each pool, the stay from which a move pays only its price. It also keeps the whole
// weight of a resource on a machine that is too full, now or at its peak, though the slices have most of it.
func (c *Cost) foresee() {
	p := c.measure.problem
	c.paybacks = make([]float64, len(p.Pools))
	written := p.writtenPools()
	for _, shard := range p.Shards {
		if shard.Forecast == nil {
			continue
		}
		stays := generations
		if written[shard.Pool] {
			stays = writtenGenerations
		}
		c.paybacks[shard.Pool] = max(c.paybacks[shard.Pool], min(stays*float64(shard.Forecast.StaysFor), float64(lasting)))
	}
	for r, resource := range p.Resources {
		if slice := resource.Slice; slice != nil && slice.Peak {
			c.overfillPrices[r] /= presentShare
		} else if slice != nil && resource.Weight > 0 {
			c.overfillPrices[slice.Of] += overfillPrice * resource.Weight / p.Resources[slice.Of].Weight
		}
	}
}

// brevity returns the factor on the price of moving shard s.
func (c *Cost) brevity(s ShardID) float64 {
	shard := &c.measure.problem.Shards[s]
	f := shard.Forecast
	if f == nil || f.StaysFor == 0 {
		return 1
	}
	factor := max(1, c.paybacks[shard.Pool]/float64(f.StaysFor))
	if f.GrowsFor == 0 && f.Leaves(Day) {
		factor *= goneByTomorrow
	}
	return min(factor, mostBrevity)
}

// likelyDuration returns how long a plan is expected to run.
func (c *Cost) likelyDuration() time.Duration {
	if !c.Network.Timed {
		return leastPlan
	}
	seconds := min(planStretch*c.bottleneck, lasting.Seconds())
	return max(leastPlan, time.Duration(seconds*float64(time.Second)))
}
