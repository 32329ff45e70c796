package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// shardCopy is what the import knows of a shard beyond the problem's own entry.
type shardCopy struct {
	*api.Copy
	id       model.ShardID
	shard    api.Shard
	siblings api.Copies // all that the shard has
	size     int64      // bytes today, or 0 if no node reports it
	index    *index
	part     *part // nil unless the plan must last
	evicted  bool  // the cluster's rules do not let it stay where it is
	stranded bool  // its filter cannot be met, and the cluster leaves it where it is
}

type index struct {
	*api.Index
	*filter
	name       string
	everywhere bool    // it has as many replicas as it takes to be on every node
	written    bool    // enough for its primaries to be spread
	writeLoad  float64 // that the balancer expects of each copy
	maxPerNode int32
	writes     int64 // between two samples
	shards     int
	copies     []model.ShardID
}

// filter is shared by the indexes that have the same.
type filter struct {
	api.Filter
	label   string
	allowed []bool // per machine
	places  int    // the nodes that it allows
	serving int    // those among them that will remain
}

// addCopies adds each copy where it will be once the moves in flight have landed. It can leave out the
// indexes that are on every node. Such a copy would keep a node from being emptied, though the cluster
// drops it when its node is excluded, and it would break a rule of hosts that the cluster does not have.
func (b *builder) addCopies(skipEverywhere bool) {
	p, total := b.Problem, 0
	for _, copies := range b.cluster.Routing.Shards {
		total += len(copies)
	}
	b.Expect(total)
	b.copies = make([]shardCopy, 0, total) // it never moves, so the groups can be slices of it
	for _, shard := range b.cluster.Routing.Sorted() {
		copies := b.onDataNodes(shard, b.copies[len(b.copies):])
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
		if ix.shards == 0 {
			b.indexes[ix.name], b.sorted = ix, append(b.sorted, ix)
		}
		ix.shards++
		group := p.AddGroup(model.Group{Name: shard.String()})
		for position := range copies {
			c := &copies[position]
			c.index, c.size = ix, c.siblings.Size(c.Copy)
			size := c.size
			if size == 0 && c.siblings.Sized() {
				size = 1 // even an empty copy is refused by a node above the low watermark
			}
			entry := model.Shard{ID: copyID(p.Groups[group].Name, position), Home: b.Home(c.Destination()), Group: group, Primary: c.Primary && position == 0}
			c.id = b.AddShard(entry, ix.name, size)
			ix.copies = append(ix.copies, c.id)
		}
		b.copies, b.groups = b.copies[:len(b.copies)+len(copies)], append(b.groups, copies)
	}
}

// copyID names the primary "index/0/p", and its replicas "index/0/r1" and so on.
func copyID(shard string, position int) string {
	if position == 0 {
		return shard + "/p"
	}
	return shard + "/r" + strconv.Itoa(position)
}

// requireSizes refuses a started shard without a size. Only a closed index may have none; it is then
// pinned, and its bytes are among its node's other files.
func (b *builder) requireSizes() error {
	var unsized []string
	for _, c := range b.copies {
		if c.Active() && c.index.State == "open" && !c.siblings.Sized() {
			unsized = append(unsized, c.shard.String())
		}
	}
	if len(unsized) > 0 {
		return fmt.Errorf("the statistics lack the size of these started shards: %s; ask again, for every index and with level=shards", importing.Some(unsized))
	}
	return nil
}

// onDataNodes lists a shard's copies in room: the primary, then by node name, the unassigned last.
func (b *builder) onDataNodes(shard api.Shard, room []shardCopy) []shardCopy {
	siblings := b.cluster.Routing.Shards[shard]
	for i := range siblings {
		if held := &siblings[i]; held.SearchOnly || held.Destination() != "" && b.Home(held.Destination()) == model.Unassigned {
			b.Notes.Add("left out, as they live on search or frozen nodes", shard.Index)
		} else {
			room = append(room, shardCopy{Copy: held, shard: shard, siblings: siblings})
		}
	}
	rank := func(c shardCopy) int {
		if c.Primary {
			return -1
		}
		if m, assigned := b.Machines[c.Destination()]; assigned {
			return int(m)
		}
		return len(b.Machines)
	}
	slices.SortStableFunc(room, func(x, y shardCopy) int { return cmp.Compare(rank(x), rank(y)) })
	return room
}

func (b *builder) filterOf(ix *api.Index) *filter {
	own := b.cluster.IndexFilter(ix)
	label := own.String()
	if b.filters[label] == nil {
		f := &filter{Filter: own, label: label, allowed: b.Label(label, own.Allows)}
		for m, allowed := range f.allowed {
			if allowed {
				f.places++
			}
			if allowed && b.Problem.Machines[m].Serving() {
				f.serving++
			}
		}
		b.filters[label] = f
	}
	return b.filters[label]
}

func (b *builder) newIndex(name string, copies int) *index {
	ix := &index{Index: b.cluster.Indexes[name], filter: b.filterOf(b.cluster.Indexes[name]), name: name}
	ix.writeLoad = ix.WriteLoad()
	ix.maxPerNode = int32(max(0, ix.Settings.Number("index.routing.allocation.total_shards_per_node")))
	if _, most, expands := strings.Cut(ix.Settings[api.AutoExpandKey], "-"); expands {
		// A copy on a borrowed or drained node can move to another, unless every other has one.
		ix.everywhere = most == "all" || copies > ix.serving
	}
	return ix
}

// writeIndexes gives the problem an index for each of the cluster's, or for each part of one.
func (b *builder) writeIndexes() {
	p := b.Problem
	ids := map[string]model.IndexID{}
	p.Indexes = p.Indexes[:1]
	for s := range b.copies {
		c := &b.copies[s]
		if s > 0 && c.index == b.copies[s-1].index && c.part == b.copies[s-1].part {
			p.Shards[s].Index = p.Shards[s-1].Index
			continue
		}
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
