package importer

import (
	"errors"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
)

// builder is an import under way. Shard s is copies[s].
type builder struct {
	*importing.Builder[*solr.Node]
	cluster  *solr.Cluster
	planning bool // or else a plan is to be checked
	copies   []shardCopy
}

// Import describes the cluster for planning. A selector of nodes may also lack "_solr", or be PROPERTY=VALUE.
// Any error is one of input.
func Import(cluster *solr.Cluster, options importing.Options) (*importing.Imported, error) {
	b := &builder{cluster: cluster, planning: true}
	if err := b.build(options); err != nil {
		return nil, err
	}
	if err := errors.Join(b.requireSizes(), b.requireOneVersion()); err != nil {
		return nil, err
	}
	b.pin()
	b.keepLeadersApart()
	b.findPools()
	b.limitFill()
	b.measureLoad()
	if options.Promotions {
		b.allowPromotions()
	}
	b.forecast()
	return b.Finish(), nil
}

// Live describes the cluster for checking a plan that is about to run: today's sizes and free
// space, each copy in flight at its source, and the rules that Solr would not check by itself.
func Live(cluster *solr.Cluster) (*importing.Imported, error) {
	b := &builder{cluster: cluster}
	if err := b.build(importing.Options{}); err != nil {
		return nil, err
	}
	b.limitFill()
	return b.Finish(), nil
}

func (b *builder) build(options importing.Options) (err error) {
	b.Builder, err = importing.NewBuilder(b.cluster.Nodes, options, func(node *solr.Node) string { return node.Name }, picks)
	if err != nil {
		return err
	}
	if err := b.AddMachines(b.describe); err != nil {
		return err
	}
	first := b.Nodes[0]
	b.Origin = datasets.Origin{
		Kind: datasets.Solr, ClusterID: b.cluster.ID(), ClusterName: first.ZooKeeper, Version: first.Version,
		Taken: b.cluster.Stats[first.Name].Time.UTC(), NoPromotions: !options.Promotions, Elects: true, Nodes: b.Origin.Nodes,
	}
	b.addCopies()
	b.measureDisks()
	b.followZones()
	b.followHosts()
	b.followAffinity()
	return nil
}
