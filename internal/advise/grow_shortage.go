package advise

import (
	"context"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// The kinds of Shortage. The first is a proof. The others are what the best plan found leaves.
const (
	ShortOfRoom = "room"       // the shards need more than the machines have in sum
	TooFull     = "too_full"   // a machine passes its limit within the horizon, or a loss takes it past its capacity
	Unplaced    = "unassigned" // shards find no place, in the plan or in the rebuild after a loss
)

// Shortage is why a pool has too few machines.
type Shortage struct {
	Added int    `json:"added"` // the number that is too few
	Kind  string `json:"kind"`
	Lost  string `json:"lost,omitempty"` // the loss after which it arises, if any

	Resource string  `json:"resource,omitempty"`
	Needs    float64 `json:"needs,omitempty"`
	Room     float64 `json:"room,omitempty"`
	Machine  string  `json:"machine,omitempty"`
	Percent  float64 `json:"percent,omitempty"`
	Limit    float64 `json:"limit,omitempty"` // in percent
	Shards   int     `json:"shards,omitempty"`
}

// shortageAfter returns what a plan leaves wrong in a pool that more machines could mend, or nil.
func (g *grower) shortageAfter(ctx context.Context, tried *planner.Result, pool model.PoolID) *Shortage {
	replay, p := tried.Replay, tried.Replay.Ending.Problem
	limits, loads, homeless := constraints.NewLimits(p, g.strict), highestLoads(tried), 0
	for s, m := range replay.Placement {
		if shard := &p.Shards[s]; shard.Pool == pool && !shard.Pinned && (m == model.Unassigned || limits.MustLeave(model.ShardID(s), m)) {
			homeless++
		}
	}
	if homeless > 0 {
		return &Shortage{Kind: Unplaced, Shards: homeless}
	}
	var fullest *Shortage
	for m := range model.MachineID(len(p.Machines)) {
		for r, load := range loads.Row(int(m)) {
			limit, percent := limits.Arrival.Row(int(m))[r], limits.Measure.Percent(m, r, load)
			if p.Machines[m].Pool == pool && load > limit && (fullest == nil || percent > fullest.Percent) {
				fullest = &Shortage{Kind: TooFull, Resource: p.Resources[r].Name, Machine: p.Machines[m].ID, Percent: percent, Limit: limits.Measure.Percent(m, r, limit)}
			}
		}
	}
	if fullest != nil || g.Survive == "" {
		return fullest
	}
	return g.shortageAfterLoss(ctx, constraints.NewLimits(p, g.given), replay.Placement, pool)
}

// shortageAfterLoss passes over the groups that a loss takes whole, and the copies that their own limit per
// zone leaves no place. No number of machines helps those.
func (g *grower) shortageAfterLoss(ctx context.Context, limits *constraints.Limits, at []model.MachineID, pool model.PoolID) *Shortage {
	p := limits.Problem
	inPool := map[string]bool{}
	for _, machine := range p.Machines {
		inPool[machine.ID] = machine.Pool == pool
	}
	var losses []failure.Loss
	for _, loss := range failure.Each(limits, g.Survive) {
		loss.Machines = slices.DeleteFunc(loss.Machines, func(m model.MachineID) bool { return p.Machines[m].Pool != pool })
		if len(loss.Machines) > 0 {
			losses = append(losses, loss)
		}
	}
	outcomes, _ := failure.Assess(context.WithoutCancel(ctx), limits, at, losses, true) // which then has no error
	ownLimits := slices.ContainsFunc(p.Groups, func(group model.Group) bool { return group.MaxPerZone > 0 })
	for _, outcome := range failure.WorstFirst(p, outcomes) {
		for _, hottest := range outcome.Hottest {
			if hottest.Over && inPool[hottest.Machine] {
				return &Shortage{Kind: TooFull, Lost: outcome.Lost, Resource: hottest.Resource, Machine: hottest.Machine, Percent: hottest.Percent}
			}
		}
		unplaced := outcome.Rebuild.Unplaced
		if ownLimits && g.Survive == model.LoseZone {
			unplaced -= outcome.Rebuild.Forbidden
		}
		if unplaced > 0 {
			return &Shortage{Kind: Unplaced, Lost: outcome.Lost, Shards: unplaced}
		}
	}
	return nil
}
