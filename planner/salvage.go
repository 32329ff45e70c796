package planner

import (
	"cmp"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// salvage returns as many of a plan's moves as the limits allow. A move that lacks room waits for a
// later wave, and one that never has room is left out. It does not look at what holds only at the end
// of a plan: the quota and the count ranges.
func salvage(limits *constraints.Limits, waves [][]model.Move) (kept [][]model.Move) {
	p := limits.Problem
	w := &salvager{now: constraints.NewPlacement(limits, p.Homes()), moved: model.NewMatrix(1, len(p.Resources))}
	var waiting []model.Move
	for i := 0; len(kept) < limits.Rules.Waves; i++ {
		if i < len(waves) {
			waiting = append(waiting, waves[i]...)
		}
		var wave []model.Move
		wave, waiting = w.fill(waiting)
		if len(wave) > 0 {
			kept = append(kept, wave)
		} else if i >= len(waves) {
			break
		}
	}
	return kept
}

// salvager is the cluster between two waves of a salvaged plan.
type salvager struct {
	now   *constraints.Placement
	moves int
	moved model.Matrix // one row

	// What the wave being filled brings: to each machine, and to each place of a crowding rule.
	arriving model.Matrix
	entering map[crowd]int32
}

// crowd names the shards of one set in one place.
type crowd struct {
	rule       constraints.Rule
	set, place int32
}

// fill makes one wave of the moves that can start together, and returns the others.
func (w *salvager) fill(moves []model.Move) (wave, waiting []model.Move) {
	p := w.now.Limits.Problem
	w.arriving, w.entering = model.NewMatrix(len(p.Machines), len(p.Resources)), map[crowd]int32{}
	met := map[model.ShardID]bool{} // whose later moves must wait
	for _, move := range moves {
		move.From = w.now.At[move.Shard]
		switch {
		case !w.now.Limits.MayArrive(move.Shard, move.To), move.From == move.To && !met[move.Shard]:
			continue
		case !met[move.Shard] && w.admit(move):
			wave = append(wave, move)
		default:
			waiting = append(waiting, move)
		}
		met[move.Shard] = true
	}
	for _, move := range wave {
		w.now.Move(move.Shard, move.To)
	}
	slices.SortFunc(wave, func(a, b model.Move) int { return cmp.Compare(a.Shard, b.Shard) })
	return wave, waiting
}

// admit counts a move in the wave if it is safe there, whichever of the others have ended.
func (w *salvager) admit(move model.Move) bool {
	limits, m := w.now.Limits, move.To
	demand := limits.Problem.Demand.Row(int(move.Shard))
	moved := w.moved.Clone()
	moved.Add(0, demand)
	if !limits.WithinBudget(w.moves+1, moved.Values) {
		return false
	}
	for r, before := range w.now.Loads.Row(int(m)) {
		if arriving := w.arriving.Row(int(m))[r] + demand[r]; !limits.Fits(m, r, before, arriving, before+arriving) {
			return false
		}
	}
	var entered []crowd
	for _, c := range limits.Crowdings() {
		if key := (crowd{c.Rule, c.Set(move.Shard), c.Place(m)}); c.Limit(key.set) > 0 && c.Enters(move.From, m) {
			if constraints.Crowded(w.now.CountIn(c, key.set, key.place), w.entering[key]+1, c.Limit(key.set)) {
				return false
			}
			entered = append(entered, key)
		}
	}
	for _, key := range entered {
		w.entering[key]++
	}
	w.arriving.Add(int(m), demand)
	w.moves, w.moved = w.moves+1, moved
	return true
}
