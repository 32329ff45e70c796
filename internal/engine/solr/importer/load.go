package importer

import (
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

func (b *builder) measureLoad() {
	if b.cluster.Earlier != nil {
		processors := func(node *solr.Node) int64 { return node.Processors }
		b.MeasureLoad("search", processors, b.searching)
		b.MeasureLoad("indexing", processors, b.indexing)
	}
}

func (b *builder) work(r *solr.Replica, read func(*solr.Core) solr.Counter) importing.Work {
	first, second := b.cluster.Earlier.Core(r), b.cluster.Stats.Core(r)
	if first == nil || second == nil || !b.cluster.Serves(r) {
		return importing.Work{}
	}
	return importing.Work{
		Operations: int64(read(second).Requests - read(first).Requests), Millis: read(second).Millis - read(first).Millis,
		Seconds: b.cluster.Stats[r.Node].Time.Sub(b.cluster.Earlier[r.Node].Time).Seconds(),
	}
}

// searching leaves out the time of the core that a client asks, if that only waits for the shards.
func (b *builder) searching(s model.ShardID) importing.Work {
	c := b.copies[s]
	return b.work(c.Replica, func(core *solr.Core) solr.Counter {
		if len(b.cluster.Collections[c.shard.Collection].Shards) > 1 {
			return core.ShardSearch
		}
		return solr.Counter{Requests: core.Search.Requests + core.ShardSearch.Requests, Millis: core.Search.Millis + core.ShardSearch.Millis}
	})
}

// indexing sees through the time that a core waits for those to which it passes updates on. A PULL
// replica does nothing else, and NRT replicas all index the same documents, so the quickest tells.
func (b *builder) indexing(s model.ShardID) importing.Work {
	c := b.copies[s]
	updates := func(core *solr.Core) solr.Counter { return core.Update }
	least := b.work(c.Replica, updates)
	switch c.Type {
	case solr.PULL:
		return importing.Work{Seconds: 1}
	case solr.NRT:
		for _, r := range c.shard.Replicas {
			if other := b.work(r, updates); r.Type == solr.NRT && least.Known() && other.Known() && other.Millis < least.Millis {
				least = other
			}
		}
	}
	return least
}
