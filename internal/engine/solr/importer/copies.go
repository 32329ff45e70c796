package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/model"
)

// shardCopy is what the import knows of a shard beyond the problem's own entry.
type shardCopy struct {
	solr.Copy
	shard *solr.Shard
}

// addCopies adds each replica. For planning, one that is moving is where it will be once it has landed.
func (b *builder) addCopies() {
	p := b.Problem
	for _, shard := range b.cluster.Shards() {
		if len(shard.Replicas) == 0 {
			continue
		}
		if p.Indexes[len(p.Indexes)-1].Name != shard.Collection {
			p.Indexes = append(p.Indexes, model.Index{Name: shard.Collection})
		}
		group, leader := p.AddGroup(model.Group{Name: shard.Group()}), shard.Leader()
		for _, c := range shard.Copies() {
			entry := model.Shard{
				ID: shard.Group() + "/" + c.Name, Home: b.Home(c.Node), Group: group, Index: model.IndexID(len(p.Indexes) - 1),
				Primary: leader != nil && (c.Replica == leader || c.Successor == leader),
			}
			switch {
			case c.Successor == nil || !b.cluster.Live[c.Successor.Node]:
			case b.planning:
				entry.Home = b.Home(c.Successor.Node)
			default:
				b.InFlight = append(b.InFlight, model.Move{Shard: model.ShardID(len(p.Shards)), From: entry.Home, To: b.Home(c.Successor.Node)})
			}
			b.AddShard(entry, shard.Collection, b.size(shard, c.Replica))
			b.copies = append(b.copies, shardCopy{Copy: c, shard: shard})
		}
	}
}

// size is a replica's own if it serves. One that is recovering reports next to nothing, and will be
// as large as the others.
func (b *builder) size(shard *solr.Shard, r *solr.Replica) (size int64) {
	if core := b.cluster.Stats.Core(r); core != nil && b.cluster.Serves(r) {
		return core.Size()
	}
	for _, other := range shard.Replicas {
		if core := b.cluster.Stats.Core(other); core != nil {
			size = max(size, core.Size())
		}
	}
	return size
}

func (b *builder) requireSizes() error {
	var unsized []string
	for s, c := range b.copies {
		if c.Successor == nil && b.cluster.Serves(c.Replica) && b.cluster.Stats.Core(c.Replica) == nil {
			unsized = append(unsized, b.Problem.Shards[s].ID)
		}
	}
	if len(unsized) > 0 {
		return fmt.Errorf("the metrics lack the size of these active replicas: %s; if a collection was just changed, "+
			"try again, and otherwise see that their cores are loaded and report metrics", importing.Some(unsized))
	}
	return nil
}

// pin holds all replicas of a shard that it would not be safe to touch now.
func (b *builder) pin() {
	config, tied := &b.cluster.Plugin.Config, map[string]bool{}
	for _, pairs := range []map[string]string{config.WithCollection, config.WithCollectionShards} {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(pairs)), maps.Values(pairs)) {
			tied[name] = true
		}
	}
	for s, c := range b.copies {
		reason := b.pinReason(c.shard)
		if tied[c.shard.Collection] {
			reason = "the placement plugin ties their collection to another"
		}
		if reason != "" {
			b.Problem.Shards[s].Pinned = true
			b.Notes.Add("replicas pinned, as "+reason, c.shard.Group())
		}
		if !b.cluster.Live[c.Node] {
			b.Notes.Add("down, so their replicas have no machine", c.Node)
		}
	}
}

func (b *builder) pinReason(shard *solr.Shard) string {
	switch {
	case len(shard.Copies()) < len(shard.Replicas):
		return "sra apply is moving one; if no run is under way, apply that plan again, or cancel the move with `sra apply --abort --url URL`"
	case !shard.Settled():
		return "their shard is being split, or is left from a split"
	case shard.Replicas.Find(func(r *solr.Replica) bool { return !b.cluster.Serves(r) }) != nil:
		return "not all of their shard's are active"
	case shard.Leader() == nil:
		return "their shard has no leader"
	}
	return ""
}

// allowPromotions asks for even leaders. A plan may promote in any group whose primary is marked, so
// only those keep the mark in which that is safe and overrules nobody.
func (b *builder) allowPromotions() {
	p, preferred := b.Problem, map[string]bool{}
	for _, c := range b.copies {
		preferred[c.shard.Collection] = preferred[c.shard.Collection] || c.shard.Prefers() != nil
	}
	for s, c := range b.copies {
		switch shard := &p.Shards[s]; {
		case !c.shard.AllNRT():
			shard.Primary = false
			b.Notes.Add("leaders left alone, as changing them is safe only where all replicas are NRT", c.shard.Collection)
		case preferred[c.shard.Collection]:
			shard.Primary = false
			b.Notes.Add("leaders left alone, as the collection has preferred ones", c.shard.Collection)
		default:
			p.Indexes[shard.Index].BalancePrimaries = true
		}
	}
}
