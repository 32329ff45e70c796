package importer

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// The replies in testdata/recorded came from OpenSearch 3.5.0, with only the default settings
// trimmed. It had a dedicated manager and d1..d4, of 256 MiB each, the odd ones in rack r1. Between
// the samples "products" was searched, "events" was written and tenant-1 was moving from d1 to d2.
func recordedReplies(t *testing.T) api.Replies {
	t.Helper()
	replies, err := api.LoadReplies("testdata/recorded")
	if err != nil {
		t.Fatal(err)
	}
	return replies
}

func recorded(t *testing.T) *api.Cluster {
	t.Helper()
	cluster, err := recordedReplies(t).Parse()
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

type view struct {
	*importing.Imported
	t *testing.T
}

func mustImport(t *testing.T, cluster *api.Cluster, options importing.Options) view {
	t.Helper()
	imported, err := Import(cluster, options)
	if err != nil {
		t.Fatal(err)
	}
	return view{imported, t}
}

func (v view) find(id string) model.ShardID {
	v.t.Helper()
	s := slices.IndexFunc(v.Problem.Shards, func(s model.Shard) bool { return s.ID == id })
	if s < 0 {
		v.t.Fatalf("there is no shard %s", id)
	}
	return model.ShardID(s)
}

func (v view) shard(id string) model.Shard { return v.Problem.Shards[v.find(id)] }
func (v view) demand(id string) []int64    { return v.Problem.Demand.Row(int(v.find(id))) }

// final returns the size at which a copy is expected to end.
func (v view) final(id string) int64 {
	return v.demand(id)[importing.Disk] + v.shard(id).Forecast.ChangeOf(importing.Disk)
}

func (v view) wantNote(parts ...string) {
	v.t.Helper()
	if !slices.ContainsFunc(slices.Concat(v.Notes, v.Origin.Assumptions), func(note string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(note, part) })
	}) {
		v.t.Errorf("no note says %q: %q", parts, v.Notes)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestEveryCopyOnADataNodeIsImported(t *testing.T) {
	v := mustImport(t, recorded(t), importing.Options{})
	want(t, "the number of machines", len(v.Problem.Machines), 4)
	want(t, "the number of shards", len(v.Problem.Shards), 31)
	want(t, "a hidden copy's size", v.demand(".audit/0/p")[importing.Disk], 2019685)
	want(t, "a closed copy's size", v.demand("archive/0/p")[importing.Disk]/100, 50402)
	want(t, "an unassigned copy's home", v.shard("wide/0/r4").Home, model.Unassigned)
	want(t, "an unassigned copy's size", v.demand("wide/0/r4")[importing.Disk]/1000, 104)
	want(t, "a moving copy's home", v.Problem.MachineName(v.shard("tenant-1/0/p").Home), "d2")
	want(t, "a moving copy's size", v.demand("tenant-1/0/p")[importing.Disk], 4030193)
	want(t, "a moving copy's pin", v.shard("tenant-1/0/p").Pinned, true)
	v.wantNote("pinned", "in flight", "tenant-1")
	want(t, "the replicas' group", v.shard("products/1/p").Group, v.shard("products/1/r1").Group)
	want(t, "an index's limit", v.Problem.Indexes[v.shard("users/0/p").Index].MaxPerMachine, 2)
	want(t, "a primary", v.shard("products/1/p").Primary && !v.shard("products/1/r1").Primary, true)
	want(t, "the cluster", v.Origin.ClusterID, "JCcTsqlkRuqLEHq9nVu8Cg")
	want(t, "d1", v.Origin.Nodes[0], datasets.OriginNode{Machine: "d1", ID: "dyqDT8KzRPSTWUrP9a68HQ"})
}

// d1 has 268,435,456 bytes, of which 231,804,928 are free and 34,192,331 are its eight copies.
// One of those is relocating away, and keeps its room until it has landed.
func TestWatermarksBecomeCapacityAndFillLimit(t *testing.T) {
	const other = 268435456 - 231804928 - 34192331 + 4030193
	p := mustImport(t, recorded(t), importing.Options{}).Problem
	want(t, "usable disk", p.Usable(0, importing.Disk), 268435456*90/100-other)
	want(t, "the fill limit", p.FillLimit.Row(0)[importing.Disk], 268435456*85/100-other)

	want(t, "the other files, in KiB", p.Occupied(0, importing.Disk)>>10, other>>10)

	// Counted as reserved, a translog just after a bulk load would skew the balance.
	cluster := recorded(t)
	d1 := cluster.Stats[cluster.Nodes[0].ID]
	d1.Available, d1.Translog = d1.Available-40e6, 40e6
	cluster.Stats[cluster.Nodes[0].ID] = d1
	busy := mustImport(t, cluster, importing.Options{}).Problem
	want(t, "usable disk beside a translog", busy.Usable(0, importing.Disk), p.Usable(0, importing.Disk))
	want(t, "the fill limit beside a translog", busy.FillLimit.Row(0)[importing.Disk], p.FillLimit.Row(0)[importing.Disk]-40e6)
}

func TestWriteIndexIsExpectedToReachItsPredecessorsSize(t *testing.T) {
	cluster := recorded(t)
	cluster.Earlier = nil
	v := mustImport(t, cluster, importing.Options{})
	expected := (v.demand("events-000001/0/p")[importing.Disk] + v.demand("events-000002/0/p")[importing.Disk]) / 2
	want(t, "the write index's replica now", v.demand("events-000003/0/r1")[importing.Disk], 235282)
	want(t, "its final size, in units of 100 kB", v.final("events-000003/0/r1")/100_000, expected/100_000)
	want(t, "the forecast of tenant-2, which is no series", v.shard("tenant-2/0/p").Forecast, nil)
	live, err := Live(cluster)
	if err != nil {
		t.Fatal(err)
	}
	want(t, "the write index is small for a running plan", view{live, t}.demand("events-000003/0/r1")[importing.Disk] < 1_000_000, true)
}

func TestSeriesAreKnownByTheirNames(t *testing.T) {
	today := recorded(t).Stats["dyqDT8KzRPSTWUrP9a68HQ"].Time
	day := func(layout string, ago int) string {
		return today.Add(time.Duration(-ago) * 24 * time.Hour).Format(layout)
	}
	for _, test := range []struct {
		older, newer string
		grows        bool
	}{
		{day("logs-2006.01.02", 1), day("logs-2006.01.02", 0), true},
		{day("logs_20060102", 1), day("logs_20060102", 0), true},
		{day("logs-2006-01", 31), day("logs-2006-01", 0), true},
		{day("logs-2006.01.02", 9), day("logs-2006.01.02", 8), false}, // the series has ended
		{".ds-logs-2026.11.30-000007", ".ds-logs-2026.12.30-000008", true},
		{"part-000001", "part-000002", false}, // no alias leads to it
		{day("logs-2006.01.02", 1), day("traces-2006.01.02", 0), false},
	} {
		replies := recordedReplies(t)
		for name, body := range replies {
			replies[name] = []byte(strings.NewReplacer("tenant-1", test.older, "tenant-2", test.newer).Replace(string(body)))
		}
		cluster, err := replies.Parse()
		if err != nil {
			t.Fatal(err)
		}
		named, err := time.Parse("logs-2006.01.02", test.newer)
		if err == nil {
			cluster.Indexes[test.newer].Settings["index.creation_date"] = strconv.FormatInt(named.UnixMilli(), 10)
		}
		want(t, test.newer+" growing", mustImport(t, cluster, importing.Options{}).final(test.newer+"/0/p") > 1_000_000, test.grows)
	}
}

func TestRepliesThatDoNotFitAreRefused(t *testing.T) {
	for _, test := range []struct{ file, old, with, want string }{
		{api.StateFile, "JCcTsqlk", "another", "is of the cluster"},
		{api.RootFile, "cluster_uuid", "uuid", "names no cluster"},
		{api.StatsFile, `"failed":0`, `"failed":1`, "1 of the nodes did not answer"},
		{api.StatsFile, "dyqDT8Kz", "gone", `no disk for node "d1"`},
		{api.NodesFile, "dyqDT8Kz", "gone", "stats.json has no disk"},
		{api.StateFile, "routing_table", "table", "no routing table"},
		{api.SettingsFile, "defaults", "error", "answered with an error"},
		{api.SettingsFile, "defaults", "none", "include_defaults"},
		{api.StatsFile, `"shards"`, `"none"`, "the size of no shard"},
		{api.StatsFile, `"store"`, `"none"`, "the size of no shard"},
		{api.EarlierFile, "}}}}", "", "stats-earlier.json"},
	} {
		replies := recordedReplies(t)
		replies[test.file] = bytes.ReplaceAll(replies[test.file], []byte(test.old), []byte(test.with))
		if _, err := replies.Parse(); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestMissingSizesAreAnErrorUnlessTheIndexIsClosed(t *testing.T) {
	without := func(index string) *api.Cluster {
		cluster := recorded(t)
		copies := cluster.Routing.Shards[api.Shard{Index: index}]
		for i := range copies {
			copies[i].Store = nil
		}
		return cluster
	}
	if _, err := Import(without("products"), importing.Options{}); err == nil || !strings.Contains(err.Error(), "products/0") {
		t.Errorf("got %v", err)
	}
	v := mustImport(t, without("archive"), importing.Options{})
	want(t, "the closed copy is pinned, with no size", v.shard("archive/0/p").Pinned && v.demand("archive/0/p")[importing.Disk] == 0, true)
	v.wantNote("size", "archive")
}

func TestLiveKeepsARelocatingCopyOnItsSource(t *testing.T) {
	live, err := Live(recorded(t))
	if err != nil {
		t.Fatal(err)
	}
	p, s := live.Problem, view{live, t}.find("tenant-1/0/p")
	want(t, "the flight", slices.Equal(live.InFlight, []model.Move{{Shard: s, From: 0, To: 1}}), true)
	want(t, "what d1 holds", p.Loads(p.Homes()).Row(0)[importing.Disk], 34192331)
}

func TestLeftoverPauseIsReported(t *testing.T) {
	cluster := recorded(t)
	cluster.Settings.Persistent[api.PauseKey] = `{"owner":"killed"}`
	mustImport(t, cluster, importing.Options{}).wantNote("paused", "--abort")
}

// The defaults are those of d1, which answered. Its file sets a filter, and the manager's sets zones.
func TestRulesComeFromTheManagersFile(t *testing.T) {
	replies := recordedReplies(t)
	var nodes struct {
		Nodes map[string]map[string]any `json:"nodes"`
	}
	if err := json.Unmarshal(replies[api.NodesFile], &nodes); err != nil {
		t.Fatal(err)
	}
	mustImport(t, recorded(t), free).wantNote("manager's own settings")
	for id, node := range nodes.Nodes {
		switch node["name"] {
		case "manager":
			node["settings"] = map[string]string{awarenessKey: "rack"}
			replies[api.StateFile] = append([]byte(`{"master_node":"`+id+`",`), replies[api.StateFile][1:]...)
		case "d1":
			node["settings"] = map[string]string{api.AllocationPrefix + "exclude._name": "d2", "indices.recovery.max_bytes_per_sec": "1mb"}
		}
	}
	replies[api.NodesFile], _ = json.Marshal(nodes)
	replies[api.SettingsFile] = []byte(`{"defaults":{"cluster.routing.allocation.exclude._name":"d2","indices.recovery.max_bytes_per_sec":"1mb"}}`)
	cluster, err := replies.Parse()
	if err != nil {
		t.Fatal(err)
	}
	p := mustImport(t, cluster, free).Problem
	want(t, "the zones", len(p.Zones), 2)
	want(t, "d2", p.Machines[1].State, model.Active)
	want(t, "d1's own bandwidth", p.Machines[0].Bandwidth, model.Rate{PerSecond: 1 << 20, Bytes: true})
	want(t, "d2's bandwidth", p.Machines[1].Bandwidth.PerSecond, 40<<20)
	cluster.Settings.Persistent = api.Flat{"indices.recovery.max_bytes_per_sec": "0b"}
	want(t, "the bandwidth without a limit", mustImport(t, cluster, free).Problem.Machines[0].Bandwidth, model.Rate{})
}
