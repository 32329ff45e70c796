package importer

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/engine/importing"
	api "github.com/sra/sra/internal/engine/opensearch"
	"github.com/sra/sra/model"
)

// findSharedDisks is for nodes that run side by side. Each of those reports the whole disk as its own.
func (b *builder) findSharedDisks() {
	volumes := make([]importing.Volume, len(b.Nodes))
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.ID]
		volumes[m] = importing.Volume{Place: address(node), Total: stats.Total, Free: stats.Available, Held: stats.Stored}
		for _, path := range stats.Paths {
			volumes[m].Place += path.Mount
		}
		if address(node) == "" {
			volumes[m].Place = ""
		}
	}
	b.sharers = b.ShareDisks(volumes)
}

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
	if planning {
		b.discountLinks(held, low)
	}
	for m, node := range b.Nodes {
		stats := b.cluster.Stats[node.ID]
		parts, other := int64(len(b.sharers[m])), stats.Total-stats.Available
		for _, sharer := range b.sharers[m] {
			other -= held[sharer]
		}
		other = max(0, other) / parts
		limit := low.Limit(stats.Total)/parts - other
		if len(stats.Paths) > 1 {
			// The cluster judges an arrival by the one path with the most room.
			best := slices.MaxFunc(stats.Paths, func(a, b api.Disk) int { return cmp.Compare(a.Available, b.Available) })
			limit = min(limit, held[m]+(low.Limit(best.Total)-(best.Total-best.Available))/parts)
			b.Notes.Add("several data paths, so only the room on the emptiest counts", p.Machines[m].ID)
		}
		if limit < held[m] && p.Machines[m].State != model.Drain {
			b.Notes.Add("above the low watermark, so it takes nothing until an earlier wave has made room", p.Machines[m].ID)
		}
		usable := high.Limit(stats.Total)/parts - other
		if planning {
			usable += min(other, stats.Translog)
			// A node that the relocation will bring under the high watermark needs no further repair.
			usable, limit = min(usable, max(usable, held[m])-leaving[m]), limit-leaving[m]
		}
		p.Capacity.Row(m)[importing.Disk] = stats.Total / parts
		p.Reserved.Row(m)[importing.Disk] = stats.Total/parts - max(0, usable)
		if percent := math.Ceil(1e4*float64(high.Limit(stats.Total))/float64(stats.Total)) / 100; percent > 1 {
			p.Machines[m].HighWatermark = percent
		}
		p.FillLimit.Row(m)[importing.Disk] = max(0, limit)
	}
	return nil
}

// discountLinks deals with a node whose copies add up to more than its disk has in use, as after a split
// or a shrink, whose shards share files. Nobody knows what a departure would free there. So the node is
// left as it is, and its copies count for their share of the bytes that are really in use.
//
// If every node shows an excess, the file system may compress. The copies then keep their full sizes, unless
// that would make a disk look too full. So do those of a node that is to be emptied. That errs on the safe side.
func (b *builder) discountLinks(held []int64, low api.Watermark) {
	p := b.Problem
	used := func(m int) int64 {
		return b.cluster.Stats[b.Nodes[m].ID].Total - b.cluster.Stats[b.Nodes[m].ID].Available
	}
	var linked []int
	holders := 0
	for m := range b.Nodes {
		if held[m] > 0 {
			holders++
		}
		// The sizes and the disk are not measured at one moment, so a little excess means nothing.
		if held[m] > used(m)+used(m)/10+p.Capacity.Row(m)[importing.Disk]/100 {
			linked = append(linked, m)
		}
	}
	looksFull := func(m int) bool { return held[m] > low.Limit(p.Capacity.Row(m)[importing.Disk]) }
	if len(linked) > 0 && len(linked) == holders && !slices.ContainsFunc(linked, looksFull) {
		b.Assumptions.Add("the shards add up to more than the disks have in use; they count at their full size, so the disks look fuller than they are")
		return
	}
	for _, m := range linked {
		if !p.Machines[m].Serving() {
			continue
		}
		p.Machines[m].State = model.Cordon
		b.Assumptions.Add("these nodes are left as they are, as their shards add up to more than the disk has in use, and so must share files or be compressed", p.Machines[m].ID)
		share := float64(used(m)) / float64(held[m])
		for s, shard := range p.Shards {
			if size := &p.Demand.Row(s)[importing.Disk]; int(shard.Home) == m {
				*size = int64(share * float64(*size))
			}
		}
		held[m] = used(m)
	}
}

// bytesHeld returns, per machine, the bytes of the imported copies that are on its disk now, and
// of those among them that are relocating away.
func (b *builder) bytesHeld() (held, leaving []int64) {
	held, leaving = make([]int64, len(b.Machines)), make([]int64, len(b.Machines))
	for _, c := range b.copies {
		if m := b.Problem.Shards[c.id].Home; m != model.Unassigned && c.InFlight() {
			held[m] += b.cluster.Stats[c.Destination()].Copies[c.shard].Store.Size() // what has arrived
		}
		if m, known := b.Machines[c.Node]; known && c.Active() {
			held[m] += c.size
			if c.InFlight() {
				leaving[m] += c.size
			}
		}
	}
	return held, leaving
}
