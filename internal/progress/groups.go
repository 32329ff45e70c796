package progress

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// group is a set of replicas, and the plan's moves of them.
type group struct {
	groupKey
	rows   []int           // positions in Plan.Moves, by wave
	copies []model.ShardID // now
	goal   []string        // the machines that hold it in Plan.After
}

// findGroups gathers the plan's rows by group, and gives each row the shard that has its id.
func (s *Status) findGroups() []*group {
	p, after := s.Problem, cmp.Or(s.plan.After, &model.Problem{})
	keys, named := map[string]groupKey{}, map[string]model.ShardID{}
	for _, move := range s.plan.Moves {
		keys[move.Shard], named[move.Shard] = groupKey{shard: move.Shard}, NoCopy
	}
	for _, source := range []*model.Problem{after, p} {
		for i, shard := range source.Shards {
			if _, moves := keys[shard.ID]; moves {
				keys[shard.ID] = keyOf(source, i)
				if source == p {
					named[shard.ID] = model.ShardID(i)
				}
			}
		}
	}
	var groups []*group
	byKey := map[groupKey]*group{}
	for row, move := range s.plan.Moves {
		s.Copies[row] = named[move.Shard]
		if s.Copies[row] == NoCopy && s.options.Age != Newer {
			s.faultf(move.Wave, constraints.Violation{Shard: move.Shard}, "shard %s is not in the snapshot", model.Printable(move.Shard))
			continue
		}
		key := keys[move.Shard]
		if byKey[key] == nil {
			byKey[key] = &group{groupKey: key}
			groups = append(groups, byKey[key])
		}
		byKey[key].rows = append(byKey[key].rows, row)
	}
	for _, g := range groups {
		slices.SortStableFunc(g.rows, func(a, b int) int { return s.plan.Moves[a].Wave - s.plan.Moves[b].Wave })
	}
	for i, shard := range after.Shards {
		if g := byKey[keyOf(after, i)]; g != nil {
			g.goal = append(g.goal, MachineID(after, shard.Home))
		}
	}
	for i := range p.Shards {
		if g := byKey[keyOf(p, i)]; g != nil {
			g.copies = append(g.copies, model.ShardID(i))
		}
	}
	return groups
}

func (s *Status) holders(g *group) holders {
	h := holders{}
	for _, shard := range g.copies {
		machine := s.destination(shard)
		h[machine] = append(h[machine], shard)
	}
	return h
}
