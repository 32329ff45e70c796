package constraints

import "github.com/sra/sra/model"

// MaxPerMachine is the conflict rule: the most shards of one group on a machine.
const MaxPerMachine = 1

// Crowded applies the conflict, zone and index-spread rules to one place in one wave. The place
// holds before shards of the set when the wave starts, and arriving more come from outside it.
// Those that leave still count, as they may leave last. A place that is over its limit may stay
// there, but gains nothing. A limit of 0 is none.
func Crowded(before, arriving, limit int32) bool {
	return limit > 0 && arriving > 0 && before+arriving > limit
}

// Excess returns how many of count shards are beyond limit. A limit of 0 is none.
func Excess(count, limit int32) int32 {
	return model.CountRange{Most: limit}.Excess(count)
}

// IndexCount returns the range in which the shards of an index on machine m must end, if m is kept.
func (l *Limits) IndexCount(index model.IndexID, m model.MachineID) model.CountRange {
	count := l.Problem.Indexes[index].Count
	if sample := l.IndexSample[index]; count.Least > 0 && (sample < 0 || !l.Eligible(sample, m)) {
		count.Least = 0
	}
	return count
}

func (l *Limits) compileSpread() {
	p := l.Problem
	type poolZone struct {
		pool model.PoolID
		zone model.ZoneID
	}
	seen, zones := map[poolZone]bool{}, make([]int32, len(p.Pools))
	for m := range p.Machines {
		machine := &p.Machines[m]
		if key := (poolZone{machine.Pool, machine.Zone}); machine.Serving() && !seen[key] {
			seen[key] = true
			zones[machine.Pool]++
		}
	}
	l.IndexSample = make([]model.ShardID, len(p.Indexes))
	for index := range l.IndexSample {
		l.IndexSample[index] = -1
	}
	// A group that spans pools takes its default from the pool with the fewest zones.
	size, fewest := make([]int32, len(p.Groups)), make([]int32, len(p.Groups))
	for s := range p.Shards {
		shard := &p.Shards[s]
		if l.IndexSample[shard.Index] < 0 {
			l.IndexSample[shard.Index] = model.ShardID(s)
		}
		if count := max(1, zones[shard.Pool]); size[shard.Group] == 0 || count < fewest[shard.Group] {
			fewest[shard.Group] = count
		}
		size[shard.Group]++
	}
	l.MaxPerZone = make([]int32, len(p.Groups))
	for g := 1; g < len(p.Groups); g++ {
		limit := p.Groups[g].MaxPerZone
		if limit == 0 && size[g] > 0 {
			limit = (size[g] + fewest[g] - 1) / fewest[g]
		}
		if limit < size[g] {
			l.MaxPerZone[g] = limit
		}
	}
}
