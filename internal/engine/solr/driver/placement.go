package driver

import (
	"fmt"
	"time"

	"github.com/sra/sra/internal/engine/solr"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/model"
)

// fullDisk is the share of a disk that is still free when it counts as full.
const fullDisk = 1e-3

func (d *Driver) placement(state *solr.State, stats solr.Stats) *execute.Placement {
	p := &execute.Placement{Members: map[string]string{}, Groups: map[string][]execute.Copy{}}
	for node := range state.Live {
		p.Members[node] = node
	}
	for _, shard := range state.Shards() {
		leader, health := shard.Leader(), execute.Green
		for _, held := range shard.Copies() {
			c := execute.Copy{Node: held.Node, Primary: leader != nil && (leader == held.Replica || leader == held.Successor)}
			switch {
			case held.Successor != nil:
				c.Target, c.Ready = held.Successor.Node, d.ready(state, stats, shard, held)
				c.Failure, c.Whole = d.lacksRoom(stats, held), state.Serves(held.Successor)
				if core := stats.Core(held.Successor); core != nil {
					c.Copied, c.Phase = max(core.Size(), core.Downloaded), fmt.Sprint(held.Successor.State, core.Replayed)
				}
			case !state.Live[held.Node]:
				c.Node, c.Lost, health = "", fmt.Sprintf("node %q is down", held.Node), max(health, execute.Yellow)
				if shard.Replicas.Find(state.Serves) == nil {
					health = execute.Red
				}
			case held.State != solr.Active:
				// One that this run has brought here has arrived, even if the next leader makes it recover.
				health = max(health, execute.Yellow)
				if held.State == solr.Recovering && d.successors[held.Properties[solr.MarkProperty]] == nil {
					c.Node, c.Target = "", held.Node
				}
			}
			p.Groups[shard.Group()] = append(p.Groups[shard.Group()], c)
		}
		if shard.State == solr.Active {
			p.Health = max(p.Health, health)
		}
	}
	return p
}

// seen notes a successor's state, and returns all that is known of it.
func (d *Driver) seen(r *solr.Replica) *successor {
	mark := r.Properties[solr.MarkProperty]
	if d.successors[mark] == nil {
		d.successors[mark] = &successor{}
	}
	s := d.successors[mark]
	s.empty = s.empty && r.State != solr.Active
	return s
}

// ready reports whether a move's source may be deleted. A node that has died looks live for half a
// minute, so both ends must have answered: the target to prove that it has the core, and the source
// because its files would stay, and could be the only whole ones.
func (d *Driver) ready(state *solr.State, stats solr.Stats, shard *solr.Shard, c solr.Copy) bool {
	s := d.seen(c.Successor)
	if !state.Serves(c.Successor) || stats.Core(c.Successor) == nil || stats[c.Node] == nil || !state.Serves(shard.Leader()) || !shard.Settled() {
		s.activeSince = time.Time{}
		return false
	}
	if s.activeSince.IsZero() {
		s.activeSince = time.Now()
	}
	return time.Since(s.activeSince) >= d.Settle
}

// lacksRoom says why a copy cannot fit. Solr would fill the disk, and start over hundreds of times.
// It deletes what it has between two tries, and a finished download is not in the index at once, so
// what counts is the furthest that the copy has come.
func (d *Driver) lacksRoom(stats solr.Stats, c solr.Copy) string {
	s, target, source, arriving := d.seen(c.Successor), stats[c.Successor.Node], stats.Core(c.Replica), stats.Core(c.Successor)
	if target == nil || s.replacing {
		return ""
	}
	if arriving != nil {
		s.furthest = max(s.furthest, arriving.Index, arriving.Downloaded)
	}
	short := source != nil && arriving != nil && c.Successor.State != solr.Active && target.Usable < source.Size()-s.furthest
	if short || float64(target.Usable) < fullDisk*float64(target.Total) {
		return fmt.Sprintf("the target's disk has only %s free", model.FormatBytes(float64(target.Usable)))
	}
	return ""
}
