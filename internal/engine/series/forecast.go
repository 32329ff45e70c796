package series

import (
	"slices"
	"time"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/model"
)

// elsewhere is the pool of an index without copies.
const elsewhere model.PoolID = -1

// Index is what an engine knows of an index or a collection. Only the name and the copies are required.
type Index struct {
	Name   string
	Copies []model.ShardID // none if it lives where the import does not reach, as on frozen nodes
	Bytes  int64           // of one copy of each shard, for an index without copies

	Created   time.Time
	Stream    string // the data stream or alias that rolls it over
	Unaliased bool   // it is known that neither leads to it
	Sealed    bool   // it takes no more writes: it has rolled over, or is closed or read-only
	Busy      bool   // writes were seen
	// ShardSize is the size that the engine expects each shard to reach, or at which it rolls them over.
	ShardSize int64
	Policy    *Policy
}

// Policy is what an index's lifecycle will do with it.
type Policy struct {
	// Stay is how long after Since the index is deleted or leaves its tier, unless it is Kept for good.
	Stay  time.Duration
	Since time.Time // zero for the rollover that is still to come
	Kept  bool
}

// Forecast gives the shards of p their forecasts, and adds what it assumed to the notes. The pools must be
// final, and now is zero if the time is unknown. It reports whether the next indexes will matter.
func Forecast(p *model.Problem, indexes []Index, now time.Time, notes *importing.Notes) bool {
	members := make([]*member, len(indexes))
	for i := range indexes {
		members[i] = newMember(p, &indexes[i])
	}
	running := slices.DeleteFunc(group(members, now), (*series).doubtful)
	running = withoutStopped(running, now, notes)
	if now.IsZero() && !seemWritten(running) {
		expectOldestToGo(running, notes)
	} else {
		expectGrowth(running, now, notes)
		expectDepartures(running, notes)
	}
	for _, m := range members {
		m.followPolicy(now, notes)
		m.write(p)
	}
	matters := matter(p, running)
	expectWrites(p, members, matters, notes)
	return matters
}

// seemWritten tells, without a clock, a cluster that runs from one that may have stopped long ago. Either a quarter
// of its series have just begun an index, or one has its newest in another tier than its oldest.
func seemWritten(all []*series) bool {
	begun := 0
	for _, s := range all {
		if s.newest().pool != s.members[0].pool {
			return true
		}
		if s.begun() {
			begun++
		}
	}
	return 4*begun >= len(all)
}

// leastShare is the share of all data that the running series must hold to matter. The audit log of a
// product catalogue does not.
const leastShare = 0.1

func matter(p *model.Problem, running []*series) bool {
	var held, all float64
	for _, s := range running {
		for _, m := range s.members {
			held += m.size / float64(m.shards) * float64(len(m.Copies))
		}
	}
	for s := range p.Shards {
		all += float64(p.Demand.Row(s)[importing.Disk])
	}
	return held > leastShare*all
}

// member is an index, with what has been inferred of it.
type member struct {
	*Index
	name
	pool   model.PoolID
	shards int
	size   float64 // of one copy of each shard

	growth             float64 // of size
	growsFor, staysFor time.Duration
}

func newMember(p *model.Problem, index *Index) *member {
	m := &member{Index: index, name: parseName(index.Name), pool: elsewhere}
	sizes := map[model.GroupID]int64{} // a copy that is unassigned or recovering is smaller than its shard
	for _, s := range index.Copies {
		shard := &p.Shards[s]
		m.pool, sizes[shard.Group] = shard.Pool, max(sizes[shard.Group], p.Demand.Row(int(s))[importing.Disk])
	}
	total := index.Bytes
	for _, size := range sizes {
		total += size
	}
	m.shards, m.size = max(1, len(sizes)), float64(total)
	return m
}

// write rounds the times to what a reader of the snapshot can take in.
func (m *member) write(p *model.Problem) {
	if m.growsFor == 0 && m.staysFor == 0 {
		return
	}
	for _, s := range m.Copies {
		forecast := &model.Forecast{GrowsFor: rounded(m.growsFor), StaysFor: rounded(m.staysFor)}
		if m.growsFor > 0 {
			forecast.Change = make([]int64, len(p.Resources))
			forecast.Change[importing.Disk] = int64(m.growth) / int64(m.shards)
		}
		p.Shards[s].Forecast = forecast
	}
}

func rounded(d time.Duration) time.Duration {
	unit := time.Minute
	if d < time.Hour {
		unit = time.Second
	}
	return (d + unit - 1).Truncate(unit)
}

// scaled returns d times a factor, and at most a century.
func scaled(d time.Duration, factor float64) time.Duration {
	return time.Duration(min(float64(d)*factor, float64(36500*model.Day)))
}
