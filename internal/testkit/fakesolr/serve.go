package fakesolr

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
)

type object = map[string]any

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.Lock()
	defer c.Unlock()
	if c.Before != nil {
		if status := c.Before(r); status != 0 {
			w.WriteHeader(status)
			return
		}
	}
	var reply object
	var err error
	switch query := r.URL.Query(); r.URL.Path {
	case "/solr/admin/collections":
		if query.Get("action") == "CLUSTERSTATUS" {
			reply, err = c.status(query.Get("collection"))
		} else {
			reply, err = c.command(query)
		}
	case "/solr/admin/info/system":
		reply = c.systems(query)
	case "/solr/admin/metrics":
		if query.Has("key") || query.Has("node") == (c.Version[0] == '9') {
			err = errors.New("that is the other release's request")
		} else if query.Has("node") {
			c.prometheus(w, c.Node(query.Get("node")))
			return
		} else {
			reply, err = c.registries(query.Get("nodes"))
		}
	case "/api/cluster/node-roles":
		off := []string{}
		for _, node := range c.Nodes {
			if node.NoData {
				off = append(off, node.Name)
			}
		}
		reply = object{"node-roles": object{"data": object{"off": off}}}
	default:
		http.NotFound(w, r)
		return
	}
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		reply = object{"error": object{"msg": err.Error()}}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (c *Cluster) status(only string) (object, error) {
	if only == "" {
		c.tick()
	}
	within := func(parent object, key string, fresh object) object {
		if parent[key] == nil {
			parent[key] = fresh
		}
		return parent[key].(object)
	}
	collections := object{}
	for _, r := range c.Replicas {
		if only != "" && r.Collection != only {
			continue
		}
		collection := within(collections, r.Collection, object{"creationTimeMillis": c.Created[r.Collection], "shards": object{}})
		shard := within(collection["shards"].(object), r.Shard, object{"state": "active", "replicas": object{}})
		if c.Inactive[r.Collection+"/"+r.Shard] {
			shard["state"] = "inactive"
		}
		replica := within(shard["replicas"].(object), r.Name, object{"core": r.core(), "node_name": r.Node, "type": r.Type, "state": r.State})
		if r.Leader {
			replica["leader"] = "true"
		}
		for key, value := range r.Properties {
			replica["property."+key] = value
		}
	}
	if only != "" && len(collections) == 0 {
		return nil, errors.New("Collection: " + only + " not found")
	}
	var live []string
	for _, node := range c.Nodes {
		if !node.Gone {
			live = append(live, node.Name)
		}
	}
	return object{"cluster": object{"live_nodes": live, "collections": collections, "properties": object{"plugin": object{".placement-plugin": c.Plugin}}}}, nil
}

func (c *Cluster) systems(query url.Values) object {
	system := func(node *Node) object {
		return object{
			"zkHost": "zk:2181", "lucene": object{"solr-spec-version": cmp.Or(node.Version, c.Version)},
			"jvm": object{"processors": 2, "jmx": object{"commandLineArgs": node.Flags}},
		}
	}
	if !query.Has("nodes") {
		return system(&Node{})
	}
	reply := object{"responseHeader": object{"status": 0}}
	for _, node := range c.Nodes {
		if !node.Killed {
			reply[node.Name] = system(node)
		}
	}
	return reply
}
