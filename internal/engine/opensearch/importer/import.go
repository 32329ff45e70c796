package importer

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// Disk is the number of the resource that every imported problem has, in bytes.
const Disk = 0

// Kind says whether a plan must keep the shard counts even.
type Kind string

// The kinds of plan.
const (
	Auto    Kind = "auto"    // Lasting if the cluster's balancer is on, and otherwise Free
	Lasting Kind = "lasting" // with counts that the balancer leaves alone
	Free    Kind = "free"
)

// Options choose nodes by selectors: a name, which may hold "*", an id, or ATTRIBUTE=VALUE.
type Options struct {
	Exchangeable []string // borrowed
	Keep         []string // never given back
	Drain        []string // to be emptied, like those that the cluster excludes
	Plan         Kind     // the zero value is Auto
	// Partial says that the source lacks the settings, the time and maybe some sizes, as _cat does.
	// A shard without a size is then pinned, and no index is expected to grow.
	Partial bool
}

// Imported is a cluster as a problem.
type Imported struct {
	Problem *model.Problem
	Origin  Origin      // its nodes are in the order of the machines
	Shards  []api.Shard // of which each of the problem's shards is a copy
	// InFlight lists the copies that are moving, which Live leaves at their sources. Import has none.
	InFlight []model.Move
	Notes    []string // what the user should know, a sentence each
}

// Maker is the datasets.Snapshot.Maker of an import.
const Maker = "sra import opensearch"

// Snapshot returns what to write.
func (i *Imported) Snapshot() (*datasets.Snapshot, error) {
	origin, err := json.MarshalIndent(i.Origin, "", "  ")
	return &datasets.Snapshot{Problem: i.Problem, Origin: origin, Maker: Maker}, err
}

// builder is an import under way. Machine m is cluster.Nodes[m], and shard s is copies[s].
type builder struct {
	cluster  *api.Cluster
	settings api.Flat
	problem  *model.Problem
	machines map[string]model.MachineID // by node id
	copies   []shardCopy
	groups   [][]shardCopy // slices of copies, the primary first
	indexes  map[string]*index
	holders  map[string][]bool // per label, per machine
	confined bool              // some copies have fewer places to go than their index has
	notes    importing.Notes
}

// Import describes the cluster for planning. Any error is one of input.
func Import(cluster *api.Cluster, options Options) (*Imported, error) {
	b, err := newBuilder(cluster, options)
	if err != nil {
		return nil, err
	}
	b.addCopies(slices.ContainsFunc(b.problem.Machines, func(m model.Machine) bool { return !m.Serving() }))
	if !options.Partial {
		if err := errors.Join(b.requireSizes(), b.noteSettings()); err != nil {
			return nil, err
		}
	}
	if err := b.measureDisks(true); err != nil {
		return nil, err
	}
	b.measureLoad()
	if !options.Partial {
		b.expectGrowth()
	}
	b.followFilters()
	b.followAwareness()
	b.followHosts()
	b.confineByAwareness()
	b.confineByVersion()
	b.pin()
	b.findPools()
	lasting := options.Plan == Lasting
	if !lasting && options.Plan != Free {
		lasting, err = cluster.BalancerOn()
		if err != nil {
			return nil, err
		}
	}
	if lasting {
		b.keepCountsEven()
	}
	imported := b.finish()
	imported.Origin.Lasting = lasting
	return imported, nil
}

// Live describes the cluster for checking a plan that is about to run: today's sizes, each copy in
// flight at its source, and only the rules that carry over exactly.
func Live(cluster *api.Cluster) (*Imported, error) {
	b, err := newBuilder(cluster, Options{})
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
		if shard := &b.problem.Shards[s]; c.InFlight() {
			flight := model.Move{Shard: c.id, From: model.Unassigned, To: shard.Home}
			if source, known := b.machines[c.Node]; known && c.State == api.Relocating {
				flight.From = source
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
		b.notes.Add("sra apply has paused the cluster's balancer; if no run is under way, `sra apply --abort --url URL` restores it")
	}
	if !b.cluster.ManagerRead {
		b.notes.Add("the replies lack the manager's own settings, so a rule that only its configuration file sets is missing")
	}
	return err
}

func newBuilder(cluster *api.Cluster, options Options) (*builder, error) {
	b := &builder{
		cluster: new(*cluster), settings: cluster.Settings.InForce(),
		machines: map[string]model.MachineID{}, indexes: map[string]*index{}, holders: map[string][]bool{},
		problem: model.NewProblem(model.Resource{Name: "disk", Unit: model.Bytes, Weight: 1, Transient: true}),
	}
	if err := b.addMachines(options); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(b.problem.Machines, func(m model.Machine) bool { return m.Serving() }) {
		return nil, errors.New("no data node is left to hold the shards: each is borrowed, drained, excluded or lacks an awareness attribute")
	}
	return b, nil
}

func (b *builder) finish() *Imported {
	b.writeIndexes()
	importing.WriteLabels(b.problem, func(s model.ShardID) []string { return b.copies[s].requires }, b.holders)
	b.limitShardsPerNode()
	imported := &Imported{Problem: b.problem, Origin: b.origin(), Notes: b.notes.Sentences()}
	for _, c := range b.copies {
		imported.Shards = append(imported.Shards, c.shard)
	}
	return imported
}
