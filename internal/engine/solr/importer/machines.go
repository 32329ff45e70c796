package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

func picks(node *solr.Node, selector string) bool {
	key, pattern, _ := strings.Cut(selector, "=")
	value, has := node.Properties[key]
	return model.Matches(selector+"_solr", node.Name) || has && model.Matches(pattern, value)
}

func (b *builder) describe(node *solr.Node) importing.Node {
	described := importing.Node{Machine: model.Machine{ID: node.Name}, ID: node.Name, Disk: b.cluster.Stats[node.Name].Total}
	if node.RunsZooKeeper() {
		described.Essential = "runs ZooKeeper"
	}
	if !node.Data {
		described.Barred = "it has the role data:off"
	}
	return described
}

// requireOneVersion refuses a cluster in mid-upgrade. A copy is its leader's files, which an older
// Lucene may not read, and any replica may be the leader by then.
func (b *builder) requireOneVersion() error {
	release := func(node *solr.Node) []string {
		parts := strings.Split(node.Version, ".")
		return parts[:min(2, len(parts))]
	}
	first := b.Nodes[0]
	for _, node := range b.Nodes {
		if !slices.Equal(release(node), release(first)) {
			return fmt.Errorf("node %q runs Solr %s and %q runs %s, so one may not read the other's index; finish the upgrade first",
				first.Name, model.Printable(first.Version), node.Name, model.Printable(node.Version))
		}
	}
	return nil
}
