package model

// Buckets lists shards by machine, group or index, in two flat arrays.
type Buckets struct {
	starts []int32
	shards []ShardID
}

// ShardsBy sorts the shards of p into count buckets. Those with a negative key are left out.
func (p *Problem) ShardsBy(count int, key func(ShardID) int32) Buckets {
	starts := make([]int32, count+2)
	for s := range p.Shards {
		if k := key(ShardID(s)); k >= 0 {
			starts[k+2]++
		}
	}
	for k := 2; k < len(starts); k++ {
		starts[k] += starts[k-1]
	}
	// Filling bucket k advances starts[k+1] from its start to its end, which is the next one's start.
	shards := make([]ShardID, starts[count+1])
	for s := range p.Shards {
		if k := key(ShardID(s)); k >= 0 {
			shards[starts[k+1]] = ShardID(s)
			starts[k+1]++
		}
	}
	return Buckets{starts: starts, shards: shards}
}

// Of returns the shards of bucket k, in rising order.
func (b Buckets) Of(k int32) []ShardID { return b.shards[b.starts[k]:b.starts[k+1]] }
