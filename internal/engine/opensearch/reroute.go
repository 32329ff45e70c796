package opensearch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
)

// reroutePath takes a RerouteBody. Without the metric, the reply would carry the cluster's state; but
// from release 9 Elasticsearch leaves that out by itself, and logs a warning for the metric.
func (c *Client) reroutePath(parameters ...string) string {
	text, _, _ := strings.Cut(c.server.Version.Number, ".")
	if major, _ := strconv.Atoi(text); c.server.IsOpenSearch() || major < 9 {
		parameters = append(parameters, "metric=none")
	}
	return "/_cluster/reroute?" + strings.Join(parameters, "&")
}

// Move takes the copy of a shard from one node to another, both by id. With no source it places an
// unassigned replica. Nothing here can place a primary, which could lose its data.
type Move struct {
	Shard    Shard
	From, To string
}

// RerouteBody returns the request that starts the moves, all of them or none.
func RerouteBody(moves ...Move) any {
	commands := make([]map[string]any, len(moves))
	for i, move := range moves {
		arguments := map[string]any{"index": move.Shard.Index, "shard": move.Shard.Number}
		if move.From == "" {
			arguments["node"] = move.To
			commands[i] = map[string]any{"allocate_replica": arguments}
		} else {
			arguments["from_node"], arguments["to_node"] = move.From, move.To
			commands[i] = map[string]any{"move": arguments}
		}
	}
	return map[string]any{"commands": commands}
}

// Reroute starts a move. It is sent once, as a repeat would be refused: after a retryable failure
// only the routing table tells whether it runs. It asks for no explanation, which would turn a
// refusal into a reply of success.
func (c *Client) Reroute(ctx context.Context, move Move) error {
	text, err := c.Once(ctx, http.MethodPost, c.reroutePath(), RerouteBody(move))
	var reply struct{ Acknowledged bool }
	if err == nil && (json.Unmarshal(text, &reply) != nil || !reply.Acknowledged) {
		return errors.New("not every node has acknowledged the move")
	}
	return err
}

// Cancel gives up a move in flight. The source keeps its copy. A move that has just ended is no
// error for the cluster, which would drop the started replica instead, so look first.
func (c *Client) Cancel(ctx context.Context, move Move) error {
	cancel := map[string]any{"index": move.Shard.Index, "shard": move.Shard.Number, "node": move.To}
	_, err := c.Once(ctx, http.MethodPost, c.reroutePath(), map[string]any{"commands": []any{map[string]any{"cancel": cancel}}})
	return err
}
