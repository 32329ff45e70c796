package reconcile

import (
	"cmp"
	"slices"

	"github.com/sra/sra/model"
)

// journey is the moves of one shard.
type journey struct {
	shard model.ShardID // or missing
	hops  []int         // positions in Plan.Moves, by wave
	// stops lists, in rising order, each number of hops after which the shard would be where it is.
	stops []int
}

const missing model.ShardID = -1

// journeys groups the moves by shard, in the order of the plan's rows.
func journeys(p *model.Problem, moves []Move) []journey {
	var all []journey
	byID := make(map[string]int, len(moves))
	for i, move := range moves {
		j, known := byID[move.Shard]
		if !known {
			j, byID[move.Shard] = len(all), len(all)
			all = append(all, journey{shard: missing})
		}
		all[j].hops = append(all[j].hops, i)
	}
	for j := range all {
		slices.SortStableFunc(all[j].hops, func(a, b int) int { return cmp.Compare(moves[a].Wave, moves[b].Wave) })
	}
	for s, shard := range p.Shards {
		if j, known := byID[shard.ID]; known {
			all[j].shard = model.ShardID(s)
			here := ""
			if shard.Home != model.Unassigned {
				here = p.Machines[shard.Home].ID
			}
			all[j].locate(moves, here)
		}
	}
	return all
}

// locate finds the stops. A journey whose hops do not join up has none, so that Verify sees all of it.
func (j *journey) locate(moves []Move, here string) {
	previous := Move{To: moves[j.hops[0]].From}
	if previous.To == here {
		j.stops = []int{0}
	}
	for made, hop := range j.hops {
		move := moves[hop]
		if move.From != previous.To || move.From == move.To || move.Wave == previous.Wave {
			j.stops = nil
			return
		}
		if move.To == here {
			j.stops = append(j.stops, made+1)
		}
		previous = move
	}
}

// latestBegun returns the last wave of which some move is done for certain, or 0.
func latestBegun(all []journey, moves []Move) int {
	begun := 0
	for _, j := range all {
		if len(j.stops) > 0 && j.stops[0] > 0 {
			begun = max(begun, moves[j.hops[j.stops[0]-1]].Wave)
		}
	}
	return begun
}

// made returns how many hops are done. Where a shard visits its machine twice, the other shards
// decide: a wave begins only when those before it have ended.
func (j *journey) made(moves []Move, begun int) int {
	made := 0
	for _, made = range j.stops {
		if made == len(j.hops) || moves[j.hops[made]].Wave >= begun {
			break
		}
	}
	return made
}
