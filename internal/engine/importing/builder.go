package importing

import (
	"encoding/json"
	"slices"

	"github.com/sra/sra/datasets"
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

// Options choose nodes by selectors: a name, which may be a glob, or what the engine knows a node by.
type Options struct {
	Exchangeable []string // borrowed
	Keep         []string // never given back
	Drain        []string // to be emptied
	Plan         Kind     // for an engine with a balancer; the zero value is Auto
	Promotions   bool     // lets a plan change primaries, on an engine that can
	Zones        []string // each ZONE=SELECTOR,..., for an engine whose nodes need not know their own
}

// Imported is a cluster as a problem.
type Imported struct {
	Problem *model.Problem
	Origin  datasets.Origin // its nodes are in the order of the machines
	// InFlight lists the copies that are moving. Only a description for a running plan has any.
	InFlight []model.Move
	Notes    []string // what the import did with what it knew; the origin has what it assumed
}

// Snapshot returns what to write.
func (i *Imported) Snapshot() (*datasets.Snapshot, error) {
	origin, err := json.MarshalIndent(i.Origin, "", "  ")
	return &datasets.Snapshot{Problem: i.Problem, Origin: origin, Maker: Maker(i.Origin.Kind)}, err
}

// Maker is the datasets.Snapshot.Maker of an import from that kind of cluster.
func Maker(kind string) string { return "sra import " + kind }

// Draft is the part of an import under way that is the same for every engine.
type Draft struct {
	Problem  *model.Problem
	Origin   datasets.Origin
	InFlight []model.Move
	IndexOf  []string // per shard: the cluster's own name of its index
	// Notes tell what was done with known facts. Assumptions tell what could not be checked, and
	// travel with the snapshot into every result.
	Notes, Assumptions Notes
}

// Builder is an import under way, from an engine whose nodes are of type N. Machine m is Nodes[m].
type Builder[N comparable] struct {
	Draft
	Nodes      []N
	Borrowed   []N
	Machines   map[string]model.MachineID // by node id
	GivenZones map[N]string               // by Options.Zones

	kept, drained []N
	holders       map[string][]bool // per label, per machine
	requires      [][]string        // per shard
}

// Expect makes room for that many copies.
func (b *Builder[N]) Expect(copies int) {
	b.Problem.Shards = slices.Grow(b.Problem.Shards, copies)
	b.IndexOf, b.requires = slices.Grow(b.IndexOf, copies), slices.Grow(b.requires, copies)
}

// AddShard adds a copy of a shard of that index.
func (b *Builder[N]) AddShard(shard model.Shard, index string, bytes int64) model.ShardID {
	b.IndexOf, b.requires = append(b.IndexOf, index), append(b.requires, nil)
	return b.Problem.AddShard(shard, bytes)
}

// Pin keeps a copy where it is.
func (d *Draft) Pin(s model.ShardID, reason string) {
	d.Problem.Shards[s].Pinned = true
	d.Notes.Add("copies pinned, as "+reason, d.IndexOf[s])
}

// Finish ends the import.
func (b *Builder[N]) Finish() *Imported {
	b.writeLabels()
	b.Problem.NoPromotions, b.Problem.Elects = b.Origin.NoPromotions, b.Origin.Elects
	b.Origin.FormatVersion, b.Origin.Assumptions = datasets.OriginVersion, b.Assumptions.Sentences()
	return &Imported{Problem: b.Problem, Origin: b.Origin, InFlight: b.InFlight, Notes: b.Notes.Remarks()}
}
