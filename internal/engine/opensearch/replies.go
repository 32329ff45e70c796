package opensearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sra/sra/internal/engine/rest"
)

// The files of saved replies.
const (
	RootFile     = "root.json"
	NodesFile    = "nodes.json"
	SettingsFile = "settings.json"
	StateFile    = "state.json"
	StatsFile    = "stats.json"
	EarlierFile  = "stats-earlier.json" // optional: the first sample of load
)

const (
	settingsPath = "/_cluster/settings?flat_settings=true"
	routingPaths = "nodes.*.name,routing_table"
	// The nodes' statistics, unlike the indexes', cover hidden and closed indexes by default.
	statsPath = "/_nodes/stats/fs,os,jvm,indices/store,translog,search,indexing?level=shards&filter_path=_nodes,nodes.*.timestamp," +
		"nodes.*.os.cpu.percent,nodes.*.os.mem.total_in_bytes,nodes.*.jvm.mem.heap_max_in_bytes,nodes.*.fs.data.mount," +
		"nodes.*.fs.total,nodes.*.fs.data.*_in_bytes,nodes.*.indices.translog.size_in_bytes,**.shards.**.store.size_in_bytes," +
		"**.shards.**.query_total,**.shards.**.query_time_in_millis,**.shards.**.fetch_time_in_millis," +
		"**.shards.**.index_total,**.shards.**.index_time_in_millis"
)

// Request is a GET whose reply is saved as File. Its filter only makes the reply smaller.
type Request struct{ File, Path string }

// Requests lists what describes a cluster.
func Requests() []Request {
	return []Request{
		{RootFile, "/"},
		{NodesFile, "/_nodes/os,settings?filter_path=_nodes,nodes.*.name,nodes.*.host,nodes.*.ip,nodes.*.transport_address," +
			"nodes.*.version,nodes.*.roles,nodes.*.attributes,nodes.*.os.allocated_processors," +
			// Each node has a name among its settings, which shows that they were read.
			"nodes.*.settings.node.name,nodes.*.settings.node.bandwidth,nodes.*.settings.cluster.routing,nodes.*.settings.indices.recovery"},
		{SettingsFile, settingsPath + "&include_defaults=true"},
		{StateFile, "/_cluster/state/master_node,metadata,nodes,routing_table?filter_path=cluster_uuid,master_node," + routingPaths +
			",metadata.node_shutdown,metadata.indices.*.*_forecast" +
			",metadata.indices.*.state,metadata.indices.*.settings,metadata.indices.*.aliases,metadata.indices.*.rollover_info" + lifecyclePaths},
		{StatsFile, statsPath},
	}
}

// Replies are the bodies of the replies to Requests, by file name.
type Replies map[string][]byte

// Fetch asks the cluster for its replies. With a sample time it takes the statistics twice, that
// far apart.
func (c *Client) Fetch(ctx context.Context, sample time.Duration) (Replies, error) {
	replies := Replies{}
	var err error
	if sample > 0 {
		replies[EarlierFile], err = c.Do(ctx, http.MethodGet, statsPath, nil)
		if err != nil {
			return nil, err
		}
		err = rest.Sleep(ctx, sample)
		if err != nil {
			return nil, err
		}
	}
	err = c.fetchRequired(ctx, replies)
	if err != nil {
		return nil, err
	}
	return replies, c.fetchPolicies(ctx, replies)
}

func (c *Client) fetchRequired(ctx context.Context, replies Replies) (err error) {
	for _, request := range Requests() {
		replies[request.File], err = c.Do(ctx, http.MethodGet, request.Path, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

// decode reads one reply, which must not be a saved error or lack a node's answer.
func (r Replies) decode(file string, result any) error {
	var head struct {
		Error any
		Nodes struct{ Failed int } `json:"_nodes"`
	}
	err := json.Unmarshal(r[file], &head)
	switch {
	case err != nil:
	case head.Error != nil:
		err = errors.New("the cluster answered with an error")
	case head.Nodes.Failed > 0:
		err = fmt.Errorf("%d of the nodes did not answer; ask again", head.Nodes.Failed)
	default:
		err = json.Unmarshal(r[file], result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
