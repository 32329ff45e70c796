package datasets

import (
	"regexp"
	"slices"
	"strings"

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
		// Two bytes rule out most of a million names, far more cheaply than the pattern.
		plausible := name != "" && strings.IndexByte("0123456789sS", name[0]) >= 0 && name[len(name)-1] <= '9'
		numbered[g] = plausible && shardNumber.MatchString(name)
	}
	switch {
	case !slices.Contains(numbered, true):
	case len(p.Indexes) > 1:
		r.checkSpanningGroups(numbered)
	default:
		r.checkCollocatedGroups(numbered)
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

// checkCollocatedGroups serves where no column names the indexes. A cluster keeps replicas apart, so
// groups of which many copies share machines are no replicas.
func (r *reader) checkCollocatedGroups(numbered []bool) {
	const leastCollocated, leastShare = 4, 0.25
	p := r.problem
	var places []uint64
	for _, shard := range p.Shards {
		if numbered[shard.Group] && shard.Home != model.Unassigned {
			places = append(places, uint64(shard.Group)<<32|uint64(shard.Home))
		}
	}
	slices.Sort(places)
	if collocated := len(places) - len(slices.Compact(places)); collocated >= leastCollocated && float64(collocated) >= leastShare*float64(len(places)) {
		row := slices.IndexFunc(p.Shards, func(shard model.Shard) bool { return numbered[shard.Group] })
		r.shards.suspect(row, "group", "looks like a shard's number, which repeats in every index: %d of %d copies share a machine with another of their group; %s",
			collocated, len(places), shardNumberRemedy)
	}
}
