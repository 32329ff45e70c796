package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// primaries counts those of an index on each of the first four data nodes.
func (c *cluster) primaries(index string) []int {
	held := map[string]int{"d1": 0, "d2": 0, "d3": 0, "d4": 0}
	for _, r := range c.rows() {
		if r.Index == index && r.Prirep == "p" {
			held[r.Node]++
		}
	}
	return slices.Sorted(maps.Values(held))
}

// The index has sixteen copies, four on each node, and the cluster's balancer is content with that.
func TestABusyIndexsPrimariesAreSpread(t *testing.T) {
	c := connect(t)
	c.clear()
	c.must("PUT /busy?wait_for_active_shards=all", `{"settings":{"number_of_shards":8,"number_of_replicas":0,"store.stats_refresh_interval":"0s",
		"routing.allocation.include._name":"d1,d2"}}`, nil)
	c.settle()
	c.set(`"cluster.routing.rebalance.enable":"none"`)
	c.must("PUT /busy/_settings", `{"number_of_replicas":1,"routing.allocation.include._name":"d1,d2,d3,d4","routing.allocation.total_shards_per_node":4}`, nil)
	c.settle()
	c.must("PUT /busy/_settings", `{"routing.allocation.total_shards_per_node":null}`, nil)
	c.set(`"cluster.routing.rebalance.enable":null`)
	c.settle()
	if before := c.primaries("busy"); !slices.Equal(before, []int{0, 0, 4, 4}) {
		t.Fatalf("the primaries start as %v", before)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var writer errgroup.Group
	writer.Go(func() (err error) {
		for i := 0; ctx.Err() == nil && err == nil; i++ {
			err = c.call("POST /busy/_doc", fmt.Sprintf(`{"n":%d}`, i), nil)
			time.Sleep(20 * time.Millisecond)
		}
		return err
	})
	for run := 1; run <= 3; run++ {
		before := c.placement()
		c.imported("opensearch", "--url", c.url, "--sample", "3s")
		t.Logf("run %d:\n%s", run, c.execute(c.sra("solve", "snapshot", "--out", "result")))
		c.execute(c.sra("apply", "result", "--url", c.url, "--yes"))
		c.settle()
		if after := c.primaries("busy"); after[3]-after[0] > 1 || run > 1 && !slices.Equal(before, c.placement()) {
			t.Errorf("after run %d the primaries lie %v, and the copies went from %v to %v", run, after, before, c.placement())
		}
	}
	stop()
	c.check(writer.Wait())
}
