package importer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/testkit/fakeopensearch"
	"github.com/sra/sra/model"
	"github.com/sra/sra/sra"
)

const seeds = 2

// layout describes a cluster by a letter per node.
type layout struct {
	name         string
	zones, racks string
	tiers        string
	versions     string
	options      importing.Options
	fill         int64 // percent of the disks
	waves        int
	exact        bool // the plan must last, not only be accepted
}

func (l *layout) build(random *rand.Rand) *fakeopensearch.Cluster {
	c := fakeopensearch.New(1)
	for i := range len(l.zones) {
		node := &fakeopensearch.Node{Name: fmt.Sprint("n", i), Version: "3.5.0", Disk: 1 << 40, Attributes: map[string]string{"zone": l.zones[i : i+1]}}
		for name, letters := range map[string]string{"rack": l.racks, "tier": l.tiers} {
			if letters != "" {
				node.Attributes[name] = letters[i : i+1]
			}
		}
		c.Nodes = append(c.Nodes, node)
	}
	c.Persistent[api.AllocationPrefix+"awareness.attributes"] = "zone"
	if l.racks != "" {
		c.Persistent[api.AllocationPrefix+"awareness.attributes"] = "zone,rack"
	}
	var total int64
	for i := range 14 {
		name, bytes, copies := fmt.Sprint("index", i), 1000<<random.IntN(7), 1+random.IntN(2)
		for range 1 + random.IntN(4) {
			size := int64(bytes + random.IntN(bytes))
			c.Add(name, size, make([]string, copies)...)
			total += size * int64(copies)
		}
		if l.tiers != "" && i > 1 {
			c.IndexSettings[name]["index.routing.allocation.require.tier"] = l.tiers[i%len(l.tiers):][:1]
		}
	}
	c.Balance()
	fullest := int64(0)
	for i, node := range c.Nodes {
		fullest = max(fullest, c.Used(node.Name))
		if l.versions != "" {
			node.Version = "3.5." + l.versions[i:i+1]
		}
	}
	for _, node := range c.Nodes {
		node.Disk = max(fullest*100/89, total*100/l.fill/int64(len(c.Nodes)))
	}
	return c
}

// The plain deciders must accept each wave in a random order, and the plain balancer must then rest.
func TestPlansAreAcceptedAndLast(t *testing.T) {
	borrow, drain := importing.Options{Exchangeable: []string{"n0"}}, importing.Options{Drain: []string{"n0"}}
	for _, l := range []layout{
		{name: "plain", zones: "aaaaa", fill: 30, waves: 1, exact: true},
		{name: "tight", zones: "aaaaa", fill: 75, waves: 3, exact: true},
		{name: "borrowed and filled", zones: "aaaaa", options: borrow, fill: 30, waves: 1, exact: true},
		{name: "borrowed and kept", zones: "aaaaa", options: importing.Options{Exchangeable: []string{"n0"}, Keep: []string{"n0"}}, fill: 30, waves: 2, exact: true},
		{name: "drain", zones: "aaaaa", options: drain, fill: 30, waves: 1, exact: true},
		{name: "equal zones", zones: "abcabc", fill: 30, waves: 2, exact: true},
		{name: "unequal zones", zones: "aaabb", fill: 30, waves: 1, exact: true},
		{name: "zones and a borrowed node", zones: "aaabb", options: borrow, fill: 30, waves: 1},
		{name: "tiers", zones: "aaaaaa", tiers: "hhhwww", options: drain, fill: 20, waves: 1},
		{name: "racks", zones: "aaabbb", racks: "xxyxyy", fill: 30, waves: 2},
		{name: "versions", zones: "aaaaa", versions: "00011", options: importing.Options{Plan: importing.Free}, fill: 30, waves: 2},
	} {
		t.Run(l.name, func(t *testing.T) {
			moves, undone := 0, 0
			for seed := range uint64(seeds) {
				random := rand.New(rand.NewPCG(seed, 0))
				c := l.build(random)
				moves += l.rebalance(t, c, random)
				undone += c.Balance()
			}
			t.Logf("%d moves, %d by the balancer afterwards", moves, undone)
			if moves == 0 || l.exact && undone > 0 || l.options.Plan != importing.Free && undone > moves/5 {
				t.Errorf("the balancer answered %d moves with %d", moves, undone)
			}
		})
	}
}

func (l *layout) rebalance(t *testing.T, c *fakeopensearch.Cluster, random *rand.Rand) (moves int) {
	cluster, err := c.Replies().Parse()
	if err != nil {
		t.Fatal(err)
	}
	v := mustImport(t, cluster, l.options)
	p, options := v.Problem, model.DefaultOptions()
	options.Waves, options.Threads, options.Effort = l.waves, 1, 0.2
	solution, err := sra.Solve(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	replay, err := constraints.Verify(p, options.Rules, &solution.Plan)
	if err != nil {
		t.Fatal(err)
	}
	if !replay.SeverityAfter.None() {
		t.Errorf("the rules cannot all be met: %v", replay.ViolationsAfter[0].Message)
	}
	shards := map[string]api.Shard{}
	for shard := range cluster.Routing.Shards {
		shards[shard.String()] = shard
	}
	for _, wave := range solution.Plan.Waves {
		random.Shuffle(len(wave), func(i, j int) { wave[i], wave[j] = wave[j], wave[i] })
		for _, move := range wave {
			shard, from, to := shards[p.Groups[p.Shards[move.Shard].Group].Name], "", p.Machines[move.To].ID
			if move.From != model.Unassigned {
				from = p.Machines[move.From].ID
			}
			held := c.Find(shard.Index, shard.Number, from)
			if decider := c.RefusingDecider(held, c.Node(to)); decider != "" {
				t.Fatalf("%s refuses to move %s from %s to %s", decider, shard, from, to)
			}
			held.Target = to
			if random.IntN(3) == 0 {
				c.Land()
			}
		}
		c.Land()
	}
	c.Nodes = slices.DeleteFunc(c.Nodes, func(n *fakeopensearch.Node) bool {
		return !replay.Kept[slices.IndexFunc(p.Machines, func(m model.Machine) bool { return m.ID == n.Name })]
	})
	return solution.Plan.Moves()
}
