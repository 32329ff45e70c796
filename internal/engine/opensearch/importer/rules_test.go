package importer

import (
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// wantTargets checks which machines the rules of labels, pools, pins and drains leave a copy.
func (v view) wantTargets(id, machines string) {
	v.t.Helper()
	limits := constraints.NewLimits(v.Problem, model.DefaultOptions().Rules)
	var got []string
	for m, machine := range v.Problem.Machines {
		if limits.MayArrive(v.find(id), model.MachineID(m)) {
			got = append(got, machine.ID)
		}
	}
	want(v.t, "where "+id+" may go", strings.Join(got, " "), machines)
}

func set(cluster *api.Cluster, key, value string) {
	cluster.Settings.Persistent[api.AllocationPrefix+key] = value
}

func attribute(cluster *api.Cluster, name string, values ...string) {
	for i, value := range values {
		cluster.Nodes[i].Attributes[name] = value
	}
}

var free = importing.Options{Plan: importing.Free}

func TestFiltersAndExclusions(t *testing.T) {
	cluster := recorded(t)
	mustImport(t, cluster, free).wantTargets("racked/0/p", "d1 d3")
	set(cluster, "exclude._name", "d3")
	v := mustImport(t, cluster, free)
	v.wantTargets("racked/0/p", "d1")
	want(t, "an excluded node", v.Problem.Machines[2].State, model.Drain)
	want(t, "the pools that one small filtered index makes", len(v.Problem.Pools), 1)
}

func TestBorrowedNodes(t *testing.T) {
	cluster := recorded(t)
	cluster.Nodes[0].Roles = append(cluster.Nodes[0].Roles, "cluster_manager")
	set(cluster, "exclude._name", "d4")
	machines := mustImport(t, cluster, importing.Options{Exchangeable: []string{"rack=r0"}, Keep: []string{"*2"}}).Problem.Machines
	for m, kind := range []struct{ borrowed, unreturnable bool }{{false, true}, {true, true}, {false, false}, {true, false}} {
		if got := machines[m]; got.Borrowed != kind.borrowed || got.Unreturnable != kind.unreturnable || got.State != model.Active {
			t.Errorf("got %+v, want %+v", got, kind)
		}
	}
	set(cluster, "exclude.rack", "r0")
	for selector, message := range map[string]string{"d9": "the live data nodes are: d1, d2, d3, d4", "d4": "covers both", "d*": "no data node is left"} {
		if _, err := Import(cluster, importing.Options{Exchangeable: []string{selector}}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", selector, err, message)
		}
	}
}

func TestZonesAreCountedAsTheClusterCountsThem(t *testing.T) {
	cluster := recorded(t)
	limit := func(options importing.Options) int32 {
		v := mustImport(t, cluster, options)
		return v.Problem.Groups[v.shard("wide/0/p").Group].MaxPerZone
	}
	set(cluster, "awareness.attributes", "rack")
	want(t, "the limit of five copies, one unassigned, in two zones", limit(free), 3)
	attribute(cluster, "rack", "r1", "r0", "r1", "r2")
	want(t, "the limit with a borrowed node's zone", limit(importing.Options{Exchangeable: []string{"d4"}}), 2)
	set(cluster, "awareness.force.rack.values", "r0,r3, r4")
	want(t, "the limit with forced zones", limit(free), 1)

	// products/0 is on d1 and d3, both in r1, where the cluster would refuse even a move within r1.
	v := mustImport(t, cluster, free)
	v.wantTargets("products/0/p", "")
	v.wantTargets("products/0/r1", "d2 d4")
	delete(cluster.Nodes[3].Attributes, "rack")
	want(t, "a node without the attribute", mustImport(t, cluster, free).Problem.Machines[3].State, model.Drain)
}

func TestSecondAwarenessAttributeConfinesOnlyIfItCanBind(t *testing.T) {
	cluster := recorded(t)
	set(cluster, "awareness.attributes", "row,rack")
	attribute(cluster, "row", "a", "b", "c", "d")
	mustImport(t, cluster, free).wantTargets("reviews/0/p", "d1 d2 d3 d4")
	attribute(cluster, "row", "a", "b", "b", "c")
	v := mustImport(t, cluster, free)
	v.wantTargets("reviews/0/r1", "d2 d3")
	v.wantNote(`keep their value of "row"`, "archive")
}

func TestNoCopyGoesToAnOlderNodeThanItsPrimary(t *testing.T) {
	cluster := recorded(t)
	cluster.Nodes[1].Version, cluster.Nodes[3].Version = "3.10.0", "3.10.0"
	v := mustImport(t, cluster, free)
	v.wantTargets("products/0/p", "d1 d3")
	v.wantTargets("products/0/r1", "d1 d2 d3 d4")
	v.wantTargets("products/1/r1", "d2 d4")
	mustImport(t, cluster, importing.Options{Plan: importing.Free, Drain: []string{"d1", "d3"}}).wantTargets("products/0/p", "d2 d4")
}

func TestDataTiersArePools(t *testing.T) {
	cluster := recorded(t)
	for i, role := range []string{"data_hot", "data_hot", "data_warm", "data_warm"} {
		cluster.Nodes[i].Roles = []string{role}
	}
	const preference = "index.routing.allocation.include._tier_preference"
	cluster.Indexes["reviews"].Settings[preference] = "data_hot"
	cluster.Indexes["products"].Settings[preference] = "data_cold,data_warm,data_hot"
	mustImport(t, cluster, free).wantTargets("reviews/0/p", "d1 d2 d3 d4") // OpenSearch ignores it

	cluster.Version.Distribution, cluster.Indexes["archive"].Settings[preference] = "", "data_warm"
	v := mustImport(t, cluster, free)
	want(t, "the pools", strings.Join(v.Problem.Pools, " "), "data_hot data_warm")
	v.wantTargets("reviews/0/p", "d1 d2")
	v.wantTargets("products/0/p", "d3 d4")
	v.wantTargets(".audit/0/p", "d1 d2")

	cluster.Nodes[0].Roles = []string{"data"} // it is in every tier, and so brings the cold one about
	mustImport(t, cluster, free).wantTargets("products/1/p", "d1")
}

func TestClusterWideShardLimitIsAResource(t *testing.T) {
	cluster := recorded(t)
	cluster.Earlier = nil
	set(cluster, "total_shards_per_node", "9")
	v := mustImport(t, cluster, free)
	r := len(v.Problem.Resources) - 1
	want(t, "the resource", v.Problem.Resources[r], model.Resource{Name: "shards", Transient: true})
	want(t, "its capacity", v.Problem.Usable(0, r), 9)
	want(t, "its demand", v.demand("wide/0/p")[r], 1)
}

func TestRulesThatCannotBeExpressedPinAndSaySo(t *testing.T) {
	for _, test := range []struct{ key, value, replica string }{
		{"same_shard.host", "true", ""},
		{"load_awareness.provisioned_capacity", "6", ""},
		{"total_primary_shards_per_node", "5", "d1 d2 d3 d4"},
	} {
		cluster := recorded(t)
		set(cluster, test.key, test.value)
		v := mustImport(t, cluster, free)
		v.wantTargets("reviews/0/p", "")
		v.wantTargets("reviews/0/r1", test.replica)
		v.wantNote("pinned", strings.Split(test.key, ".")[0])
	}
}

// Such an index, the security plugin's for one, would otherwise keep every node from being emptied.
func TestIndexOnEveryNodeBlocksNoExchange(t *testing.T) {
	cluster := recorded(t)
	cluster.Indexes["wide"].Settings["index.auto_expand_replicas"] = "0-all"
	mustImport(t, cluster, free).wantTargets("wide/0/p", "")
	v := mustImport(t, cluster, importing.Options{Exchangeable: []string{"d4"}})
	want(t, "the number of shards", len(v.Problem.Shards), 31-5)
	v.wantNote("left out", "wide")
}

func TestPlanLastsByDefaultOnlyWhileTheBalancerIsOn(t *testing.T) {
	cluster := recorded(t)
	counts := func(options importing.Options) model.CountRange {
		return mustImport(t, cluster, options).Problem.Machines[3].Count
	}
	want(t, "the range of 30 copies on 4 nodes", counts(importing.Options{}), model.CountRange{Least: 7, Most: 8})
	want(t, "a borrowed node's range, with 29 that have a place on 3", counts(importing.Options{Exchangeable: []string{"d4"}}), model.CountRange{Least: 9, Most: 10})
	want(t, "a free plan's range", counts(free), model.CountRange{})
	cluster.Settings.Transient["cluster.routing.rebalance.enable"] = "none"
	want(t, "the range with the balancer off", counts(importing.Options{}), model.CountRange{})
	want(t, "the range asked for", counts(importing.Options{Plan: importing.Lasting}).Most, 8)
	cluster.Indexes["users"].Settings["index.routing.rebalance.enable"] = "all"
	want(t, "the range with the balancer on for one index", counts(importing.Options{}).Most, 8)
}

func TestNoCopyJoinsAnotherOnItsHost(t *testing.T) {
	cluster := recorded(t)
	for i, ip := range []string{"10.0.0.1", "10.0.0.1", "10.0.0.3", "10.0.0.4"} {
		cluster.Nodes[i].IP = ip
	}
	// products/0 is on d1 and d3.
	takes := func() bool {
		v := mustImport(t, cluster, free)
		return constraints.NewPlacement(constraints.NewLimits(v.Problem, model.DefaultOptions().Rules), v.Problem.Homes()).Takes(v.find("products/0/r1"), 1)
	}
	want(t, "whether d2 takes the replica", takes(), true)
	set(cluster, "same_shard.host", "true")
	want(t, "whether it does under same_shard.host", takes(), false)
}

// d1 and d2 see one disk, which has the copies of both on it.
func TestNodesOnOneDiskShareIt(t *testing.T) {
	cluster := recorded(t)
	for i, ip := range []string{"10.0.0.1", "10.0.0.1", "10.0.0.3", "10.0.0.4"} {
		cluster.Nodes[i].IP = ip
	}
	delete(cluster.Routing.Shards, api.Shard{Index: "wide"}) // it has more copies than there are hosts
	d1, d2 := cluster.Stats[cluster.Nodes[0].ID], cluster.Stats[cluster.Nodes[1].ID]
	d1.Available = d1.Total - d1.Stored - d2.Stored
	d2.Available = d1.Available
	cluster.Stats[cluster.Nodes[0].ID], cluster.Stats[cluster.Nodes[1].ID] = d1, d2
	p := mustImport(t, cluster, free).Problem
	want(t, "the capacities", [2]int64{p.Capacity.Row(1)[importing.Disk], p.Capacity.Row(2)[importing.Disk]}, [2]int64{128 << 20, 256 << 20})
	want(t, "the hosts", [3]string{p.Machines[0].Host, p.Machines[1].Host, p.Machines[2].Host}, [3]string{"10.0.0.1", "10.0.0.1", ""})
	live, err := Live(cluster)
	if err != nil {
		t.Fatal(err)
	}
	want(t, "the capacity for a running plan", live.Problem.Capacity.Row(1)[importing.Disk], 128<<20)

	d1.Paths[0].Mount, d2.Paths[0].Mount = "/a (/dev/sda)", "/b (/dev/sdb)"
	want(t, "the capacity on two mounts", mustImport(t, cluster, free).Problem.Capacity.Row(1)[importing.Disk], 256<<20)
}

func TestLiveImportSaysWhatItDoesNotWeigh(t *testing.T) {
	cluster := recorded(t)
	cluster.Earlier = nil
	for i, node := range cluster.Nodes {
		stats := cluster.Stats[node.ID]
		stats.CPU, stats.Heap = []float64{99, 40, 40, 40}[i], []int64{30, 4, 30, 30}[i]<<30
		cluster.Stats[node.ID] = stats
	}
	v := mustImport(t, cluster, free)
	v.wantNote("Load was not checked", ": d1 (99%).")
	v.wantNote("Heap was not checked", ": d2 (4 GiB).")
	v.wantNote("Zones were not checked", `"rack"`)
}
