package importing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// None names the zone or the pool of the nodes that have none.
const None = "(none)"

// NewBuilder finds the nodes that the options choose: by a glob on the name, as in a snapshot, or by
// what the engine alone knows of a node. A selector that picks nothing is most likely misspelt.
func NewBuilder[N comparable](nodes []N, options Options, name func(N) string, picks func(node N, selector string) bool) (*Builder[N], error) {
	var faults []error
	choose := func(flag string, selectors []string) (chosen []N) {
		for _, selector := range selectors {
			found := slices.DeleteFunc(slices.Clone(nodes), func(node N) bool { return !model.Matches(selector, name(node)) && !picks(node, selector) })
			if len(found) == 0 {
				var known []string
				for _, node := range nodes {
					known = append(known, name(node))
				}
				faults = append(faults, fmt.Errorf("%s %q picks no node; the live data nodes are: %s", flag, selector, Some(known)))
			}
			chosen = append(chosen, found...)
		}
		return chosen
	}
	b := &Builder[N]{Nodes: nodes, Machines: map[string]model.MachineID{}, GivenZones: map[N]string{}, holders: map[string][]bool{}}
	b.Problem = model.NewProblem(model.Resource{Name: "disk", Unit: model.Bytes, Weight: 1, Transient: true})
	b.Borrowed, b.kept, b.drained = choose("--exchangeable", options.Exchangeable), choose("--keep", options.Keep), choose("--drain", options.Drain)
	for _, given := range options.Zones {
		zone, selectors, _ := strings.Cut(given, "=")
		if zone == "" || selectors == "" {
			return nil, fmt.Errorf("--zone is %q; give ZONE=NODES, such as east='solr-0*,solr-3*'", given)
		}
		for _, node := range choose("--zone", strings.Split(selectors, ",")) {
			if other := b.GivenZones[node]; other != "" && other != zone {
				return nil, fmt.Errorf("--zone puts the node %q in both %q and %q", name(node), other, zone)
			}
			b.GivenZones[node] = zone
		}
	}
	return b, errors.Join(faults...)
}

// Node is what an engine says of one.
type Node struct {
	Machine   model.Machine // its name and its bandwidth
	ID        string
	Disk      int64  // bytes
	Essential string // why it is never given back, or ""
	Barred    string // why it may hold no shard, or ""
}

// AddMachines makes a machine of each node.
func (b *Builder[N]) AddMachines(describe func(N) Node) error {
	for _, n := range b.Nodes {
		node := describe(n)
		machine := node.Machine
		machine.Borrowed, machine.Unreturnable = slices.Contains(b.Borrowed, n), node.Essential != "" || slices.Contains(b.kept, n)
		if node.Essential != "" && len(b.Borrowed) > 0 {
			b.Notes.Add(node.Essential+", so never given back", machine.ID)
		}
		if node.Barred == "" && slices.Contains(b.drained, n) {
			node.Barred = "--drain names it"
		}
		if node.Barred != "" {
			if machine.Borrowed {
				return fmt.Errorf("the borrowed node %q can take no shard: %s", machine.ID, node.Barred)
			}
			machine.State = model.Drain
			b.Notes.Add("drained, as "+node.Barred, machine.ID)
		}
		b.Machines[node.ID] = b.Problem.AddMachine(machine, node.Disk)
		b.Origin.Nodes = append(b.Origin.Nodes, datasets.OriginNode{Machine: machine.ID, ID: node.ID, Borrowed: machine.Borrowed})
	}
	if !slices.ContainsFunc(b.Problem.Machines, func(m model.Machine) bool { return m.Serving() }) {
		return errors.New("no data node is left to hold the shards: each is borrowed or drained, or the cluster shuts it out")
	}
	return nil
}

// Home returns the machine of the node with that id, or Unassigned.
func (b *Builder[N]) Home(id string) model.MachineID {
	if m, known := b.Machines[id]; known {
		return m
	}
	return model.Unassigned
}

// Varies reports whether the nodes differ in a trait.
func (b *Builder[N]) Varies(trait func(N) string) bool {
	return slices.ContainsFunc(b.Nodes, func(n N) bool { return trait(n) != trait(b.Nodes[0]) })
}

// SetZones names each machine's zone.
func (b *Builder[N]) SetZones(zone func(N) string) {
	b.Problem.Zones = nil
	for m, node := range b.Nodes {
		b.Problem.Machines[m].Zone = model.ZoneID(intern(&b.Problem.Zones, zone(node)))
	}
}

// SetPools names each machine's pool. A copy belongs to the pool that it is in, or that the copy before
// it in its group is in, unless no node that stays there may hold it.
func (b *Builder[N]) SetPools(pool func(N) string, mayHold func(model.ShardID, model.MachineID) bool) {
	p := b.Problem
	p.Pools = nil
	serving := map[model.PoolID][]model.MachineID{}
	for m, node := range b.Nodes {
		machine := &p.Machines[m]
		machine.Pool = model.PoolID(intern(&p.Pools, pool(node)))
		if machine.Serving() {
			serving[machine.Pool] = append(serving[machine.Pool], model.MachineID(m))
		}
	}
	for s := range p.Shards {
		shard := &p.Shards[s]
		if shard.Home != model.Unassigned {
			shard.Pool = p.Machines[shard.Home].Pool
		} else if s > 0 && p.Shards[s-1].Group == shard.Group {
			shard.Pool = p.Shards[s-1].Pool
		}
		open := func(pool model.PoolID) bool {
			return slices.ContainsFunc(serving[pool], func(m model.MachineID) bool { return mayHold(model.ShardID(s), m) })
		}
		for other := range model.PoolID(len(p.Pools)) {
			if !shard.Pinned && !open(shard.Pool) && open(other) {
				shard.Pool = other
			}
		}
	}
}

// intern returns the position of a name in a short list, to which it is added if it is new.
func intern(names *[]string, name string) int {
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
	return slices.Index(*names, name)
}
