package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// findPools gives each tier its own target. Under a common one, evening out two hot nodes that are
// both below it would count for nothing.
func (b *builder) findPools() {
	attribute := b.tierAttribute()
	if attribute == "" {
		return
	}
	b.SetPools(poolBy(attribute), func(s model.ShardID, m model.MachineID) bool { return b.copies[s].index.allowed[m] })
	b.Notes.Add(fmt.Sprintf("each value of %q is a pool, balanced by itself", attribute), b.Problem.Pools...)
}

// poolBy gives all nodes one pool for the built-in keys such as _name, which are no attributes.
func poolBy(attribute string) func(*api.Node) string {
	if attribute == api.TierKey {
		return func(node *api.Node) string { return strings.Join(node.Tiers(), "+") }
	}
	return func(node *api.Node) string { return cmp.Or(node.Attributes[attribute], importing.None) }
}

// tierAttribute returns the node attribute by which filters hold most of the data in place, or "".
// A filter on a small index makes no tiers: the rest of the data can even the nodes out.
func (b *builder) tierAttribute() string {
	var total int64
	bytes := map[string]int64{}
	for _, ix := range b.indexes {
		var size int64
		for _, s := range ix.copies {
			size += b.Problem.Demand.Row(int(s))[importing.Disk]
		}
		total += size
		for _, key := range ix.Keys() {
			if ix.places < len(b.Nodes) && b.Varies(poolBy(key)) {
				bytes[key] += size
			}
		}
	}
	best := ""
	for _, key := range slices.Sorted(maps.Keys(bytes)) {
		if bytes[key] > max(bytes[best], total/2) {
			best = key
		}
	}
	return best
}
