package model

import (
	"errors"
	"fmt"
	"slices"
)

// NoShard stands where a group has no primary.
const NoShard ShardID = -1

// Promotion hands the role of primary from one copy of a group to another. It copies nothing. The
// promotions that follow one wave may be made in any order, so a group has at most one among them.
type Promotion struct {
	Wave     int // after which it happens; 0 is before the first
	From, To ShardID
}

// Primaries returns the primary of each group, or NoShard. It returns nil if no group has one.
func (p *Problem) Primaries() []ShardID {
	var primaries []ShardID
	for s := range p.Shards {
		shard := &p.Shards[s]
		if !shard.Primary || shard.Group == NoGroup {
			continue
		}
		for len(primaries) < len(p.Groups) {
			primaries = append(primaries, NoShard)
		}
		primaries[shard.Group] = ShardID(s)
	}
	return primaries
}

// RoleDemand returns what shard s carries more as the primary than as a replica, or nil for nothing.
func (p *Problem) RoleDemand(s ShardID) []int64 {
	if p.PrimaryDemand.Values == nil {
		return nil
	}
	return p.PrimaryDemand.Row(int(s))
}

// Promoted returns the problem in which these promotions have been made, and no shard has moved. It
// leaves p as it is, and is p itself if there are none.
func (p *Problem) Promoted(promotions []Promotion) *Problem {
	if len(promotions) == 0 {
		return p
	}
	q := *p
	q.Shards, q.Demand = slices.Clone(p.Shards), p.Demand.Clone()
	for _, promotion := range promotions {
		q.Shards[promotion.From].Primary, q.Shards[promotion.To].Primary = false, true
		q.Demand.Subtract(int(promotion.From), p.RoleDemand(promotion.From))
		q.Demand.Add(int(promotion.To), p.RoleDemand(promotion.To))
	}
	return &q
}

// PromotionsAfter returns the promotions that follow a wave.
func (plan *Plan) PromotionsAfter(wave int) []Promotion {
	return slices.DeleteFunc(slices.Clone(plan.Promotions), func(promotion Promotion) bool { return promotion.Wave != wave })
}

// Promotes reports whether the rules and the snapshot allow any promotion.
func (rules *Rules) Promotes(p *Problem) bool { return !rules.NoPromotions && !p.NoPromotions }

// BalancesAnyPrimaries reports whether BalancesPrimaries holds for any primary.
func (o *Options) BalancesAnyPrimaries(p *Problem) bool {
	for s := range p.Shards {
		if p.Shards[s].Primary && o.BalancesPrimaries(p, ShardID(s)) {
			return true
		}
	}
	return false
}

// BalancesPrimaries reports whether the number of primaries like shard s is to be evened out.
func (o *Options) BalancesPrimaries(p *Problem, s ShardID) bool {
	if p.Elects && !o.Promotes(p) {
		return false
	}
	return o.BalancePrimaries || !o.Pure && !o.RepairOnly && p.Indexes[p.Shards[s].Index].BalancePrimaries
}

func (p *Problem) validatePrimaries() error {
	if x := p.PrimaryDemand; x.Values != nil && (x.Width != len(p.Resources) || len(x.Values) != len(p.Demand.Values)) {
		return errors.New("PrimaryDemand must be empty, or have the shape of Demand")
	}
	primaries := p.Primaries()
	for s := range p.Shards {
		shard, primary := &p.Shards[s], ShardID(s)
		if shard.Group != NoGroup && primaries != nil && primaries[shard.Group] != NoShard {
			primary = primaries[shard.Group]
		}
		if shard.Primary && primary != ShardID(s) {
			return fmt.Errorf("group %q has more than one primary", p.Groups[shard.Group].Name)
		}
		for r, amount := range p.RoleDemand(ShardID(s)) {
			if amount != p.RoleDemand(primary)[r] || amount < 0 || amount > 0 && p.Resources[r].Transient || shard.Primary && amount > p.Demand.Row(s)[r] {
				return fmt.Errorf("shard %q: its PrimaryDemand of %q must be its group's, part of the primary's Demand, and not transient", shard.ID, p.Resources[r].Name)
			}
		}
	}
	return nil
}

// OwnDemand returns the demand of shard s in resource r without that of its role.
func (p *Problem) OwnDemand(s ShardID, r int) int64 {
	if role := p.RoleDemand(s); role != nil && p.Shards[s].Primary {
		return p.Demand.Row(int(s))[r] - role[r]
	}
	return p.Demand.Row(int(s))[r]
}
