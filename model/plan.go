package model

import "slices"

// Move takes a shard from one machine to another, or places an unassigned one.
type Move struct {
	Shard    ShardID
	From, To MachineID
}

// Plan is a list of waves. A wave starts when the one before it has ended, and its moves may run
// in any order and overlap.
type Plan struct {
	Waves      [][]Move    // none is empty; a search sorts each by shard, and the planner may put primaries later
	Returned   []MachineID // sorted; the machines that pay the quota, unused borrowed ones too
	Promotions []Promotion // by wave
}

// Moves returns the number of moves in all waves.
func (plan *Plan) Moves() int {
	moves := 0
	for _, wave := range plan.Waves {
		moves += len(wave)
	}
	return moves
}

// Placement returns where each shard is when the plan has run.
func (plan *Plan) Placement(p *Problem) []MachineID {
	at := p.Homes()
	for _, wave := range plan.Waves {
		for _, move := range wave {
			at[move.Shard] = move.To
		}
	}
	return at
}

// Moved returns, per resource, the demand that the plan's moves carry. A copy carries the primary's
// demand if it has that role in the wave, so p must have the roles with which the plan starts.
func (plan *Plan) Moved(p *Problem) []int64 {
	moved := NewMatrix(1, len(p.Resources))
	for i, wave := range plan.Waves {
		p = p.Promoted(plan.PromotionsAfter(i))
		for _, move := range wave {
			moved.Add(0, p.Demand.Row(int(move.Shard)))
		}
	}
	return moved.Values
}

// After returns the problem as a plan leaves it, with every machine still in it. It leaves p as it is.
func (p *Problem) After(plan *Plan) *Problem {
	after := *p.Promoted(plan.Promotions)
	after.Shards = slices.Clone(after.Shards)
	for s, m := range plan.Placement(p) {
		after.Shards[s].Home = m
	}
	return &after
}
