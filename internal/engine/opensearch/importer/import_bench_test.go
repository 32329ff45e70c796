package importer

import (
	"fmt"
	"testing"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/testkit/fakeopensearch"
)

// BenchmarkImport reads 200,000 copies on 500 nodes in two tiers and three zones, with one node to drain.
func BenchmarkImport(b *testing.B) {
	const nodes, indexes, shards = 500, 20_000, 5
	c := fakeopensearch.New(1 << 40)
	for n := range nodes {
		attributes := map[string]string{"zone": fmt.Sprint(n % 3), "tier": fmt.Sprint(2 * n / nodes)}
		c.Nodes = append(c.Nodes, &fakeopensearch.Node{Name: fmt.Sprint(n), Disk: 1 << 40, Attributes: attributes})
	}
	c.Persistent["cluster.routing.allocation.awareness.attributes"] = "zone"
	for i := range indexes {
		name := fmt.Sprint("index", i)
		c.IndexSettings[name] = map[string]string{"index.routing.allocation.require.tier": fmt.Sprint(i % 2)}
		for k := range 2 * shards {
			node := i%2*nodes/2 + (i/2*2*shards+k)%(nodes/2)
			c.Copies = append(c.Copies, &fakeopensearch.Copy{Index: name, Shard: k / 2, Primary: k%2 == 0, Node: fmt.Sprint(node), Bytes: 1 << 30})
		}
	}
	replies := c.Replies()
	for b.Loop() {
		cluster, err := replies.Parse()
		if err == nil {
			_, err = Import(cluster, importing.Options{Drain: []string{"7"}})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
