package importer

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// measureDisks makes the high watermark the usable capacity, as the cluster empties a node above
// it, and the low one the fill limit, which lets a wave's copies arrive in any order. Whatever
// else fills the disk is reserved.
//
// For planning, translogs lower only the fill limit: they take room now, but are gone at the next
// flush, and must not make a node look smaller for good. And a relocating copy, which the plan has
// on its target, keeps its room on its source too, as nobody knows when it will land.
func (b *builder) measureDisks(planning bool) error {
	low, high, err := b.cluster.Settings.Watermarks()
	if err != nil {
		return err
	}
	p := b.Problem
	held, leaving := b.bytesHeld()
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.ID]
		other := max(0, stats.Total-stats.Available-held[m])
		limit := low.Limit(stats.Total) - other
		if len(stats.Paths) > 1 {
			// The cluster judges an arrival by the one path with the most room.
			best := slices.MaxFunc(stats.Paths, func(a, b api.Disk) int { return cmp.Compare(a.Available, b.Available) })
			limit = min(limit, held[m]+low.Limit(best.Total)-(best.Total-best.Available))
			b.Notes.Add("several data paths, so only the room on the emptiest counts", p.Machines[m].ID)
		}
		if limit < held[m] && p.Machines[m].State != model.Drain {
			b.Notes.Add("above the low watermark, so it takes nothing until an earlier wave has made room", p.Machines[m].ID)
		}
		usable := high.Limit(stats.Total) - other
		if planning {
			usable += min(other, stats.Translog)
			// A node that the relocation will bring under the high watermark needs no further repair.
			usable, limit = min(usable, max(usable, held[m])-leaving[m]), limit-leaving[m]
		}
		p.Reserved.Row(m)[importing.Disk] = stats.Total - max(0, usable)
		if percent := math.Ceil(1e4*float64(high.Limit(stats.Total))/float64(stats.Total)) / 100; percent > 1 {
			p.Machines[m].HighWatermark = percent
		}
		p.FillLimit.Row(m)[importing.Disk] = max(0, limit)
	}
	return nil
}

// bytesHeld returns, per machine, the bytes of the imported copies that are on its disk now, and
// of those among them that are relocating away.
func (b *builder) bytesHeld() (held, leaving []int64) {
	held, leaving = make([]int64, len(b.Machines)), make([]int64, len(b.Machines))
	for _, c := range b.copies {
		if m, known := b.Machines[c.Destination()]; known && c.InFlight() {
			held[m] += b.cluster.Stats[c.Destination()].Copies[c.shard].Bytes() // what has arrived
		}
		if m, known := b.Machines[c.Node]; known && c.Active() {
			size := b.cluster.Size(c.shard, c.Copy)
			held[m] += size
			if c.InFlight() {
				leaving[m] += size
			}
		}
	}
	return held, leaving
}
