package diagnose

import (
	"slices"

	"github.com/sra/sra/model"
)

// leastPromotionGain is the share of a machine's cost that one promotion must gain to be named as the cause.
const leastPromotionGain = 0.05

// copiesOf lists the shards of the group of s, and finds its primary among them.
func (c *Cluster) copiesOf(s model.ShardID) (copies []model.ShardID, primary model.ShardID) {
	p := c.p
	if p.Shards[s].Group == model.NoGroup {
		return nil, model.NoShard
	}
	if c.groups == nil {
		c.groups = new(p.ShardsBy(len(p.Groups), func(s model.ShardID) int32 { return int32(p.Shards[s].Group) }))
	}
	copies = c.groups.Of(int32(p.Shards[s].Group))
	if i := slices.IndexFunc(copies, func(s model.ShardID) bool { return p.Shards[s].Primary }); i >= 0 {
		return copies, copies[i]
	}
	return copies, model.NoShard
}

// promotionCause finds the promotion to or from machine m that gains most, if it gains enough to matter.
func (c *Cluster) promotionCause(m model.MachineID) (cause Cause, found bool) {
	if c.p.PrimaryDemand.Values == nil || !c.kept[m] {
		return cause, false
	}
	most := max(leastPromotionGain*c.cost.OfMachine(m, c.load(m)), c.cost.MeanPrice(), noise)
	for _, s := range c.shardsOn(m) {
		copies, primary := c.copiesOf(s)
		for _, replica := range copies {
			if primary == model.NoShard || s != primary && s != replica || c.planning.PromotionBarred(primary, replica, c.now.At) != "" {
				continue
			}
			if gain := c.promotionGain(primary, replica); gain > most {
				most, found = gain, true
				swap := Trade{Shard: replica, Other: primary, From: c.now.At[primary], To: c.now.At[replica]}
				cause = Cause{Kind: Promotion, Shard: c.p.Shards[replica].ID, Evidence: Evidence{Machine: m, Trade: swap, Gain: gain}}
			}
		}
	}
	return cause, found
}

// promotionGain returns the fall in the cost, or 0 if the replica's machine has no room for the role.
func (c *Cluster) promotionGain(primary, replica model.ShardID) (gain float64) {
	from, to := c.now.At[primary], c.now.At[replica]
	if from == to || !c.kept[from] || !c.kept[to] {
		return 0
	}
	for r, amount := range c.p.RoleDemand(primary) {
		giving, taking := c.load(from)[r], c.load(to)[r]
		if !c.planning.Fits(to, r, taking, amount, taking+amount) {
			return 0
		}
		gain += c.cost.OfLoad(from, r, giving) - c.cost.OfLoad(from, r, giving-amount) + c.cost.OfLoad(to, r, taking) - c.cost.OfLoad(to, r, taking+amount)
	}
	return gain
}
