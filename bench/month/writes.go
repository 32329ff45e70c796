package month

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	dailyPerNode = 95.0 // GiB of primaries that each hot node takes in a day
	shardSize    = 45.0 // GiB at which a service gets another shard, or rolls over by size
	// swing is the share by which the writes are above their mean at the busiest hour.
	swing, busiestHour = 0.5, 14
)

// service writes one series of indexes.
type service struct {
	name    string
	daily   float64 // GiB in a usual day
	hour    int     // of its daily rollover
	busy    float64 // the factor on today's writes
	indexes int     // created so far
	writing []*shard
}

// shard has a primary and one replica.
type shard struct {
	index  string
	number int
	born   int     // the hour
	size   float64 // GiB
	writes float64 // GiB in this hour
	tier   int
	copies [2]*replica
}

// addServices draws two for each hot node: a few large ones, and many small.
func (c *cluster) addServices() {
	total := 0.0
	for i := range 2 * c.Nodes {
		s := &service{name: fmt.Sprintf("logs-app%d", i), daily: min(12, math.Exp(c.traffic.ExpFloat64()/1.1)-0.92)}
		if c.Rollover == Staggered {
			s.hour = c.traffic.IntN(24)
		}
		c.services, total = append(c.services, s), total+s.daily
	}
	for _, s := range c.services {
		s.daily *= dailyPerNode * float64(c.Nodes) / total
	}
}

// write adds the past hour's data, and returns the shards of the indexes that are created now.
func (c *cluster) write(s *service) (created []*shard) {
	for _, shard := range s.writing {
		shard.size, shard.writes = shard.size+shard.writes, 0
	}
	newDay := c.hour%24 == s.hour
	if newDay {
		s.busy = 1.1 * math.Exp(0.15*c.traffic.NormFloat64())
		if weekend := c.hour/24%7 >= 5; weekend {
			s.busy *= 0.7
		}
	}
	full := slices.ContainsFunc(s.writing, func(shard *shard) bool { return shard.size >= shardSize })
	if c.Rollover == BySize && (full || s.writing == nil) || c.Rollover != BySize && newDay {
		created = c.rollOver(s)
	}
	rate := 1 + swing*math.Cos(2*math.Pi*float64(c.hour-busiestHour)/24)
	for _, shard := range s.writing {
		shard.writes = s.daily * s.busy * rate / 24 / float64(len(s.writing))
	}
	return created
}

func (c *cluster) rollOver(s *service) []*shard {
	s.indexes++
	name := s.name + time.Date(2026, time.January, 1, c.hour, 0, 0, 0, time.UTC).Format("-2006.01.02")
	if c.Rollover == BySize {
		name = fmt.Sprintf(".ds-%s-%06d", name, s.indexes)
	}
	s.writing = nil
	for number := range int(math.Ceil(s.daily / shardSize)) {
		created := &shard{index: name, number: number, born: c.hour}
		created.copies = [2]*replica{{shard: created}, {shard: created}}
		s.writing = append(s.writing, created)
	}
	return s.writing
}
