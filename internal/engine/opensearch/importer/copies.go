package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// shardCopy is what the import knows of a shard beyond the problem's own entry.
type shardCopy struct {
	api.Copy
	id       model.ShardID
	shard    api.Shard
	index    *index
	part     *part // nil unless the plan must last
	evicted  bool  // the cluster's rules do not let it stay where it is
	stranded bool  // its filter cannot be met, and the cluster leaves it where it is
}

type index struct {
	*api.Index
	name       string
	filter     api.Filter
	allowed    []bool // by the filter, per machine
	places     int    // the nodes that the filter allows
	everywhere bool   // it has as many replicas as it takes to be on every node
	written    bool   // enough for its primaries to be spread
	maxPerNode int32
	shards     int
	copies     []model.ShardID
}

// addCopies adds each copy where it will be once the moves in flight have landed. It can leave out the
// indexes that are on every node. Such a copy would keep a node from being emptied, though the cluster
// drops it when its node is excluded, and it would break a rule of hosts that the cluster does not have.
func (b *builder) addCopies(skipEverywhere bool) {
	p := b.Problem
	var sizes []int
	for _, shard := range b.cluster.Routing.Sorted() {
		copies := b.onDataNodes(shard)
		if len(copies) == 0 {
			continue
		}
		ix := b.indexes[shard.Index]
		if ix == nil {
			ix = b.newIndex(shard.Index, len(copies))
		}
		if ix.everywhere && skipEverywhere {
			b.Notes.Add("left out, as the cluster keeps a copy on every node by itself", ix.name)
			continue
		}
		b.indexes[ix.name] = ix
		ix.shards++
		sizes = append(sizes, len(copies))
		group := p.AddGroup(model.Group{Name: shard.String()})
		for position, held := range copies {
			size := b.cluster.Size(shard, held)
			if b.cluster.Sized(shard) {
				size = max(1, size) // even an empty copy is refused by a node above the low watermark
			}
			entry := model.Shard{ID: copyID(shard, position), Home: b.Home(held.Destination()), Group: group, Primary: held.Primary && position == 0}
			s := b.AddShard(entry, ix.name, size)
			b.copies, ix.copies = append(b.copies, shardCopy{Copy: held, id: s, shard: shard, index: ix}), append(ix.copies, s)
		}
	}
	rest := b.copies
	for _, size := range sizes {
		b.groups, rest = append(b.groups, rest[:size]), rest[size:]
	}
}

// copyID names the primary "index/0/p", and its replicas "index/0/r1" and so on.
func copyID(shard api.Shard, position int) string {
	if position == 0 {
		return shard.String() + "/p"
	}
	return fmt.Sprintf("%s/r%d", shard, position)
}

// requireSizes refuses a started shard without a size. Only a closed index may have none; it is then
// pinned, and its bytes are among its node's other files.
func (b *builder) requireSizes() error {
	var unsized []string
	for _, c := range b.copies {
		if c.Active() && c.index.State == "open" && !b.cluster.Sized(c.shard) {
			unsized = append(unsized, c.shard.String())
		}
	}
	if len(unsized) > 0 {
		return fmt.Errorf("the statistics lack the size of these started shards: %s; ask again, for every index and with level=shards", importing.Some(unsized))
	}
	return nil
}

// onDataNodes lists a shard's copies: the primary, then by node name, the unassigned last.
func (b *builder) onDataNodes(shard api.Shard) api.Copies {
	rank := func(c api.Copy) int {
		m, assigned := b.Machines[c.Destination()]
		switch {
		case c.Primary:
			return -1
		case assigned:
			return int(m)
		}
		return len(b.Machines)
	}
	copies := slices.DeleteFunc(slices.Clone(b.cluster.Routing.Shards[shard]), func(c api.Copy) bool {
		_, known := b.Machines[c.Destination()]
		elsewhere := c.SearchOnly || !known && c.Destination() != ""
		if elsewhere {
			b.Notes.Add("left out, as they live on search or frozen nodes", shard.Index)
		}
		return elsewhere
	})
	slices.SortStableFunc(copies, func(x, y api.Copy) int { return cmp.Compare(rank(x), rank(y)) })
	return copies
}

func (b *builder) newIndex(name string, copies int) *index {
	ix := &index{Index: b.cluster.Indexes[name], name: name}
	ix.maxPerNode = int32(max(0, ix.Settings.Number("index.routing.allocation.total_shards_per_node")))
	ix.filter = b.cluster.IndexFilter(ix.Index)
	ix.allowed = b.Label(ix.filter.String(), ix.filter.Allows)
	serving := 0
	for m, allowed := range ix.allowed {
		if allowed {
			ix.places++
		}
		if allowed && b.Problem.Machines[m].Serving() {
			serving++
		}
	}
	if _, most, expands := strings.Cut(ix.Settings[api.AutoExpandKey], "-"); expands {
		// A copy on a borrowed or drained node can move to another, unless every other has one.
		ix.everywhere = most == "all" || copies > serving
	}
	return ix
}

// writeIndexes gives the problem an index for each of the cluster's, or for each part of one.
func (b *builder) writeIndexes() {
	p := b.Problem
	ids := map[string]model.IndexID{}
	p.Indexes = p.Indexes[:1]
	for s, c := range b.copies {
		entry := model.Index{Name: c.index.name, MaxPerMachine: c.index.maxPerNode}
		if c.part != nil {
			entry.Name, entry.Count = c.part.name, c.part.count
		}
		if _, known := ids[entry.Name]; !known {
			ids[entry.Name] = model.IndexID(len(p.Indexes))
			entry.BalancePrimaries = c.index.written
			p.Indexes = append(p.Indexes, entry)
		}
		p.Shards[s].Index = ids[entry.Name]
	}
}
