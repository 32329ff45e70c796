package importer

import (
	"math"
	"testing"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

const searchLoad, indexingLoad = 1, 2

func TestLoadIsTheDifferenceOfTwoSamples(t *testing.T) {
	cluster := recorded(t)
	d1, shard := cluster.Nodes[0].ID, api.Shard{Index: "products"}
	first, second := cluster.Earlier[d1], cluster.Stats[d1]
	millis := 184 + 63 - first.Copies[shard].Search.QueryMillis - first.Copies[shard].Search.FetchMillis
	v := mustImport(t, cluster, importing.Options{})
	want(t, "search load", v.demand("products/0/p")[searchLoad], int64(math.Round(1000*float64(millis)/second.Time.Sub(first.Time).Seconds())))
	want(t, "the indexing load of what was loaded before", v.demand("reviews/0/p")[indexingLoad], 0)
	want(t, "events being written", v.demand("events-000003/0/p")[indexingLoad] > 0, true)
	for _, index := range v.Problem.Indexes {
		want(t, "spreading the primaries of "+index.Name, index.BalancePrimaries, index.Name == "events-000003")
	}

	// Counters that began again would make a hot copy look idle.
	first.Copies[shard], second.Copies[shard] = second.Copies[shard], first.Copies[shard]
	moved := mustImport(t, cluster, importing.Options{})
	want(t, "the load of a copy that moved", moved.demand("products/0/p")[searchLoad], v.demand("products/0/r1")[searchLoad])
	moved.wantNote("not in place for both samples", "products")

	cluster.Earlier = nil
	unsampled := mustImport(t, cluster, importing.Options{}).Problem
	want(t, "the loads without a first sample", max(unsampled.ResourceNamed("search"), unsampled.ResourceNamed("indexing")), -1)
}

// searched returns the recorded cluster with all its searches on d1, where they took that share of its processors.
func searched(t *testing.T, share float64, queries int64) *model.Problem {
	cluster := recorded(t)
	for id, node := range cluster.Stats {
		for shard, figures := range node.Copies {
			figures.Search = cluster.Earlier[id].Copies[shard].Search
			if d1 := cluster.Nodes[0]; id == d1.ID && shard == (api.Shard{Index: "products"}) {
				figures.Search.Queries += queries
				figures.Search.QueryMillis += int64(share * float64(d1.OS.Processors*node.Time.Sub(cluster.Earlier[id].Time).Milliseconds()))
			}
			node.Copies[shard] = figures
		}
	}
	return mustImport(t, cluster, importing.Options{}).Problem
}

func TestLoadIsMeasuredAgainstTheProcessors(t *testing.T) {
	for _, test := range []struct {
		share           float64
		level, relative bool
	}{{0.01, true, false}, {0.6, false, false}, {3, false, true}} {
		p := searched(t, test.share, 1000)
		resource, measure, load := p.Resources[searchLoad], model.NewMeasure(p), p.Loads(p.Homes()).Row(0)[searchLoad]
		level, percent := measure.Deviation(0, searchLoad, load) <= resource.Tolerance, measure.Utilization(0, searchLoad, load)
		if level != test.level || resource.BalanceOnly != test.relative || !test.relative && math.Abs(percent-100*test.share) > 0.1 {
			t.Errorf("%+v: d1 is at %.2f%% of %+v", test, percent, resource)
		}
	}
}

func TestFewerOperationsWidenTheTolerance(t *testing.T) {
	if few, many := searched(t, 0.5, 10).Resources[searchLoad], searched(t, 0.5, 10_000).Resources[searchLoad]; few.Tolerance < 2*many.Tolerance {
		t.Errorf("the tolerance is %v for few searches, and %v for many", few.Tolerance, many.Tolerance)
	}
}
