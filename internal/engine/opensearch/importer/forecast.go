package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sra/sra/internal/engine/series"
)

// leastWrites is the share of the busiest index's writes from which an index counts as being written.
// A trickle comes and goes from one import to the next, and is not worth any copying.
const leastWrites = 0.1

// markWritten asks for the primaries of the indexes being written to be spread, as every write passes
// through its primary first.
func (b *builder) markWritten() {
	most := int64(0)
	for i := range b.copies {
		c := &b.copies[i]
		if work := b.work(c, indexing); work.Known() && c.Primary {
			c.index.writes += work.Operations
			most = max(most, c.index.writes)
		}
	}
	for i := range b.copies {
		if ix := b.copies[i].index; !ix.written && most > 0 && float64(ix.writes) >= leastWrites*float64(most) {
			ix.written = true
			b.Notes.Add("being written, so a plan spreads their primaries", ix.name)
		}
	}
}

// forecast tells package series what the cluster knows of its indexes, and returns its answer.
func (b *builder) forecast() (rolling bool) {
	rolled := map[string]bool{}
	for _, ix := range b.indexes {
		for alias := range ix.RolledFor {
			rolled[alias] = true
		}
	}
	var indexes []series.Index
	for _, ix := range b.sorted {
		blocked := ix.Settings["index.blocks.write"] == "true" || ix.Settings["index.blocks.read_only"] == "true"
		index := series.Index{
			Name: ix.name, Copies: ix.copies, Created: fromMillis(ix.Settings.Number("index.creation_date")), ShardSize: ix.ShardSizeForecast,
			Sealed: blocked || len(ix.RolledFor) > 0 || ix.State == "close", Busy: ix.writes > 0,
		}
		aliases := append(slices.Sorted(maps.Keys(ix.RolledFor)), ix.Aliases...)
		if i := slices.IndexFunc(aliases, func(alias string) bool { return rolled[alias] }); i >= 0 {
			index.Stream = aliases[i]
		}
		index.Unaliased = !b.cluster.Partial && len(aliases) == 0 && !strings.HasPrefix(ix.name, ".ds-")
		index.Policy = ix.policy(index.Created, index.Stream)
		indexes = append(indexes, index)
	}
	return series.Forecast(b.Problem, indexes, b.Origin.Taken, &b.Assumptions)
}

func (ix *index) policy(created time.Time, stream string) *series.Policy {
	if ix.Departure == nil {
		return nil
	}
	policy := &series.Policy{Stay: ix.Departure.Age, Since: created, Kept: ix.Departure.Never}
	if ix.Departure.AfterRollover {
		policy.Since = fromMillis(ix.RolledFor[stream].Millis)
	}
	policy.Since = cmp.Or(fromMillis(ix.Settings.Number("index.lifecycle.origination_date")), policy.Since)
	return policy
}

// fromMillis returns the zero time for a moment that is not set.
func fromMillis(millis float64) time.Time {
	if millis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(millis))
}
