package opensearch

import (
	"cmp"
	"time"
)

// Stats are the statistics of each node, by id.
type Stats map[string]NodeStats

// Disk is a file system's size and free space, in bytes.
type Disk struct {
	Total     int64  `json:"total_in_bytes"`
	Available int64  `json:"available_in_bytes"`
	Mount     string // of one data path, if the reply names it
}

// NodeStats are taken on one node at one moment.
type NodeStats struct {
	Time     time.Time
	Disk                         // of all its data paths
	Paths    []Disk              // each of them
	Translog int64               // bytes, of all its copies
	Stored   int64               // bytes: the sum of their sizes
	Copies   map[Shard]CopyStats // nil for _cat, which has the sizes in its routing table
	// These are 0 if the reply lacks them.
	CPU          float64 // percent
	Memory, Heap int64   // bytes
	// Only _cat has these sums of Elasticsearch's forecasts. Other sources have them for each index.
	ForecastGrowth    int64 // bytes
	ForecastWriteLoad float64
}

// Store is a copy's files.
type Store struct {
	Bytes int64 `json:"size_in_bytes"`
}

// Size returns 0 for nil.
func (s *Store) Size() int64 {
	if s == nil {
		return 0
	}
	return s.Bytes
}

// CopyStats hold a copy's size, and counters that start at 0 whenever it arrives on a node.
type CopyStats struct {
	Store  *Store // nil if the reply has no size
	Search struct {
		Queries     int64 `json:"query_total"`
		QueryMillis int64 `json:"query_time_in_millis"`
		FetchMillis int64 `json:"fetch_time_in_millis"`
	}
	Indexing struct {
		Writes int64 `json:"index_total"`
		Millis int64 `json:"index_time_in_millis"`
	}
}

type statsReply struct {
	Nodes map[string]struct {
		Timestamp int64
		FS        struct {
			Total Disk
			Data  []Disk
		}
		OS struct {
			CPU struct{ Percent float64 }
			Mem struct {
				Bytes int64 `json:"total_in_bytes"`
			}
		}
		JVM struct {
			Mem struct {
				Heap int64 `json:"heap_max_in_bytes"`
			}
		}
		Indices struct {
			Translog struct {
				Bytes int64 `json:"size_in_bytes"`
			}
			Shards map[string][]map[int]CopyStats
		}
	}
}

func (r *statsReply) stats() Stats {
	stats := Stats{}
	for id, node := range r.Nodes {
		copies := map[Shard]CopyStats{}
		for index, entries := range node.Indices.Shards {
			for _, entry := range entries {
				for number, figures := range entry {
					copies[Shard{index, number}] = figures
				}
			}
		}
		stats[id] = NodeStats{
			Time: time.UnixMilli(node.Timestamp).UTC(), Disk: node.FS.Total, Paths: node.FS.Data,
			Translog: node.Indices.Translog.Bytes, Copies: copies,
			CPU: node.OS.CPU.Percent, Memory: node.OS.Mem.Bytes, Heap: node.JVM.Mem.Heap,
		}
	}
	return stats
}

// indexStatsReply has the copies' figures by index, where statsReply has them by node.
type indexStatsReply struct {
	Indices map[string]struct {
		Shards map[int][]struct {
			CopyStats
			Routing struct{ Node string }
		}
	}
}

func (r *indexStatsReply) addTo(stats Stats) {
	for name, index := range r.Indices {
		for number, copies := range index.Shards {
			for _, held := range copies {
				if node, known := stats[held.Routing.Node]; known && node.Copies[Shard{name, number}].Store == nil {
					node.Copies[Shard{name, number}] = held.CopyStats
				}
			}
		}
	}
}

// joinSizes gives each copy in the routing table the size that its node has reported.
func (s Stats) joinSizes(routing *Routing) {
	for shard, copies := range routing.Shards {
		for i, held := range copies {
			copies[i].Store = cmp.Or(s[held.Node].Copies[shard].Store, s[held.Target].Copies[shard].Store)
		}
	}
	for id, node := range s {
		for _, held := range node.Copies {
			node.Stored += held.Store.Size()
		}
		s[id] = node
	}
}
