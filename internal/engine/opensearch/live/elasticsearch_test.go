package live

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Elasticsearch forgets the exclusions that an update leaves unchanged, and still lists them.
func TestOperatorsExclusionStaysInForce(t *testing.T) {
	c := connect(t)
	c.clear()
	c.set(`"cluster.routing.allocation.exclude._name":"d4"`)
	c.create("early", 3)
	c.settle()
	c.plan("--drain", "d3")
	c.finish()
	c.create("later", 4)
	c.settle()
	if holders := slices.Sorted(maps.Keys(c.bytes())); !slices.Equal(holders, []string{"d1", "d2"}) {
		c.Errorf("%q hold shards under %v", holders, c.settings())
	}
}

func (c *cluster) resize(size string, nodes ...string) {
	for _, node := range nodes {
		c.execute(exec.Command("mount", "-o", "remount,size="+size, filepath.Join(c.dir, "nodes", node, "data")))
	}
}

// By default 50 GB weigh as much as one shard. Here the largest shard does, as on a real cluster.
// The disks differ, so the balancer would undo a plan that fills them equally.
func TestBalancerThatWeighsBytes(t *testing.T) {
	c := connect(t)
	if !c.weighsBytes() {
		t.Skip("only Elasticsearch weighs bytes, from 8.6")
	}
	const weight = `"cluster.routing.allocation.balance.disk_usage":`
	const equalFill = 0.25 // an imbalance of bytes that only equally full disks reach; exactly equal ones have a third
	c.load()
	c.resize("128m", "d1", "d2")
	defer c.resize("256m", "d1", "d2")
	c.await("the manager to see the sizes", c.managerKnowsSizes)
	job := func() (moves int) {
		c.settle()
		before := c.imbalance()
		c.plan()
		moves = c.finish().Moves
		c.settle()
		c.Logf("imbalance %.3f -> %.3f, and the balancer moved %d copies", before, c.imbalance(), c.strays())
		return moves
	}

	c.set(weight + "8e-8")
	job()
	if c.strays() > 0 || c.imbalance() >= equalFill {
		c.Error("the plan did not keep within the balancer's weights")
	}
	c.set(weight + "0")
	job()
	if c.strays() > 0 || c.imbalance() < equalFill || job() > 0 {
		c.Errorf("with the weight at 0, the plan did not fill the disks equally for good: %v", c.bytes())
	}
}

// Each night finds the newest index of each series a tenth full. A plan that counted on their growth
// would make the bytes uneven for now, and the balancer would put that right. The disks differ, so that
// every plan has a reason to go as far as the balancer lets it.
//
// What returns on later days is only logged. The balancer also moves copies as the indexes grow, and on four
// nodes half of its moves of a shard that a plan has moved lead back by chance.
func TestPlanLastsWhileIndexesRollOver(t *testing.T) {
	c := connect(t)
	if !c.weighsBytes() {
		t.Skip("only Elasticsearch weighs bytes, from 8.6")
	}
	c.load()
	c.resize("160m", "d1", "d2")
	defer c.resize("256m", "d1", "d2")
	c.set(`"cluster.routing.allocation.balance.disk_usage":2e-7`) // a full shard of app weighs two copies, as 100 GB do by default
	tenths := map[string]int{"app": 36, "web": 21, "audit": 9}    // in documents
	for series := range tenths {
		c.create(series+"-000001", 1)
		c.must("PUT /"+series+"-000001/_alias/"+series, `{"is_write_index":true}`, nil)
	}
	var copied, undone, returned int64
	left := map[string]bool{} // "index/shard node", for each copy that a plan has taken off a node
	for night := 1; night <= 5; night++ {
		for series, tenth := range tenths {
			c.write(series, map[bool]int{true: 10, false: 9}[night == 1]*tenth)
			c.must("POST /"+series+"/_rollover?wait_for_active_shards=all", `{"mappings":{"properties":{"blob":{"type":"binary"}}},
				"settings":{"store.stats_refresh_interval":"0s"}}`, nil)
			c.write(series, tenth)
		}
		for series, tenth := range tenths {
			c.await("the manager to see the sizes", func() bool { return c.sizeAtManager(fmt.Sprintf("%s-%06d", series, night+1)) > tenth*blobBytes })
		}
		c.settle()
		returned += c.bytesOf(slices.DeleteFunc(c.rows(), func(r row) bool { return !left[r.Index+"/"+r.Shard+" "+r.Node] }))
		before := c.imbalance()
		for _, move := range c.plan().Moves {
			left[path.Dir(move.Shard)+" "+move.From] = true
		}
		copied += c.finish().Bytes
		c.settle()
		undone += c.bytesOf(c.strayRows())
		for _, held := range c.placement() {
			delete(left, held)
		}
		t.Logf("night %d: imbalance %.3f -> %.3f; so far sra has copied %.1f MB, the balancer %.1f MB right after it, and %.1f MB back on later days",
			night, before, c.imbalance(), float64(copied)/1e6, float64(undone)/1e6, float64(returned)/1e6)
	}
	if copied == 0 || 10*undone > copied {
		t.Error("want some copying, and at most a tenth as much by the balancer")
	}
}

func (c *cluster) bytesOf(rows []row) (bytes int64) {
	for _, r := range rows {
		size, err := strconv.ParseInt(r.Store, 10, 64)
		c.check(err)
		bytes += size
	}
	return bytes
}

func (c *cluster) weighsBytes() bool {
	return strings.HasPrefix(c.release, "elasticsearch-") && !strings.HasPrefix(c.release, "elasticsearch-7.")
}

func (c *cluster) managerKnowsSizes() bool {
	return c.sizeAtManager(indexName(0)) > indexes[0].documents*blobBytes
}

// sizeAtManager returns the bytes of an index's first primary, as the balancer knows them.
func (c *cluster) sizeAtManager(index string) int {
	var reply struct {
		Info struct {
			Sizes map[string]int `json:"shard_sizes"`
		} `json:"cluster_info"`
	}
	c.must("GET /_internal/desired_balance", "", &reply)
	return reply.Info.Sizes["["+index+"][0][p]_bytes"]
}

// ECK writes such a file for a StackConfigPolicy.
func TestReservedSettingDoesNotPreventThePause(t *testing.T) {
	c := connect(t)
	if !c.weighsBytes() {
		t.Skip("only Elasticsearch reserves settings, from 8.4")
	}
	const key = "cluster.routing.allocation.cluster_concurrent_rebalance"
	reserve := func(settings, want string) {
		dir := filepath.Join(c.dir, "nodes", "manager", "config", "operator")
		c.check(os.MkdirAll(dir, 0o755))
		text := fmt.Sprintf(`{"metadata":{"version":"%d","compatibility":"8.4.0"},"state":{"cluster_settings":{%s}}}`, time.Now().UnixMilli(), settings)
		c.check(os.WriteFile(filepath.Join(dir, "draft"), []byte(text), 0o644))
		c.check(os.Rename(filepath.Join(dir, "draft"), filepath.Join(dir, "settings.json")))
		c.await("the manager to read the file", func() bool { return c.settings()[key] == want })
	}
	c.clear()
	c.create("early", 3)
	c.settle()
	c.plan("--drain", "d3")
	defer reserve("", "")
	reserve(`"`+key+`":"3","`+rebalanceKey+`":"all"`, "3")
	c.mustFail(c.apply("--status"), "reserves both")
	reserve(`"`+key+`":"4"`, "4")
	c.mustFail(c.apply("--status"), `the index "early" sets`)
	reserve(`"`+rebalanceKey+`":"all"`, "")
	if outcome := c.finish(); len(outcome.Released) != 1 || c.settings()[key] != "" {
		c.Errorf("got %+v and the settings %v", outcome, c.settings())
	}
}
