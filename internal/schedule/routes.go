package schedule

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// route is the way that a copy takes. The sender may be Unassigned.
type route struct{ sender, target model.MachineID }

// A port is the sending or the receiving side of a machine.
func sendingPort(m model.MachineID) int32   { return 2 * int32(m) }
func receivingPort(m model.MachineID) int32 { return 2*int32(m) + 1 }

// routes sorts the copies of a plan by route. If one copy finds no bandwidth, no other on its route
// does, so a scheduler looks at routes, of which a busy machine has far fewer.
type routes struct {
	problem *model.Problem
	network *model.Network
	moves   []model.Move
	all     []route
	ofRow   []int32
	rows    lists // per route
	through lists // per port: the routes that start or end there
}

func newRoutes(p *model.Problem, moves []model.Move, network *model.Network) *routes {
	r := &routes{problem: p, network: network, moves: moves, ofRow: make([]int32, len(moves))}
	at, taken, order := p.Homes(), make([]route, len(moves)), make([]int32, len(moves))
	for row, move := range moves {
		taken[row] = (route{network.Sender(move, at), move.To})
		if taken[row].sender == move.To {
			taken[row].sender = move.From // only where the plan breaks the conflict rule
		}
		at[move.Shard], order[row] = move.To, int32(row)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(taken[a].sender, taken[b].sender), cmp.Compare(taken[a].target, taken[b].target))
	})
	r.rows.values = order
	for i, row := range order {
		if i == 0 || taken[row] != taken[order[i-1]] {
			r.all, r.rows.starts = append(r.all, taken[row]), append(r.rows.starts, int32(i))
		}
		r.ofRow[row] = int32(len(r.all) - 1)
	}
	r.rows.starts = append(r.rows.starts, int32(len(order)))
	r.through = newLists(2*len(p.Machines), func(yield func(int32, int32) bool) {
		for i, route := range r.all {
			if !yield(receivingPort(route.target), int32(i)) || route.sender != model.Unassigned && !yield(sendingPort(route.sender), int32(i)) {
				return
			}
		}
	})
	return r
}

// machines lists those on which a row counts as a copy in flight: its sender, its target, and its
// source where that is another. Some may be Unassigned.
func (r *routes) machines(row int32) [3]model.MachineID {
	route, source := r.all[r.ofRow[row]], r.moves[row].From
	if source == route.sender {
		source = model.Unassigned
	}
	return [3]model.MachineID{route.sender, route.target, source}
}

// Bottleneck is the machine whose own traffic takes longest. No schedule of the plan is shorter.
type Bottleneck struct {
	Machine        model.MachineID // Unassigned if nothing is copied
	Sent, Received int64           // of the copied resource
	Seconds        float64
}

func (r *routes) bottleneck() Bottleneck {
	t := newTraffic(r.problem, r.network)
	for row, move := range r.moves {
		t.add(r.all[r.ofRow[row]].sender, move)
	}
	worst := Bottleneck{Machine: model.Unassigned}
	for m := range model.MachineID(len(t.sent)) {
		if seconds := t.seconds(m, 0); seconds > worst.Seconds {
			worst = Bottleneck{m, t.sent[m], t.received[m], seconds}
		}
	}
	return worst
}
