package model

import "time"

// What a move gains ends when its shard leaves, so the shorter that stays, the more the move must gain.
// The price holds as it is for a shard that stays for lasting, or for generations times the longest stay in
// its pool. With a week in the hot tier, today's index pays four times the price, and last Monday's 28 times.
const lasting, generations = 90 * Day, 4

// findPaybacks works out, for each pool, the stay from which a move pays only its price.
func (c *Cost) findPaybacks(options *Options) {
	p := c.measure.problem
	c.shortestStay = max(1, options.nextDay()/2)
	c.paybacks = make([]float64, len(p.Pools))
	for s := range p.Shards {
		if shard := &p.Shards[s]; shard.Forecast != nil {
			stay := max(shard.Forecast.StaysFor, options.nextDay())
			c.paybacks[shard.Pool] = max(c.paybacks[shard.Pool], min(generations*float64(stay), float64(lasting)))
		}
	}
}

// brevity returns the factor on the price of moving shard s.
func (c *Cost) brevity(s ShardID) float64 {
	shard := &c.measure.problem.Shards[s]
	if shard.Forecast == nil || shard.Forecast.StaysFor == 0 {
		return 1
	}
	return max(1, c.paybacks[shard.Pool]/float64(max(shard.Forecast.StaysFor, c.shortestStay)))
}

// likelyDuration returns how long a plan is expected to run.
func (c *Cost) likelyDuration() time.Duration {
	if !c.Network.Timed {
		return leastPlan
	}
	seconds := min(planStretch*c.bottleneck, lasting.Seconds())
	return max(leastPlan, time.Duration(seconds*float64(time.Second)))
}
