package fakesolr

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const requestMillis = 2

// sizes returns what a core reports: one that is being copied has an empty index.
func (r *Replica) sizes() (index, downloaded int64) {
	if r.State == "recovering" {
		return 1, r.Copied
	}
	return r.Bytes, 0
}

// registries are Solr 9's metrics.
func (c *Cluster) registries(nodes string) (object, error) {
	reply := object{"responseHeader": object{"status": 0}}
	for name := range strings.SplitSeq(nodes, ",") {
		node := c.Node(name)
		if node.Gone {
			return nil, errors.New("Requested node " + name + " is not part of cluster")
		}
		if node.Killed {
			continue
		}
		metrics := object{"solr.node": object{"CONTAINER.fs.totalSpace": node.Disk, "CONTAINER.fs.usableSpace": c.free(node)}}
		for _, r := range c.Replicas {
			if r.Node != name || r.Unsized {
				continue
			}
			index, downloaded := r.sizes()
			core := object{
				"CORE.coreName": r.core(), "INDEX.sizeInBytes": index + r.Merged, "SEARCHER.searcher.indexCommitSize": index, "TLOG.replay.remaining.bytes": r.Log,
				"REPLICATION./replication.fetcher": object{"bytesDownloaded": downloaded},
			}
			for handler, count := range map[string]int64{"QUERY./select": r.Searches, "QUERY./select[shard]": r.Inner, "UPDATE./update": r.Updates} {
				core[handler+".requests"], core[handler+".totalTime"] = count, count*requestMillis*1e6
			}
			metrics["solr.core."+r.core()] = core
		}
		reply[name] = object{"metrics": metrics}
	}
	return reply, nil
}

// prometheus writes Solr 10's metrics.
func (c *Cluster) prometheus(w http.ResponseWriter, node *Node) {
	if node.Killed {
		http.Error(w, "org.apache.solr.client.solrj.SolrServerException", http.StatusInternalServerError)
		return
	}
	const mebibyte, times = 1 << 20, "solr_core_requests_times_milliseconds"
	fmt.Fprintf(w, "# TYPE solr_disk_space_megabytes gauge\nsolr_disk_space_megabytes{type=\"total_space\"} %v\nsolr_disk_space_megabytes{type=\"usable_space\"} %v\n",
		float64(node.Disk)/mebibyte, float64(c.free(node))/mebibyte)
	family := func(name, kind string, series func(r *Replica)) {
		fmt.Fprintf(w, "# TYPE %s %s\n", name, kind)
		for _, r := range c.Replicas {
			if r.Node == node.Name && !r.Unsized {
				series(r)
			}
		}
	}
	for name, value := range map[string]func(*Replica) float64{
		"solr_core_index_size_megabytes":                      func(r *Replica) float64 { index, _ := r.sizes(); return float64(index+r.Merged) / mebibyte },
		"solr_core_indexsearcher_index_commit_size_megabytes": func(r *Replica) float64 { index, _ := r.sizes(); return float64(index) / mebibyte },
		"solr_core_replication_downloaded_size_bytes":         func(r *Replica) float64 { _, downloaded := r.sizes(); return float64(downloaded) },
		"solr_core_update_log_size_remaining_bytes":           func(r *Replica) float64 { return float64(r.Log) },
	} {
		family(name, "gauge", func(r *Replica) { fmt.Fprintf(w, "%s{core=%q} %v\n", name, r.core(), value(r)) })
	}
	family(times, "histogram", func(r *Replica) {
		for labels, count := range map[string]int64{`"QUERY",internal="false"`: r.Searches, `"QUERY",internal="true"`: r.Inner, `"UPDATE"`: r.Updates} {
			labels = fmt.Sprintf("{category=%s,core=%q}", labels, r.core())
			if count > 0 { // a handler has no series before its first request
				fmt.Fprintf(w, "%s_count%s %d\n%s_sum%s %d\n", times, labels, count, times, labels, count*requestMillis)
			}
		}
	})
}
