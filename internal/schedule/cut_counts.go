package schedule

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// slightShare is the share of the mean move's size below which a move takes next to no time.
const slightShare = 0.1

// slight marks the small moves of a plan under count ranges. They are there to offset a large one, which
// would have to be cut with them, so they go first.
func (r rows) slight(p *model.Problem, network *model.Network) []bool {
	marked, total := make([]bool, len(r.moves)), 0.0
	if !p.Ranged() {
		return marked
	}
	for _, move := range r.moves {
		total += float64(network.Size(move.Shard))
	}
	for row, move := range r.moves {
		marked[row] = float64(network.Size(move.Shard)) < slightShare*total/float64(len(r.moves))
	}
	return marked
}

// count is the number of shards on a machine, in all or of one index, when the moves that are left have ended.
type count struct {
	machine model.MachineID
	allowed model.CountRange
	held    int32
	excess  int32   // over the range, before any move
	rows    []int32 // that change it
}

// counts follows the count ranges while moves are dropped from a plan.
type counts struct {
	rows
	all   []*count
	ofRow [][]*count
}

// counts returns the counts that the moves change, but for those that are dropped.
func (r rows) counts(limits *constraints.Limits, drop []bool) *counts {
	type key struct {
		machine model.MachineID
		index   model.IndexID // or NoIndex, for all shards
	}
	p, c, byKey := limits.Problem, &counts{rows: r, ofRow: make([][]*count, len(r.moves))}, map[key]*count{}
	keysOf := func(s model.ShardID, m model.MachineID) []key {
		return slices.Compact([]key{{m, model.NoIndex}, {m, p.Shards[s].Index}})
	}
	for row, move := range r.moves {
		for _, k := range slices.Concat(keysOf(move.Shard, move.From), keysOf(move.Shard, move.To)) {
			if k.machine == model.Unassigned || drop[row] {
				continue
			}
			if byKey[k] == nil {
				byKey[k] = &count{machine: k.machine, allowed: p.Machines[k.machine].Count}
				if k.index != model.NoIndex {
					byKey[k].allowed = limits.IndexCount(k.index, k.machine)
				}
				c.all = append(c.all, byKey[k])
			}
			byKey[k].rows, c.ofRow[row] = append(byKey[k].rows, int32(row)), append(c.ofRow[row], byKey[k])
		}
	}
	for s, shard := range p.Shards {
		for _, k := range keysOf(model.ShardID(s), shard.Home) {
			if byKey[k] != nil {
				byKey[k].held++
			}
		}
	}
	for _, n := range c.all {
		n.excess = n.allowed.Excess(n.held)
		for _, row := range n.rows {
			n.held += c.brings(row, n)
		}
	}
	return c
}

func (c *counts) brings(row int32, n *count) int32 {
	if c.moves[row].To == n.machine {
		return 1
	}
	return -1
}

// worse returns by how many shards a count would be further from its range than at the start, with that many more.
func (n *count) worse(more int32) int32 { return max(0, n.allowed.Excess(n.held+more)-n.excess) }

// mend drops moves until no count is further from its range than at the start, and reports whether it dropped
// any. Dropping one passes the fault on to its other machine, so it prefers one that mends both, and then a small one.
func (c *counts) mend(network *model.Network, drop, vital []bool) (dropped bool) {
	harm := func(row int32) (sum int32) {
		for _, n := range c.ofRow[row] {
			sum += n.worse(-c.brings(row, n)) - n.worse(0)
		}
		return sum
	}
	for open := slices.Clone(c.all); len(open) > 0; open = open[1:] {
		n := open[0]
		helping := slices.DeleteFunc(slices.Clone(n.rows), func(row int32) bool {
			return drop[row] || vital[row] || n.worse(-c.brings(row, n)) >= n.worse(0)
		})
		if len(helping) == 0 {
			continue
		}
		row := slices.MinFunc(helping, func(a, b int32) int {
			return cmp.Or(cmp.Compare(harm(a), harm(b)), cmp.Compare(network.Size(c.moves[a].Shard), network.Size(c.moves[b].Shard)))
		})
		for _, changed := range c.ofRow[row] {
			changed.held -= c.brings(row, changed)
		}
		drop[row], dropped, open = true, true, append(open, c.ofRow[row]...)
	}
	return dropped
}
