package schedule

import (
	"cmp"
	"slices"

	"github.com/sra/sra/internal/heap"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// holds cools a hot machine before it adds to it, in a resource that is not transient. The graph cannot
// say that, as the two halves of a swap would wait for each other. Here an arrival waits only for a copy
// that is in flight or comes earlier in the order, so some move can always go. A nil value holds nothing back.
type holds struct {
	rows
	limits *constraints.Limits
	hot    []float64    // by pool × resource: the deviation at which the hottest machine ends
	loads  model.Matrix // per machine, with the copies on their way to it

	order    []int32
	ready    [][]int32 // per source: a heap of the ranks that have become ready, some of which have started
	started  []bool
	flying   [][]int32 // per source: rows
	lastLeft []int32   // per source: the row that ended last
	waited   []int32   // per row: the departure that it waited for, or notHeld or held
}

// passingHeat is the points by which an arrival may pass that level without waiting. With none, nearly
// every swap would wait.
const passingHeat = 10

const notHeld, held = -1, -2

func newHolds(limits *constraints.Limits, plan *model.Plan, r rows) *holds {
	p := limits.Problem
	if !slices.ContainsFunc(p.Resources, func(r model.Resource) bool { return !r.Transient }) {
		return nil
	}
	h, kept := &holds{rows: r, limits: limits}, p.Kept(nil)
	for _, deviations := range limits.Deviations(p.Loads(plan.Placement(p)), kept) {
		h.hot = append(h.hot, slices.Max(append(deviations, 0)))
	}
	return h
}

// begin readies h for a run in that order.
func (h *holds) begin(order []int32) {
	if h == nil {
		return
	}
	p := h.limits.Problem
	h.loads, h.order, h.started = p.Loads(p.Homes()), order, make([]bool, len(order))
	h.ready, h.flying = make([][]int32, len(p.Machines)), make([][]int32, len(p.Machines))
	h.lastLeft, h.waited = slices.Repeat([]int32{notHeld}, len(p.Machines)), slices.Repeat([]int32{notHeld}, len(order))
}

func (h *holds) becomeReady(rank int32) {
	if h != nil {
		if source := h.moves[h.order[rank]].From; source != model.Unassigned {
			h.ready[source] = heap.Push(h.ready[source], rank, cmp.Less)
		}
	}
}

// holdsBack reports whether the row of a rank should wait until a shard has left its target. It never
// waits for a later wave.
func (h *holds) holdsBack(rank int32) bool {
	if h == nil || !h.heats(h.moves[h.order[rank]]) {
		return false
	}
	row := h.order[rank]
	m := h.moves[row].To
	for len(h.ready[m]) > 0 && h.started[h.order[h.ready[m][0]]] {
		h.ready[m] = heap.Pop(h.ready[m], cmp.Less)
	}
	inTime := func(departure int32) bool { return h.waves[departure] <= h.waves[row] }
	if slices.ContainsFunc(h.flying[m], inTime) || len(h.ready[m]) > 0 && h.ready[m][0] < rank && inTime(h.order[h.ready[m][0]]) {
		h.waited[row] = held
		return true
	}
	return false
}

// heats reports whether a move would now take its target past a limit, or well above where the hottest
// machine of its pool ends.
func (h *holds) heats(move model.Move) bool {
	p := h.limits.Problem
	for r, amount := range p.Demand.Row(int(move.Shard)) {
		if amount == 0 || p.Resources[r].Transient {
			continue
		}
		load, hot := h.loads.Row(int(move.To))[r]+amount, h.hot[int(p.Machines[move.To].Pool)*len(p.Resources)+r]
		if load > h.limits.Arrival.Row(int(move.To))[r] || h.limits.Measure.Deviation(move.To, r, load) > hot+passingHeat {
			return true
		}
	}
	return false
}

func (h *holds) start(row int32) {
	if h == nil {
		return
	}
	move := h.moves[row]
	if left := h.lastLeft[move.To]; left >= 0 && h.waves[left] <= h.waves[row] && h.waited[row] == held {
		h.waited[row] = left
	}
	h.loads.Add(int(move.To), h.limits.Problem.Demand.Row(int(move.Shard)))
	h.started[row] = true
	if move.From != model.Unassigned {
		h.flying[move.From] = append(h.flying[move.From], row)
	}
}

func (h *holds) land(row int32) {
	if h == nil || h.moves[row].From == model.Unassigned {
		return
	}
	move := h.moves[row]
	h.loads.Subtract(int(move.From), h.limits.Problem.Demand.Row(int(move.Shard)))
	h.flying[move.From] = slices.DeleteFunc(h.flying[move.From], func(other int32) bool { return other == row })
	h.lastLeft[move.From] = row
}

// Waits returns the needs of a row and, if the schedule held it back for the sake of a resource that is
// not transient, the departure that it waited for. That may be a later row of its own wave.
func (s *Schedule) Waits(row int) []int32 {
	if s.waited == nil || s.waited[row] < 0 {
		return s.Needs(row)
	}
	return append(s.Needs(row), s.waited[row])
}
