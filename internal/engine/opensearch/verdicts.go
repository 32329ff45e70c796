package opensearch

import (
	"context"
	"errors"
	"net/http"
)

const explainPath = "/_cluster/allocation/explain"

// Verdict is what one of the cluster's allocation deciders says of a move: YES, NO or THROTTLE.
type Verdict struct{ Decider, Decision, Explanation string }

// DryRun asks what the deciders say of a move. It is for OpenSearch alone: from 8.6, Elasticsearch
// puts a move that was only tried into its desired balance, and may make it later.
func (c *Client) DryRun(ctx context.Context, move Move) ([]Verdict, error) {
	var reply struct {
		Explanations []struct{ Decisions []Verdict }
	}
	if err := c.Call(ctx, http.MethodPost, c.reroutePath("dry_run=true", "explain=true"), RerouteBody(move), &reply); err != nil {
		return nil, err
	}
	if len(reply.Explanations) != 1 {
		return nil, errors.New("the cluster did not explain the trial of a move")
	}
	return reply.Explanations[0].Decisions, nil
}

// Explain asks the same of the allocation explain API, which only reads. The answer is false if the
// cluster did not weigh the target, as while the copy is moving.
func (c *Client) Explain(ctx context.Context, move Move, primary bool) (verdicts []Verdict, weighed bool, err error) {
	question := map[string]any{"index": move.Shard.Index, "shard": move.Shard.Number, "primary": primary}
	if move.From != "" {
		question["current_node"] = move.From
	}
	var reply struct {
		Nodes []struct {
			ID       string `json:"node_id"`
			Deciders []Verdict
		} `json:"node_allocation_decisions"`
	}
	if err := c.Call(ctx, http.MethodPost, explainPath, question, &reply); err != nil {
		return nil, false, err
	}
	for _, node := range reply.Nodes {
		if node.ID == move.To {
			return node.Deciders, true, nil
		}
	}
	return nil, false, nil
}
