package fakeopensearch

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

func refuse(reason string) (int, object) {
	return http.StatusBadRequest, object{"error": object{"reason": reason}}
}

// verdicts lists what the deciders have against a move. A snapshot only throttles it.
func (c *Cluster) verdicts(held *Copy, to *Node) []object {
	verdicts := []object{}
	if c.Excludes(to.Name) {
		verdicts = append(verdicts, object{"decider": "filter", "decision": "NO", "explanation": "node matches cluster setting [" + allocation + "exclude]"})
	} else if decider := c.RefusingDecider(held, to); decider != "" {
		verdicts = append(verdicts, object{"decider": decider, "decision": "NO"})
	}
	if held.Primary && c.BackedUp[held.Index] {
		verdicts = append(verdicts, object{"decider": "snapshot_in_progress", "decision": "THROTTLE"})
	}
	return append(verdicts, object{"decider": "throttling", "decision": "THROTTLE"})
}

// reroute takes one command, which is all that sra sends.
func (c *Cluster) reroute(r *http.Request) (int, object) {
	var body struct {
		Commands [1]map[string]struct {
			Index, Node string
			Shard       int
			From        string `json:"from_node"`
			To          string `json:"to_node"`
		}
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return refuse("not JSON")
	}
	for kind, move := range body.Commands[0] {
		held := c.Find(move.Index, move.Shard, strings.TrimPrefix(move.From, "id-"))
		to := c.Node(strings.TrimPrefix(move.To+move.Node, "id-"))
		switch {
		case to == nil || held == nil && kind != "cancel":
			return refuse("no such copy or node")
		case kind == "cancel":
			return c.cancel(move.Index, move.Shard, to.Name)
		case r.URL.Query().Get("dry_run") == "true":
			c.DryRuns++
			if decider := c.RefusingDecider(held, to); decider != "" && !c.Excludes(to.Name) {
				c.Refused = append(c.Refused, decider)
			}
			return http.StatusOK, object{"explanations": []object{{"decisions": c.verdicts(held, to)}}}
		}
		c.Writes++
		if decider := c.RefusingDecider(held, to); decider != "" {
			c.Refused = append(c.Refused, decider)
			return refuse(decider)
		}
		held.Target, held.looks = to.Name, 0
		c.Sent = append(c.Sent, *held)
	}
	return http.StatusOK, object{"acknowledged": true}
}

func (c *Cluster) cancel(index string, shard int, target string) (int, object) {
	c.Writes++
	i := slices.IndexFunc(c.Copies, func(x *Copy) bool { return x.Index == index && x.Shard == shard && x.Target == target })
	if i < 0 {
		return refuse("no copy is on its way there")
	}
	c.Copies[i].Target = ""
	return http.StatusOK, object{"acknowledged": true}
}

func (c *Cluster) explain(r *http.Request) (int, object) {
	var question struct {
		Index string
		Shard int
		Node  string `json:"current_node"`
	}
	if json.NewDecoder(r.Body).Decode(&question) != nil {
		return refuse("not JSON")
	}
	held := c.Find(question.Index, question.Shard, strings.TrimPrefix(question.Node, "id-"))
	if held == nil {
		return refuse("no such copy")
	}
	var nodes []object
	for _, node := range c.Nodes {
		if held.Target == "" && node.Name != held.Node {
			nodes = append(nodes, object{"node_id": id(node.Name), "deciders": c.verdicts(held, node)})
		}
	}
	return http.StatusOK, object{"node_allocation_decisions": nodes}
}

func (c *Cluster) snapshots() object {
	var shards []object
	for _, held := range c.Copies {
		if held.Primary && c.BackedUp[held.Index] {
			shards = append(shards, object{"index": object{"index_name": held.Index}, "shard": held.Shard, "state": "INIT", "node": id(held.Node)})
		}
	}
	return object{"snapshots": object{"snapshots": []object{{"shards": shards}}}}
}
