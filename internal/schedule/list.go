package schedule

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/internal/heap"

	"github.com/sra/sra/model"
)

// flight is a copy under way.
type flight struct {
	end, speed float64
	row        int32
}

func endsFirst(a, b flight) bool { return a.end < b.end || a.end == b.end && a.row < b.row }

// offer is a row, by its rank, that could start when it was found: as the best of a port, or by itself.
type offer struct{ rank, port int32 }

const noPort, noRank = -1, math.MaxInt32

func ranksFirst(a, b offer) bool { return a.rank < b.rank || a.rank == b.rank && a.port < b.port }

// times says when each row starts and ends, in seconds.
type times struct {
	start, end []float64
	duration   float64
	waited     []int32 // see holds
	copying    float64 // summed over the rows
}

// lister is a list scheduler: whenever copies end, it starts those that can, in a given order.
type lister struct {
	*routes
	times
	holds       *holds
	order, rank []int32
	links       []link
	flights     []flight // a heap

	queued []int32 // per route: how many of its rows are ready
	queues []int32 // their ranks, as a heap for each route, laid out like routes.rows
	heads  []int32 // per route: the first of those; noRank if there is none, or while the route is stalled
	// stalled lists the routes whose first row waits for a copy on a machine to end: on its source,
	// which has too many in flight, or on its target, which holds it back.
	stalled map[model.MachineID][]int32
	offers  []offer // a heap
	offered []int32 // per port: the rank of its latest offer
}

// list schedules the rows, each after those that it needs. Waiters is the inverse of needs.
func (r *routes) list(needs, waiters lists, order []int32, h *holds) times {
	h.begin(order)
	l := &lister{
		routes: r, holds: h, order: order, rank: ranks(order), links: make([]link, len(r.problem.Machines)),
		times:  times{start: make([]float64, len(order)), end: make([]float64, len(order))},
		queued: make([]int32, len(r.all)), queues: make([]int32, len(order)), heads: slices.Repeat([]int32{noRank}, len(r.all)),
		stalled: map[model.MachineID][]int32{}, offered: slices.Repeat([]int32{noRank}, 2*len(r.problem.Machines)),
	}
	for m := range l.links {
		l.links[m] = link{rate: r.network.Rate(model.MachineID(m)), halfDuplex: r.problem.Machines[m].HalfDuplex}
	}
	unmet := make([]int32, len(order))
	for row := range int32(len(order)) {
		unmet[row] = int32(len(needs.of(row)))
		if unmet[row] == 0 {
			l.enqueue(row)
		}
	}
	for m := range model.MachineID(len(l.links)) {
		l.offerPort(receivingPort(m))
		l.offerPort(sendingPort(m))
	}
	for l.startAll(); len(l.flights) > 0; l.startAll() {
		for l.duration = l.flights[0].end; len(l.flights) > 0 && l.flights[0].end == l.duration; {
			ended := l.flights[0]
			l.flights = heap.Pop(l.flights, endsFirst)
			l.land(ended)
			for _, waiter := range waiters.of(ended.row) {
				unmet[waiter]--
				if unmet[waiter] == 0 {
					l.enqueue(waiter)
					l.offerRoute(r.ofRow[waiter])
				}
			}
		}
	}
	if h != nil {
		l.waited = h.waited
	}
	return l.times
}

func (l *lister) queue(route int32) []int32 {
	return l.queues[l.rows.starts[route]:][:l.queued[route]]
}

func (l *lister) enqueue(row int32) {
	route := l.ofRow[row]
	l.heads[route] = heap.Push(l.queue(route), l.rank[row], cmp.Less)[0]
	l.queued[route]++
	l.holds.becomeReady(l.rank[row])
}

// land takes a flight off its machines, and looks at every route that this may have opened.
func (l *lister) land(f flight) {
	l.occupy(f, -1)
	l.holds.land(f.row)
	route := l.all[l.ofRow[f.row]]
	for _, m := range l.machines(f.row) {
		if m == model.Unassigned {
			continue
		}
		both := l.links[m].halfDuplex || int(l.links[m].copies) == l.network.MaxPerNode-1
		if both || m == route.sender {
			l.offerPort(sendingPort(m))
		}
		if both || m == route.target {
			l.offerPort(receivingPort(m))
		}
		stalled := l.stalled[m]
		delete(l.stalled, m)
		for _, route := range stalled {
			l.offerRoute(route)
		}
	}
}

// open reports whether the first row of a route could start now.
func (l *lister) open(route int32) bool {
	if l.heads[route] == noRank || l.speed(l.all[route]) == 0 {
		return false
	}
	move := l.moves[l.order[l.heads[route]]]
	awaited := move.From
	if !l.full(move.From) {
		awaited = move.To
		if !l.holds.holdsBack(l.heads[route]) {
			return true
		}
	}
	l.stalled[awaited], l.heads[route] = append(l.stalled[awaited], route), noRank
	return false
}

func (l *lister) offerRoute(route int32) {
	l.heads[route] = noRank
	if l.queued[route] > 0 {
		l.heads[route] = l.queue(route)[0]
	}
	if l.open(route) {
		l.offers = heap.Push(l.offers, offer{l.heads[route], noPort}, ranksFirst)
	}
}

func (l *lister) offerPort(port int32) {
	if !l.hasSpare(port) {
		return
	}
	best := int32(noRank)
	for _, route := range l.through.of(port) {
		if l.heads[route] < best && l.open(route) {
			best = l.heads[route]
		}
	}
	if best != noRank && best != l.offered[port] {
		l.offers, l.offered[port] = heap.Push(l.offers, offer{best, port}, ranksFirst), best
	}
}

// startAll starts the offers that still can, the first in the order first. A port then offers again.
func (l *lister) startAll() {
	for len(l.offers) > 0 && len(l.flights) < l.network.MaxConcurrent {
		next := l.offers[0]
		l.offers = heap.Pop(l.offers, ranksFirst)
		if next.port != noPort && l.offered[next.port] != next.rank {
			continue
		}
		row := l.order[next.rank]
		if route := l.ofRow[row]; l.heads[route] == next.rank && l.open(route) {
			l.queued[route] = int32(len(heap.Pop(l.queue(route), cmp.Less)))
			speed := l.speed(l.all[route])
			seconds := float64(l.network.Size(l.moves[row].Shard)) / speed
			l.start[row], l.end[row], l.copying = l.duration, l.duration+seconds, l.copying+seconds
			started := flight{l.end[row], speed, row}
			l.flights = heap.Push(l.flights, started, endsFirst)
			l.occupy(started, 1)
			l.holds.start(row)
			l.offerRoute(route)
		}
		if next.port != noPort {
			l.offered[next.port] = noRank
			l.offerPort(next.port)
		}
	}
}
