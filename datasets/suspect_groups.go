package datasets

import (
	"regexp"
	"slices"

	"github.com/sra/sra/model"
)

// shardNumber is how the engines name a shard within its index.
var shardNumber = regexp.MustCompile(`^(?i:shard[-_ ]?)?\d+(\.0|(_\d+)*)$`)

const shardNumberRemedy = "give each group a name of its own, such as INDEX/NUMBER"

// checkShardNumbers refuses groups that are shard numbers. Those repeat in every index, so unrelated
// shards would pass for replicas, and be moved apart.
func (r *reader) checkShardNumbers() {
	p := r.problem
	numbered := make([]bool, len(p.Groups))
	for g := range p.Groups {
		name := p.Groups[g].Name
		numbered[g] = name != "" && name[len(name)-1] <= '9' && (name[0] <= '9' || name[0]|' ' == 's') && shardNumber.MatchString(name)
	}
	switch {
	case !slices.Contains(numbered, true):
	case len(p.Indexes) > 1:
		r.checkSpanningGroups(numbered)
	default:
		r.checkMeetingGroups(numbered)
	}
}

func (r *reader) checkSpanningGroups(numbered []bool) {
	p := r.problem
	indexOf := make([]model.IndexID, len(p.Groups))
	for row, shard := range p.Shards {
		switch first := indexOf[shard.Group]; {
		case !numbered[shard.Group] || shard.Index == model.NoIndex || shard.Index == first:
		case first == model.NoIndex:
			indexOf[shard.Group] = shard.Index
		default:
			r.shards.suspect(row, "group", "is a shard's number, which the indexes %q and %q both have, so their shards would pass for replicas; %s",
				p.Indexes[first].Name, p.Indexes[shard.Index].Name, shardNumberRemedy)
			return
		}
	}
}

// checkMeetingGroups serves where no column names the indexes. A cluster keeps replicas apart, so
// groups of which many copies share machines are no replicas.
func (r *reader) checkMeetingGroups(numbered []bool) {
	const leastMeetings, leastShare = 4, 0.25
	p := r.problem
	var places []uint64
	for _, shard := range p.Shards {
		if numbered[shard.Group] && shard.Home != model.Unassigned {
			places = append(places, uint64(shard.Group)<<32|uint64(shard.Home))
		}
	}
	slices.Sort(places)
	if meetings := len(places) - len(slices.Compact(places)); meetings >= leastMeetings && float64(meetings) >= leastShare*float64(len(places)) {
		row := slices.IndexFunc(p.Shards, func(shard model.Shard) bool { return numbered[shard.Group] })
		r.shards.suspect(row, "group", "looks like a shard's number, which repeats in every index: %d of %d copies share a machine with another of their group; %s",
			meetings, len(places), shardNumberRemedy)
	}
}
