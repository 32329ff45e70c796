package progress

import (
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// PromotionRow is a promotion and how far it has come.
type PromotionRow struct {
	datasets.StoredPromotion
	State State `json:"state"`
}

// PromotionsLeft counts the promotions that are still to be made.
func (r *Report) PromotionsLeft() (left int) {
	for _, row := range r.Promotions {
		if row.State == Left {
			left++
		}
	}
	return left
}

// locatePromotions adds to Rest those that are left. A promotion is done if the moves before it are, and
// its copy is the primary; so are then the group's earlier ones. The rest start from whichever copy is
// the primary now, as the engine may have chosen another meanwhile.
func (s *Status) locatePromotions() {
	promotions, p := s.plan.Promotions, s.Problem
	s.Promotions = slices.Repeat([]State{Left}, len(promotions))
	if len(promotions) == 0 {
		return
	}
	copyOf, unfinished := s.copyFinder(), model.MaxWaves+1
	for _, wave := range s.Waves {
		if wave.Left+wave.Running > 0 {
			unfinished = min(unfinished, wave.Wave)
		}
	}
	reached := map[string]bool{} // by group
	for i, promotion := range slices.Backward(promotions) {
		to := copyOf(promotion.Group, promotion.To)
		if s.options.Age != Same && (reached[promotion.Group] || promotion.Wave < unfinished && to != NoCopy && p.Shards[to].Primary) {
			s.Promotions[i], reached[promotion.Group] = Done, true
		}
	}
	primaries := p.Primaries()
	for i, promotion := range promotions {
		from, to := copyOf(promotion.Group, promotion.From), copyOf(promotion.Group, promotion.To)
		if s.newer() && to != NoCopy && primaries != nil && primaries[p.Shards[to].Group] != model.NoShard {
			from = primaries[p.Shards[to].Group]
		}
		switch {
		case s.Promotions[i] == Done:
		case s.options.Age == Newer && (to == NoCopy || from == to):
			s.Promotions[i] = Gone
		case from == NoCopy || to == NoCopy:
			s.faultf(promotion.Wave, constraints.Violation{Rule: constraints.RulePromotion, Shard: promotion.To, Group: promotion.Group},
				"shard %s is to be promoted in place of %s, but group %s does not have both", model.Printable(promotion.To), model.Printable(promotion.From), model.Printable(promotion.Group))
		default:
			s.Rest.Promotions = append(s.Rest.Promotions, model.Promotion{Wave: promotion.Wave, From: from, To: to})
			if primaries != nil {
				primaries[p.Shards[to].Group] = to
			}
		}
	}
}

// copyFinder returns a function from the plan's name for a copy to that copy now, or NoCopy. Some
// engines rename a copy when its role changes, so it goes by the machine on which the copy ends.
func (s *Status) copyFinder() func(group, id string) model.ShardID {
	type place struct{ group, name string }
	p, groups := s.Problem, map[string]bool{}
	for _, promotion := range s.plan.Promotions {
		groups[promotion.Group] = true
	}
	named, ending, planned := map[place]model.ShardID{}, map[place]model.ShardID{}, map[string]string{}
	for shard, m := range s.Rest.Placement(p) {
		if group := p.Groups[p.Shards[shard].Group].Name; groups[group] {
			named[place{group, p.Shards[shard].ID}], ending[place{group, MachineID(p, m)}] = model.ShardID(shard), model.ShardID(shard)
		}
	}
	if after := s.plan.After; after != nil && s.options.Age != Same {
		for _, shard := range after.Shards {
			if groups[after.Groups[shard.Group].Name] {
				planned[shard.ID] = MachineID(after, shard.Home)
			}
		}
	}
	return func(group, id string) model.ShardID {
		shard, found := named[place{group, id}]
		if machine, known := planned[id]; known {
			shard, found = ending[place{group, machine}]
		}
		if !found {
			return NoCopy
		}
		return shard
	}
}
