package fakeopensearch

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/sra/sra/internal/engine/opensearch"
)

type object = map[string]any

// pollPath is where a run looks at the routing table.
const pollPath = "/_cluster/state/blocks,nodes,routing_table"

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.Lock()
	defer c.Unlock()
	status, reply := 0, object{}
	if c.Before != nil {
		status = c.Before(r)
	}
	switch {
	case status != 0:
	case r.Method == http.MethodGet:
		status, reply = http.StatusOK, c.get(r.URL.Path)
	case r.Method == http.MethodPut && r.URL.Path == "/_cluster/settings":
		status, reply = c.update(r)
	case r.Method == http.MethodPost && r.URL.Path == "/_cluster/reroute":
		status, reply = c.reroute(r)
	case r.Method == http.MethodPost && r.URL.Path == "/_cluster/allocation/explain":
		status, reply = c.explain(r)
	default:
		status = http.StatusNotFound
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // the client may have been killed
}

// Replies returns what a client would fetch.
func (c *Cluster) Replies() opensearch.Replies {
	replies := opensearch.Replies{}
	for _, request := range opensearch.Requests() {
		path, _, _ := strings.Cut(request.Path, "?")
		replies[request.File], _ = json.Marshal(c.get(path))
	}
	return replies
}

func (c *Cluster) get(path string) object {
	switch {
	case path == "/" && c.Elastic:
		return object{"cluster_uuid": c.UUID, "cluster_name": "fake", "version": object{"number": "8.19.21"}}
	case path == "/":
		return object{"cluster_uuid": c.UUID, "cluster_name": "fake", "version": object{"distribution": "opensearch", "number": "3.5.0"}}
	case c.Recovering && strings.HasPrefix(path, "/_cluster/"):
		return object{"nodes": c.nodes(), "blocks": object{"global": object{"1": object{"description": "state not recovered"}}}}
	case path == "/_cluster/state/metadata":
		return object{"metadata": object{"reserved_state": object{"file_settings": object{"handlers": object{"cluster_settings": object{"keys": c.Reserved}}}}}}
	case path == "/_cluster/settings":
		return object{"persistent": c.layer(c.Persistent), "transient": c.layer(c.Transient), "defaults": c.Defaults}
	case strings.HasPrefix(path, "/_nodes/"):
		return object{"nodes": c.nodes()}
	case path == "/_cluster/state/customs":
		return c.snapshots()
	case path == pollPath:
		for _, held := range c.Copies {
			held.looks++
			if held.Target != "" && held.looks >= 2 && !c.Frozen && !c.Stalled[held.Index] {
				held.Node, held.Target = held.Target, ""
			}
		}
		return c.state()
	case strings.HasPrefix(path, "/_cluster/state/"):
		return c.state()
	}
	return object{}
}

// nodes answers for the nodes' information, their statistics and their entries in the state.
func (c *Cluster) nodes() object {
	nodes := object{}
	for _, node := range c.Nodes {
		shards := map[string][]object{}
		for _, held := range c.Copies {
			if held.Node == node.Name || held.Target == node.Name {
				shards[held.Index] = append(shards[held.Index], object{strconv.Itoa(held.Shard): object{"store": object{"size_in_bytes": held.Bytes}}})
			}
		}
		roles := []string{"data"}
		if node.Manager {
			roles = append(roles, "cluster_manager")
		}
		nodes[id(node.Name)] = object{
			"name": node.Name, "version": node.Version, "roles": roles, "attributes": node.Attributes,
			"indices": object{"shards": shards},
			"fs":      object{"total": object{"total_in_bytes": node.Disk, "available_in_bytes": node.Disk - c.Used(node.Name)}},
		}
	}
	return nodes
}

func (c *Cluster) state() object {
	metadata, table := object{}, map[string]map[string]map[int][]object{}
	for _, held := range c.Copies {
		if table[held.Index] == nil {
			metadata[held.Index] = object{"state": "open", "settings": c.IndexSettings[held.Index]}
			table[held.Index] = map[string]map[int][]object{"shards": {}}
		}
		entry := object{"state": "STARTED", "primary": held.Primary, "node": id(held.Node), "relocating_node": id(held.Target)}
		switch {
		case held.Node != "" && held.Target != "":
			entry["state"] = "RELOCATING"
		case held.Target != "":
			entry["state"], entry["node"], entry["relocating_node"], entry["unassigned_info"] = "INITIALIZING", id(held.Target), nil, object{"reason": held.Lack}
		case held.Node == "":
			entry["state"], entry["unassigned_info"] = "UNASSIGNED", object{"reason": held.Lack}
		}
		table[held.Index]["shards"][held.Shard] = append(table[held.Index]["shards"][held.Shard], entry)
	}
	marks := object{}
	for _, node := range c.Nodes {
		marks[id(node.Name)] = object{"type": node.Shutdown}
	}
	return object{
		"cluster_uuid": c.UUID, "nodes": c.nodes(), "routing_table": object{"indices": table},
		"metadata": object{"indices": metadata, "node_shutdown": object{"nodes": marks}},
	}
}

func id(name string) string {
	if name == "" {
		return ""
	}
	return "id-" + name
}
