package schedule

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Graph says which moves must have ended before another starts.
type Graph struct {
	Moves []model.Move // wave after wave; a row is an index into it
	needs lists
}

// Needs returns the rows that must have ended before a row starts. They are earlier rows, in order.
func (g *Graph) Needs(row int) []int32 { return g.needs.of(int32(row)) }

// edge says that a row needs another.
type edge struct{ row, need int32 }

// order is what any graph of a plan must keep to, whichever moves get the free room first.
type order struct {
	rows
	shardEdges []edge
	ledgers    []ledger
}

func (r rows) order(limits *constraints.Limits, network *model.Network) *order {
	o := &order{rows: r, shardEdges: r.shardEdges(limits.Problem, network)}
	for l := range r.ledgers(limits) {
		own := *l
		own.arrivals, own.departures = slices.Clone(l.arrivals), slices.Clone(l.departures)
		o.ledgers = append(o.ledgers, own)
	}
	return o
}

// graph builds the graph in which, within a wave, moves of a lower rank get the room that is free first.
func (o *order) graph(rank []int32) *Graph {
	edges := slices.Clone(o.shardEdges)
	for _, l := range o.ledgers {
		for _, entries := range [][]entry{l.arrivals, l.departures} {
			slices.SortFunc(entries, func(a, b entry) int {
				return cmp.Or(cmp.Compare(o.waves[a.row], o.waves[b.row]), cmp.Compare(rank[a.row], rank[b.row]))
			})
		}
		edges = l.allot(edges)
	}
	edges = tidy(edges)
	return &Graph{Moves: o.moves, needs: newLists(len(o.moves), func(yield func(int32, int32) bool) {
		for _, e := range edges {
			if !yield(e.row, e.need) {
				return
			}
		}
	})}
}

// mostNeeds keeps the needs of a row within a table's cell.
const mostNeeds = 1000

// tidy sorts the edges, and drops repeats. Of a row's needs beyond mostNeeds, later ones wait for the
// earlier in its place.
func tidy(edges []edge) []edge {
	for chained := true; chained; {
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.need, b.need)) })
		edges, chained = slices.Compact(edges), false
		for i := 0; i+mostNeeds < len(edges); i++ {
			if later := edges[i+mostNeeds]; later.row == edges[i].row {
				edges[i].row, chained = later.need, true
			}
		}
	}
	return edges
}

// shardEdges keeps the moves of a shard in order, and those of a primary apart from the copies that
// are read from it: engines start such a copy afresh when its primary lands elsewhere.
func (r rows) shardEdges(p *model.Problem, network *model.Network) []edge {
	var edges []edge
	last := slices.Repeat([]int32{-1}, len(p.Shards))
	readers := slices.Repeat([]int32{-1}, len(p.Shards)) // of a primary, the last since it moved
	before := make([]int32, len(r.moves))                // of a reader, the one before it
	for i, move := range r.moves {
		row := int32(i)
		if need := last[move.Shard]; need >= 0 {
			edges = append(edges, edge{row, need})
		}
		for reader := readers[move.Shard]; reader >= 0; reader = before[reader] {
			edges = append(edges, edge{row, reader})
		}
		last[move.Shard], readers[move.Shard] = row, -1
		if primary, other := network.Primary(move.Shard); other {
			if need := last[primary]; need >= 0 {
				edges = append(edges, edge{row, need})
			}
			before[row], readers[primary] = readers[primary], row
		}
	}
	return edges
}

// mostRepeatedNeeds bounds the departures that every arrival lists at a place that starts over its limit.
const mostRepeatedNeeds = 8

// allot gives each arrival room of its own: first what is free, then what each departure frees in
// turn. An arrival needs only the departures whose room it gets, so there are about as many edges as
// moves. The waves fit, so it never reaches a departure of its own wave.
func (l *ledger) allot(edges []edge) []edge {
	free, next := l.limit-l.held, 0
	for ; free < 0; next++ {
		free += l.departures[next].amount
	}
	// No arrival may start before these have brought the place under its limit. Where they are many,
	// one arrival lists them, and the others wait for that one.
	excess := l.departures[:next]
	first := slices.MinFunc(l.arrivals, func(a, b entry) int { return cmp.Compare(a.row, b.row) })
	for _, arrival := range l.arrivals {
		if len(excess) > mostRepeatedNeeds && arrival != first {
			edges = append(edges, edge{arrival.row, first.row})
		} else {
			for _, departure := range excess {
				edges = append(edges, edge{arrival.row, departure.row})
			}
		}
		if free > 0 && next > len(excess) {
			edges = append(edges, edge{arrival.row, l.departures[next-1].row})
		}
		for free -= arrival.amount; free < 0; next++ {
			free += l.departures[next].amount
			edges = append(edges, edge{arrival.row, l.departures[next].row})
		}
	}
	return edges
}
