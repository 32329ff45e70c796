package opensearch

import (
	"encoding/json"
	"testing"
	"time"
)

const day = 24 * time.Hour

func wantDepartures(t *testing.T, c *Cluster, want map[string]*Departure) {
	t.Helper()
	for name, departure := range want {
		if got := c.Indexes[name].Departure; (got == nil) != (departure == nil) || got != nil && *got != *departure {
			t.Errorf("%s departs at %+v, want %+v", name, got, departure)
		}
	}
}

func TestILMTellsWhenAnIndexLeavesItsTier(t *testing.T) {
	var state lifecycles
	err := json.Unmarshal([]byte(`{
		"index_lifecycle": {"operation_mode": "RUNNING", "policies": {
			"logs": {"policy": {"phases": {"hot": {"actions": {"rollover": {"max_age": "1d"}}}, "warm": {"min_age": "2d", "actions": {}},
				"cold": {"min_age": "7d", "actions": {"readonly": {}}}, "delete": {"min_age": "30d", "actions": {"delete": {}}}}}},
			"dated": {"policy": {"phases": {"cold": {"min_age": "12h", "actions": {"allocate": {"require": {"box": "cold"}}}}}}},
			"odd": {"policy": {"phases": []}}}},
		"data_stream": {"data_stream": {"metrics": {"indices": [{"index_name": "backing"}], "lifecycle": {"enabled": true, "data_retention": "9d"}}}}
	}`), &state)
	if err != nil {
		t.Fatal(err)
	}
	index := func(policy, phase string) *Index {
		ix := &Index{Settings: Flat{"index.lifecycle.name": policy}}
		ix.ILM.Phase = phase
		return ix
	}
	c := &Cluster{Nodes: []*Node{{Roles: []string{"data_hot"}}, {Roles: []string{"data_warm"}}}, Indexes: map[string]*Index{
		"hot": index("logs", "hot"), "warm": index("logs", "warm"), "new": index("dated", "new"), "cold": index("dated", "cold"),
		"odd": index("odd", "hot"), "backing": index("", ""),
	}}
	c.readPolicies(&state, nil)
	wantDepartures(t, c, map[string]*Departure{
		"hot": {Age: 2 * day, AfterRollover: true}, "warm": {Age: 30 * day, AfterRollover: true}, // there is no cold tier to go to
		"new": {Age: 12 * time.Hour}, "cold": {Never: true}, "odd": nil, "backing": {Age: 9 * day, AfterRollover: true},
	})
	state.ILM.Mode = "STOPPED"
	c.readPolicies(&state, nil)
	wantDepartures(t, c, map[string]*Departure{"hot": {Never: true}})
}

func TestISMTellsWhenAnIndexLeavesItsTier(t *testing.T) {
	const policy = `"policy": {"default_state": "hot", "states": [
		{"name": "hot", "actions": [{"rollover": {}}], "transitions": [{"state_name": "warm", "conditions": {"min_rollover_age": "3d"}}]},
		{"name": "warm", "actions": [{"allocation": {}}], "transitions": [{"state_name": "merged", "conditions": {"min_index_age": "5d"}}]},
		{"name": "merged", "actions": [{"force_merge": {}}], "transitions": [{"state_name": "gone", "conditions": {"min_index_age": "30d"}}]},
		{"name": "gone", "actions": [{"delete": {}}]},
		{"name": "counted", "transitions": [{"state_name": "gone", "conditions": {"min_doc_count": 5}}]},
		{"name": "circle", "transitions": [{"state_name": "circle"}]},
		{"name": "kept"}]}`
	c, reply := &Cluster{Indexes: map[string]*Index{"failed": {}, "unmanaged": {}}}, `{"failed": {"enabled": false, `+policy+`}`
	for _, state := range []string{"", "warm", "counted", "circle", "kept"} {
		c.Indexes[state] = &Index{}
		reply += `, "` + state + `": {"enabled": true, "state": {"name": "` + state + `"}, ` + policy + `}`
	}
	c.readPolicies(&lifecycles{}, []byte(reply+"}"))
	wantDepartures(t, c, map[string]*Departure{
		"": {Age: 3 * day, AfterRollover: true}, "warm": {Age: 30 * day}, "kept": {Never: true},
		"counted": nil, "circle": nil, "failed": nil, "unmanaged": nil,
	})
}
