package importer

import (
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// counter reads a number of operations and the milliseconds that they took.
type counter func(api.CopyStats) (operations, millis int64)

func searching(s api.CopyStats) (int64, int64) {
	return s.Search.Queries, s.Search.QueryMillis + s.Search.FetchMillis
}

func indexing(s api.CopyStats) (int64, int64) { return s.Indexing.Writes, s.Indexing.Millis }

func (b *builder) work(c *shardCopy, read counter) importing.Work {
	earlier, later := b.cluster.Earlier[c.Node], b.cluster.Stats[c.Node]
	first, wasThere := earlier.Copies[c.shard]
	second, isThere := later.Copies[c.shard]
	if !c.Active() || !wasThere || !isThere {
		return importing.Work{}
	}
	operationsBefore, millisBefore := read(first)
	operations, millis := read(second)
	return importing.Work{Operations: operations - operationsBefore, Millis: float64(millis - millisBefore), Seconds: later.Time.Sub(earlier.Time).Seconds()}
}

func (b *builder) measureLoad() {
	if b.cluster.Earlier != nil {
		processors := func(node *api.Node) int64 { return node.OS.Processors }
		b.MeasureLoad("search", processors, func(s model.ShardID) importing.Work { return b.work(&b.copies[s], searching) })
		b.MeasureLoad("indexing", processors, func(s model.ShardID) importing.Work { return b.work(&b.copies[s], indexing) })
		b.markWritten()
	}
}
