package opensearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/rest"
)

// PoliciesFile is optional, as only OpenSearch with the plugin for Index State Management has it.
// Elasticsearch's policies are part of the cluster's state.
const PoliciesFile = "policies.json"

const (
	policiesPath   = "/_plugins/_ism/explain?size=10000&show_policy=true&filter_path=*.enabled,*.state.name,*.policy.default_state,*.policy.states"
	lifecyclePaths = ",metadata.indices.*.ilm.phase,metadata.index_lifecycle,metadata.data_stream.data_stream"
)

// fetchPolicies adds PoliciesFile to the replies. A cluster without the plugin refuses, and so does one
// whose user may not ask. The forecast then goes by the series alone.
func (c *Client) fetchPolicies(ctx context.Context, replies Replies) error {
	reply, err := c.Do(ctx, http.MethodGet, policiesPath, nil)
	if _, refused := errors.AsType[*rest.StatusError](err); refused {
		return nil
	}
	replies[PoliciesFile] = reply
	return err
}

// Rollover is when an index was rolled over.
type Rollover struct {
	Millis float64 `json:"time"`
}

// lifecycles is what Elasticsearch's cluster state says of them.
type lifecycles struct {
	ILM struct {
		Policies map[string]json.RawMessage
		Mode     string `json:"operation_mode"`
	} `json:"index_lifecycle"`
	DataStreams struct {
		ByName map[string]dataStream `json:"data_stream"`
	} `json:"data_stream"`
}

// dataStream may have a retention of its own, in place of a policy.
type dataStream struct {
	Indices []struct {
		Name string `json:"index_name"`
	}
	Lifecycle struct {
		Enabled   bool
		Retention string `json:"data_retention"`
	}
}

// Departure is when an index's policy will delete it or take it out of its tier.
type Departure struct {
	Age           time.Duration
	AfterRollover bool // the age counts from the rollover, and not from the index's creation
	Never         bool
}

// ilmPolicy is one of Elasticsearch's Index Lifecycle Management.
type ilmPolicy struct {
	Policy struct {
		Phases map[string]struct {
			MinAge  string `json:"min_age"`
			Actions map[string]struct {
				Enabled                   *bool
				Require, Include, Exclude map[string]any
			}
		}
	}
}

// departure returns nil if the policy cannot be read.
func (p *ilmPolicy) departure(index *Index, nodes []*Node) *Departure {
	order := []string{"hot", "warm", "cold", "frozen", "delete"}
	_, rollsOver := p.Policy.Phases["hot"].Actions["rollover"]
	for _, name := range order[max(0, slices.Index(order, index.ILM.Phase))+1:] {
		phase, has := p.Policy.Phases[name]
		allocate, migrate := phase.Actions["allocate"], phase.Actions["migrate"].Enabled
		filters := len(allocate.Require)+len(allocate.Include)+len(allocate.Exclude) > 0
		migrates := (migrate == nil || *migrate) && slices.ContainsFunc(nodes, func(n *Node) bool { return slices.Contains(n.Roles, "data_"+name) })
		if has && (filters || migrates || hasAny(phase.Actions, "delete", "shrink", "downsample", "searchable_snapshot")) {
			return newDeparture(cmp.Or(phase.MinAge, "0"), rollsOver)
		}
	}
	return &Departure{Never: true}
}

// ismIndex is what Index State Management explains of an index.
type ismIndex struct {
	Enabled bool // false too once the policy has ended or failed
	State   struct{ Name string }
	Policy  struct {
		DefaultState string `json:"default_state"`
		States       []ismState
	}
}

type ismState struct {
	Name        string
	Actions     []map[string]any
	Transitions []struct {
		To         string `json:"state_name"`
		Conditions map[string]any
	}
}

// departure follows the states from the present one. It returns nil where the way depends on more than time.
func (x *ismIndex) departure() *Departure {
	name, due := cmp.Or(x.State.Name, x.Policy.DefaultState), &Departure{AfterRollover: true}
	for step := range x.Policy.States { // a way that is longer has gone round in a circle
		i := slices.IndexFunc(x.Policy.States, func(state ismState) bool { return state.Name == name })
		if i < 0 || due == nil {
			return nil
		}
		state := x.Policy.States[i]
		removes := func(action map[string]any) bool {
			return hasAny(action, "delete", "allocation", "shrink", "warm_migration", "cold_migration")
		}
		switch {
		case step > 0 && slices.ContainsFunc(state.Actions, removes):
			return due
		case len(state.Transitions) == 0:
			return &Departure{Never: true}
		case len(state.Transitions) > 1 || !x.Enabled:
			return nil
		}
		name = state.Transitions[0].To
		for condition, value := range state.Transitions[0].Conditions {
			age, isText := value.(string)
			if !isText || condition != "min_index_age" && condition != "min_rollover_age" {
				return nil
			}
			due = newDeparture(age, condition == "min_rollover_age")
		}
	}
	return nil
}

func newDeparture(age string, afterRollover bool) *Departure {
	duration, err := datasets.ParseDuration(age)
	if err != nil {
		return nil
	}
	return &Departure{Age: duration, AfterRollover: afterRollover}
}

func hasAny[V any](m map[string]V, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, has := m[key]
		return has
	})
}

// readPolicies gives the indexes their departures. A policy only sharpens the forecast, so one that
// cannot be read is no error: the index is then judged by its series.
func (c *Cluster) readPolicies(state *lifecycles, ism []byte) {
	policies := map[string]*ilmPolicy{}
	for name, text := range state.ILM.Policies {
		policy := new(ilmPolicy)
		if json.Unmarshal(text, policy) == nil {
			policies[name] = policy
		}
	}
	var explained map[string]json.RawMessage
	_ = json.Unmarshal(ism, &explained)
	for name, index := range c.Indexes {
		if index == nil {
			continue
		}
		var managed ismIndex
		switch policy := policies[index.Settings["index.lifecycle.name"]]; {
		case policy != nil && state.ILM.Mode == "STOPPED":
			index.Departure = &Departure{Never: true}
		case policy != nil:
			index.Departure = policy.departure(index, c.Nodes)
		case json.Unmarshal(explained[name], &managed) == nil:
			index.Departure = managed.departure()
		}
	}
	for _, stream := range state.DataStreams.ByName {
		for _, backing := range stream.Indices {
			if index := c.Indexes[backing.Name]; index != nil && index.Departure == nil && stream.Lifecycle.Enabled {
				index.Departure = newDeparture(stream.Lifecycle.Retention, true)
			}
		}
	}
}
