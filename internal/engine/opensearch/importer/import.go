package importer

import (
	"errors"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/internal/engine/series"
	"github.com/sra/sra/model"
)

// builder is an import under way. Shard s is copies[s].
type builder struct {
	*importing.Builder[*api.Node]
	cluster  *api.Cluster
	settings api.Flat
	copies   []shardCopy
	groups   [][]shardCopy // slices of copies, the primary first
	indexes  map[string]*index
	sorted   []*index            // by name
	filters  map[string]*filter  // by label
	sharers  [][]model.MachineID // per machine: those that use its disk
	confined bool                // some copies have fewer places to go than their index has
}

// Import describes the cluster for planning. A selector of nodes may also be an id, or ATTRIBUTE=VALUE.
// Any error is one of input.
func Import(cluster *api.Cluster, options importing.Options) (*importing.Imported, error) {
	b, err := newBuilder(cluster, options)
	if err != nil {
		return nil, err
	}
	b.followHosts()
	inferred := b.inferHosts()
	b.addCopies(inferred || slices.ContainsFunc(b.Problem.Machines, func(m model.Machine) bool { return !m.Serving() }))
	if !cluster.Partial {
		if err := errors.Join(b.requireSizes(), b.noteSettings()); err != nil {
			return nil, err
		}
	}
	if err := b.measureDisks(true); err != nil {
		return nil, err
	}
	b.measureLoad()
	b.findStranded()
	b.followFilters()
	b.followAwareness()
	b.confineByAwareness()
	b.confineByVersion()
	b.pin()
	b.findPools()
	b.noteUnweighed()
	rolling := b.forecast()
	b.Origin.Lasting = options.Plan == importing.Lasting
	if !b.Origin.Lasting && options.Plan != importing.Free {
		b.Origin.Lasting, err = cluster.BalancerOn()
		if err != nil {
			return nil, err
		}
	}
	if b.Origin.Lasting {
		b.leaveFullNodes()
		b.keepCountsEven()
	} else if rolling && options.Plan != importing.Free {
		series.KeepCountsEven(b.Problem)
	}
	return b.finish(), nil
}

// Live describes the cluster for checking a plan that is about to run: today's sizes, each copy in
// flight at its source, and only the rules that carry over exactly.
func Live(cluster *api.Cluster) (*importing.Imported, error) {
	b, err := newBuilder(cluster, importing.Options{})
	if err != nil {
		return nil, err
	}
	b.addCopies(true)
	if err := b.measureDisks(false); err != nil {
		return nil, err
	}
	b.followFilters()
	b.followAwareness()
	b.followHosts()
	live := b.finish()
	for s, c := range b.copies {
		if shard := &b.Problem.Shards[s]; c.InFlight() {
			flight := model.Move{Shard: c.id, From: model.Unassigned, To: shard.Home}
			if c.State == api.Relocating {
				flight.From = b.Home(c.Node)
			}
			shard.Home, live.InFlight = flight.From, append(live.InFlight, flight)
		}
	}
	return live, nil
}

// noteSettings tells of what an operator may not expect in the cluster's settings.
func (b *builder) noteSettings() error {
	pause, err := b.cluster.Settings.Paused()
	if pause != nil {
		b.Notes.Add("sra apply has paused the cluster's balancer; if no run is under way, `sra apply --abort --url URL` restores it")
	}
	if !b.cluster.ManagerRead {
		b.Assumptions.Add("the replies lack the manager's own settings, so a rule that only its configuration file sets is missing")
	}
	return err
}

func newBuilder(cluster *api.Cluster, options importing.Options) (*builder, error) {
	shared, err := importing.NewBuilder(cluster.Nodes, options, func(node *api.Node) string { return node.Name }, picks)
	if err != nil {
		return nil, err
	}
	b := &builder{Builder: shared, cluster: new(*cluster), settings: cluster.Settings.InForce(), indexes: map[string]*index{}, filters: map[string]*filter{}}
	b.Origin = datasets.Origin{
		Kind: datasets.OpenSearch, ClusterID: cluster.UUID, ClusterName: cluster.Name, Version: cluster.Version,
		Taken: cluster.Stats[b.Nodes[0].ID].Time, NoPromotions: true,
	}
	for _, assumption := range cluster.Assumptions {
		b.Assumptions.Add(assumption)
	}
	if err := b.addMachines(); err != nil {
		return nil, err
	}
	b.findSharedDisks()
	return b, nil
}

func (b *builder) finish() *importing.Imported {
	b.writeIndexes()
	b.limitShardsPerNode()
	return b.Finish()
}
