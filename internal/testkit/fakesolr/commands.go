package fakesolr

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type task struct {
	query         url.Values
	state, reason string
}

func (c *Cluster) command(query url.Values) (reply map[string]any, err error) {
	id := query.Get("async") + query.Get("requestid")
	switch t := c.tasks[id]; query.Get("action") {
	case "ADDREPLICA", "DELETEREPLICA":
		if t != nil {
			return nil, fmt.Errorf("Task with the same requestid already exists. (%s)", id) //nolint:staticcheck // Solr's words
		}
		c.tasks[id] = &task{query: query, state: "submitted"}
		c.queue = append(c.queue, c.tasks[id])
	case "REQUESTSTATUS":
		c.runQueue()
		if t == nil {
			t = &task{state: "notfound"}
		}
		return map[string]any{"status": map[string]any{"state": t.state}, "exception": map[string]any{"msg": t.reason}}, nil
	case "DELETESTATUS":
		if t != nil && t.state != "submitted" {
			delete(c.tasks, id)
		}
	case "ADDREPLICAPROP":
		c.named(query).Properties[query.Get("property")] = query.Get("property.value")
	case "DELETEREPLICAPROP":
		if c.named(query) == nil {
			return nil, errors.New("no such replica")
		}
		delete(c.named(query).Properties, query.Get("property"))
	case "REBALANCELEADERS":
		c.rebalanceLeaders(query.Get("collection"))
	default:
		return nil, errors.New("unknown action")
	}
	return map[string]any{}, nil
}

func (c *Cluster) named(query url.Values) *Replica {
	for _, r := range c.Of(query.Get("collection"), query.Get("shard")) {
		if r.Name == query.Get("replica") {
			return r
		}
	}
	return nil
}

func (c *Cluster) runQueue() {
	for ; len(c.queue) > 0 && !c.Locked; c.queue = c.queue[1:] {
		t, run := c.queue[0], c.addReplica
		if t.query.Get("action") == "DELETEREPLICA" {
			run = c.deleteReplica
		}
		t.state, t.reason = "completed", run(t.query)
		if t.reason != "" {
			t.state = "failed"
		}
	}
}

func (c *Cluster) addReplica(query url.Values) (failure string) {
	shard, node := c.Of(query.Get("collection"), query.Get("shard")), c.Node(query.Get("node"))
	switch {
	case len(shard) == 0:
		return "Could not find collection"
	case node.Killed:
		return "Server refused connection"
	case node.Refuses || c.Barred[shard[0].Collection] == node.Name:
		return "Not enough eligible nodes to place 1 replica(s)"
	case slices.ContainsFunc(shard, func(r *Replica) bool { return r.Node == node.Name }):
		c.Harm = append(c.Harm, "a second replica on "+node.Name)
	}
	r := c.newReplica(shard[0].Collection, shard[0].Shard, node.Name)
	r.Type, r.State, r.Bytes = query.Get("type"), "recovering", shard[0].Bytes
	for key := range query {
		if property, is := strings.CutPrefix(key, "property."); is {
			r.Properties[property] = query.Get(key)
		}
	}
	c.Added++
	return ""
}

func (c *Cluster) deleteReplica(query url.Values) (failure string) {
	r := c.named(query)
	if r == nil {
		return "Invalid replica"
	}
	if c.Node(r.Node).Hung {
		return "IOException occurred when talking to server"
	}
	c.Replicas = slices.DeleteFunc(c.Replicas, func(other *Replica) bool { return other == r })
	if r.State == "active" && !slices.ContainsFunc(c.Of(r.Collection, r.Shard), c.serves) {
		c.Harm = append(c.Harm, "the last good replica of "+r.Collection+" was deleted")
	}
	if c.Node(r.Node).Killed {
		c.Harm = append(c.Harm, "files were left on "+r.Node)
	}
	return ""
}

func (c *Cluster) rebalanceLeaders(collection string) {
	for _, r := range c.Replicas {
		if r.Collection != collection || r.Leader || r.Properties["preferredleader"] != "true" || !c.serves(r) {
			continue
		}
		c.Elections++
		for _, other := range c.Of(collection, r.Shard) {
			other.Leader = other == r
			if other.Type == "TLOG" {
				c.Harm = append(c.Harm, "writes to "+collection+" were lost")
			}
		}
	}
}
