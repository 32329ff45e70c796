package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

// trial is a verified plan, with a naive judge of the states that its moves can reach.
type trial struct {
	limits  *constraints.Limits
	plan    *model.Plan
	network *model.Network
	rows    rows
	worst   map[tally]int64 // the most that the waves put in a place that they bring something
}

// tally is what one limit counts in one place.
type tally struct {
	rule           constraints.Rule // of crowding, or "" for a resource
	subject, place int32
}

// randomTrial draws a plan under every rule, with the margin, mixed bandwidths and some primaries.
func randomTrial(seed uint64, size testcluster.Size, waves int) *trial {
	p, rules := testcluster.Case(seed, size, 1, testcluster.All&^(testcluster.LoadedBorrowed|testcluster.Budgets|testcluster.CountRanges))
	rules.Waves, rules.Margin = waves, seed%2 == 0
	rng := rand.New(rand.NewPCG(seed, 9))
	for m := range p.Machines {
		p.Machines[m].Bandwidth.PerSecond = float64(1 + rng.IntN(1+int(seed%3)*3))
		p.Machines[m].HalfDuplex = seed%5 == 0 && rng.IntN(3) > 0
	}
	marked := map[model.GroupID]bool{}
	for s, shard := range p.Shards {
		p.Shards[s].Primary, marked[shard.Group] = seed%4 < 2 && !marked[shard.Group], true
	}
	return newTrial(p, rules, testcluster.RandomPlan(seed, p, rules), model.Timing{MaxPerNode: 1 + rng.IntN(4), MaxConcurrent: rng.IntN(5)})
}

func newTrial(p *model.Problem, rules model.Rules, plan *model.Plan, timing model.Timing) *trial {
	t := &trial{constraints.NewLimits(p, rules), plan, model.NewNetwork(p, &timing), newRows(plan), map[tally]int64{}}
	at := p.Homes()
	for _, wave := range plan.Waves {
		held := t.count(at, wave)
		for _, move := range wave {
			for key := range t.brings(move) {
				t.worst[key] = max(t.worst[key], held[key])
			}
			at[move.Shard] = move.To
		}
	}
	return t
}

// brings returns what a move adds to each tally at its target.
func (t *trial) brings(move model.Move) map[tally]int64 {
	added := map[tally]int64{}
	for r, amount := range t.limits.Problem.Demand.Row(int(move.Shard)) {
		if amount > 0 {
			added[tally{"", int32(r), int32(move.To)}] = amount
		}
	}
	for _, c := range t.limits.Crowdings() {
		if set, to := c.Set(move.Shard), c.Place(move.To); c.Limit(set) > 0 && to >= 0 && to != c.Place(move.From) {
			added[tally{c.Rule, set, to}] = 1
		}
	}
	return added
}

// count recounts the cluster, with the copies in flight at both ends.
func (t *trial) count(at []model.MachineID, flying []model.Move) map[tally]int64 {
	moves := slices.Clone(flying)
	for s, m := range at {
		if m != model.Unassigned {
			moves = append(moves, model.Move{Shard: model.ShardID(s), From: model.Unassigned, To: m})
		}
	}
	held := map[tally]int64{}
	for _, move := range moves {
		for key, amount := range t.brings(move) {
			held[key] += amount
		}
	}
	return held
}

// judge says what is wrong with starting a move. Only a resource that is not transient may pass its
// limit, and then no further than the waves let it.
func (t *trial) judge(at []model.MachineID, flying []model.Move, move model.Move) error {
	if at[move.Shard] != move.From || slices.ContainsFunc(flying, func(other model.Move) bool { return other.Shard == move.Shard }) {
		return fmt.Errorf("%+v starts while its shard is elsewhere", move)
	}
	held := t.count(at, append(slices.Clone(flying), move))
	for key := range t.brings(move) {
		var limit int64
		if key.rule != "" {
			limit = int64(t.limits.Crowding(key.rule).Limit(key.subject))
		} else {
			limit = t.limits.Arrival.Row(int(key.place))[key.subject]
			if !t.limits.Problem.Resources[key.subject].Transient {
				limit = max(limit, t.worst[key])
			}
		}
		if held[key] > limit {
			return fmt.Errorf("%+v takes %+v to %d, past %d", move, key, held[key], limit)
		}
	}
	return nil
}

// runAtRandom starts and ends moves in a random order that respects needs.
func (t *trial) runAtRandom(rng *rand.Rand, needs func(int) []int32) error {
	moves, at := t.rows.moves, t.limits.Problem.Homes()
	started, ended := make([]bool, len(moves)), make([]bool, len(moves))
	var flying []model.Move
	speeds := make([]float64, len(moves))
	for row := range speeds {
		speeds[row] = 0.01 + rng.Float64()*rng.Float64()
	}
	for slices.Contains(ended, false) {
		row := rng.IntN(len(moves))
		switch move := moves[row]; {
		case ended[row] || rng.Float64() > speeds[row]:
		case started[row]:
			ended[row], at[move.Shard] = true, move.To
			flying = slices.DeleteFunc(flying, func(other model.Move) bool { return other == move })
		case !slices.ContainsFunc(needs(row), func(need int32) bool { return !ended[need] }):
			if err := t.judge(at, flying, move); err != nil {
				return err
			}
			started[row], flying = true, append(flying, move)
		}
	}
	return nil
}

// runEveryOrder tries every state that respects needs, in time exponential in the number of moves.
func (t *trial) runEveryOrder(needs func(int) []int32) error {
	moves, seen := t.rows.moves, map[[2]uint]bool{}
	var visit func(started, ended uint) error
	visit = func(started, ended uint) (err error) {
		if seen[[2]uint{started, ended}] {
			return nil
		}
		seen[[2]uint{started, ended}] = true
		at := t.limits.Problem.Homes()
		var flying []model.Move
		for row, move := range moves {
			if ended>>row&1 == 1 {
				at[move.Shard] = move.To
			} else if started>>row&1 == 1 {
				flying = append(flying, move)
			}
		}
		for row := 0; row < len(moves) && err == nil; row++ {
			earlier := func(need int32) bool { return ended>>need&1 == 0 }
			overtakes := false // a shard may be back at the source of a later move
			for before := range int32(row) {
				overtakes = overtakes || moves[before].Shard == moves[row].Shard && earlier(before)
			}
			switch {
			case started>>row&1 == 1:
				err = visit(started, ended|1<<row)
			case slices.ContainsFunc(needs(row), earlier):
			case overtakes:
				err = fmt.Errorf("row %d overtakes a move of its shard", row)
			default:
				err = t.judge(at, flying, moves[row])
				if err == nil {
					err = visit(started|1<<row, ended)
				}
			}
		}
		return err
	}
	return visit(0, 0)
}
