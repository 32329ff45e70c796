package live

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// imported runs an import into the folder "snapshot", and reads that.
func (c *cluster) imported(args ...string) *model.Problem {
	c.Helper()
	c.execute(c.sra(append([]string{"import", "--out", "snapshot"}, args...)...))
	snapshot, err := datasets.Read(datasets.Source{Dir: filepath.Join(c.work, "snapshot")})
	c.check(err)
	return snapshot.Problem
}

// The manager's file sets the low watermark to 84%, and d1's has a filter that no node passes.
func TestImportThroughADataNodeHasTheManagersRules(t *testing.T) {
	c := connect(t)
	c.clear()
	p := c.imported("opensearch", "--url", c.urlOf("d1"))
	for m, machine := range p.Machines {
		gap := float64(p.Usable(model.MachineID(m), 0)-p.FillLimit.Row(m)[0]) / float64(p.Capacity.Row(m)[0])
		if gap < 0.059 || gap > 0.061 {
			t.Errorf("on %s the watermarks are %.3f of the disk apart, want 0.06", machine.ID, gap)
		}
	}
}

func TestSteadyTrafficNeedsOnlyOnePlan(t *testing.T) {
	c := connect(t)
	c.load()
	c.underTraffic(func() {
		for run := 1; run <= 5; run++ {
			p := c.imported("opensearch", "--url", c.url, "--sample", "5s")
			c.execute(c.sra("solve", "snapshot", "--out", "result"))
			plan, err := datasets.ReadPlan(filepath.Join(c.work, "result"))
			c.check(err)
			measure := model.NewMeasure(p)
			for r, resource := range p.Resources {
				t.Logf("run %d: %s is at %.1f%%, with a tolerance of %.1f", run, resource.Name, measure.Target(0)[r], resource.Tolerance)
			}
			if moves := len(plan.Moves); len(p.Resources) != 3 || (moves > 0) != (run == 1) {
				t.Errorf("run %d has %d resources and makes %d moves", run, len(p.Resources), moves)
			}
			c.execute(c.sra("apply", "result", "--url", c.url, "--yes"))
			c.settle()
		}
	})
}

// _cat/shards leaves the sizes of hidden and closed indexes blank, and gives an unassigned copy no node.
func TestCatOutputGivesThePlacementOfAnImport(t *testing.T) {
	c := connect(t)
	c.clear()
	c.create("open", 2)
	c.create("closed", 1)
	c.must("POST /closed/_close?wait_for_active_shards=all", "", nil)
	c.must("PUT /hidden?wait_for_active_shards=all", `{"settings":{"hidden":true}}`, nil)
	c.settle()
	c.must("PUT /wide?wait_for_active_shards=4", `{"settings":{"number_of_replicas":9}}`, nil)
	defer c.must("DELETE /wide", "", nil)
	c.must("GET /_cluster/health?wait_for_no_initializing_shards=true&wait_for_no_relocating_shards=true&wait_for_events=languid", "", nil)
	placement := func(p *model.Problem) (copies []string) {
		for _, shard := range p.Shards {
			copies = append(copies, shard.ID+" "+p.MachineName(shard.Home))
		}
		return copies
	}
	want := placement(c.imported("opensearch", "--url", c.url))
	for _, query := range []string{"", "?v", "?v&bytes=b&h=*", "?format=json"} {
		for _, api := range []string{"shards", "allocation", "nodes", "nodeattrs"} {
			text, err := c.send("GET /_cat/"+api+query, "")
			c.check(errors.Join(err, os.WriteFile(filepath.Join(c.work, api), text, 0o666)))
		}
		if got := placement(c.imported("cat", "shards", "allocation", "--nodes", "nodes", "--attributes", "nodeattrs")); !slices.Equal(got, want) {
			t.Errorf("with %q: got %q, want %q", query, got, want)
		}
	}
}
