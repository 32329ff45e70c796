package live

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/result"
)

const throttled = `"indices.recovery.max_bytes_per_sec":"2mb"`

// A ceiling just above the level of the balanced cluster makes the plan take several waves. It is
// run three times from the same placement: wave by wave, by apply, and by apply within a window.
func TestDuration(t *testing.T) {
	c := connect(t)
	c.load()
	c.set(throttled + `,"cluster.routing.allocation.cluster_concurrent_rebalance":0`)
	c.execute(c.sra("import", "opensearch", "--url", c.url, "--plan", "lasting", "--out", "snapshot"))
	c.execute(c.sra("solve", "snapshot", "--max-utilization", "disk=14", "--out", "result"))
	stored, err := result.Read(filepath.Join(c.work, "result"))
	c.check(err)
	waves := make([][]datasets.StoredMove, stored.Moves[len(stored.Moves)-1].Wave)
	for _, move := range stored.Moves {
		waves[move.Wave-1] = append(waves[move.Wave-1], move)
	}

	began := time.Now()
	for _, wave := range waves {
		c.moveAll(wave, false)
	}
	barriers := time.Since(began).Seconds()
	undo := func() {
		c.set(fullSpeed)
		for _, wave := range slices.Backward(waves) {
			c.moveAll(wave, true)
		}
		c.set(throttled)
		// A node deletes a copy some time after it has left, and until then the ceiling counts it.
		c.await("the room that the plan needs", func() bool { return len(c.status().Dropped) == 0 })
	}
	undo()

	estimate, took := *stored.Metrics.DurationSeconds, c.finish().Seconds
	c.Logf("%d waves: estimated %.1f s, took %.1f s, and %.1f s with barriers", len(waves), estimate, took, barriers)
	if math.Abs(estimate-took) > 0.25*took {
		c.Error("the estimate is off by more than a quarter")
	}
	// Barriers cost nothing where one node is the busiest in every wave.
	if len(waves) < 2 || took >= max(barriers, 1.15*estimate) {
		c.Error("the run was no quicker than with barriers")
	}
	undo()

	window := time.Duration(0.6 * estimate * float64(time.Second))
	part := c.finish("--window", window.String())
	if status := c.status(); part.Finished || part.Moves == 0 || part.Seconds > window.Seconds() || status.Running > 0 || status.Paused {
		c.Errorf("a window of %v gave %+v, and left %+v", window, part, status)
	}
	c.set(fullSpeed)
	if rest := c.finish(); part.Moves+rest.Moves != len(stored.Moves) || c.strays() > 0 {
		c.Errorf("the next run made %d moves, and left %d copies astray", rest.Moves, c.strays())
	}
}

// moveAll starts a wave's moves at once, or their reverse, and waits for them to land.
func (c *cluster) moveAll(wave []datasets.StoredMove, back bool) {
	c.Helper()
	var commands []string
	for _, move := range wave {
		if back {
			move.From, move.To = move.To, move.From
		}
		id := strings.Split(move.Shard, "/")
		commands = append(commands, fmt.Sprintf(`{"move":{"index":%q,"shard":%s,"from_node":%q,"to_node":%q}}`, id[0], id[1], move.From, move.To))
	}
	c.must("POST /_cluster/reroute?metric=none", `{"commands":[`+strings.Join(commands, ",")+"]}", nil)
	c.must("GET /_cluster/health?wait_for_no_relocating_shards=true&timeout=3m", "", nil)
}
