package series

import "github.com/sra/sra/model"

// unevenCopyCost is the cost of each copy by which a machine's count is uneven. It is more than moving a
// large shard gains, and less than a point above a watermark costs.
const unevenCopyCost = 20

// KeepCountsEven is for a cluster whose balancer is off. It still gives the next indexes to the nodes with the
// fewest copies, so uneven counts would become uneven writes. That is a cost and no rule, since a guess must
// make no violation.
func KeepCountsEven(p *model.Problem) {
	rolling := make([]bool, len(p.Pools))
	for _, shard := range p.Shards {
		rolling[shard.Pool] = rolling[shard.Pool] || shard.Forecast != nil
	}
	// With a capacity of 100 a copy is a point. The cost is then least where the counts are within one of each other.
	count := model.Resource{Name: model.CountResource, BalanceOnly: true, Penalty: unevenCopyCost, Tolerance: 0.5}
	p.AddResource(count, func(model.MachineID) int64 { return 100 }, func(s model.ShardID) int64 {
		if rolling[p.Shards[s].Pool] {
			return 1
		}
		return 0
	})
}
