package failure

import (
	"context"
	"slices"
	"sync"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Comparison is the worst loss of one kind, before and after a plan.
type Comparison struct {
	Lose   string `json:"lose"` // a kind, such as model.LoseZone
	Before Worst  `json:"before"`
	After  Worst  `json:"after"`
	// AfterOfOldGroups is After among the groups that had a copy before the plan.
	AfterOfOldGroups Worst `json:"-"`
	// Warnings say, in whole sentences, what the plan makes worse. Package report fills them in.
	Warnings []string `json:"warnings"`
}

// Compare assesses the loss of any one machine, and of any one zone if there are several, before and
// after a plan. It adds any one host if that is the loss to survive.
func Compare(replay *constraints.Replay, survive string) []Comparison {
	limits, p := replay.Limits, replay.Limits.Problem
	comparisons := []Comparison{{Lose: model.LoseMachine}}
	if survive == model.LoseHost {
		comparisons = append(comparisons, Comparison{Lose: survive})
	}
	if len(p.Zones) > 1 {
		comparisons = append(comparisons, Comparison{Lose: model.LoseZone})
	}
	// This comes after a solve's time limit, so it is worth two threads.
	var both sync.WaitGroup
	var before, after []Worst
	both.Go(func() { before = worstLosses(limits, p.Homes(), comparisons) })
	both.Go(func() { after = worstLosses(replay.Ending, replay.Placement, comparisons) })
	both.Wait()
	old := after
	if at, differs := withoutNewGroups(p, replay.Placement); differs {
		old = worstLosses(replay.Ending, at, comparisons)
	}
	for i := range comparisons {
		comparisons[i].Before, comparisons[i].After, comparisons[i].AfterOfOldGroups = before[i], after[i], old[i]
	}
	return comparisons
}

func worstLosses(limits *constraints.Limits, at []model.MachineID, comparisons []Comparison) (worst []Worst) {
	c := newCluster(limits, at)
	if !AnyFailsOver(c.p) && !slices.ContainsFunc(comparisons, func(c Comparison) bool { return c.Lose == model.LoseHost }) {
		// Only a lost group changes the outcome then, so the groups that outlast every loss are left out.
		c.on = c.p.ShardsBy(len(c.p.Machines), func(s model.ShardID) int32 {
			if c.spreadOut(s) {
				return -1
			}
			return int32(at[s])
		})
	}
	for _, comparison := range comparisons {
		outcomes, _ := c.assess(context.Background(), Each(limits, comparison.Lose), nil) // which never ends
		worst = append(worst, WorstOf(outcomes))
	}
	return worst
}

// spreadOut reports whether a shard has a copy in another zone, or on another machine if there is one zone.
func (c *cluster) spreadOut(s model.ShardID) bool {
	group, own := c.p.Shards[s].Group, c.at[s]
	return group != model.NoGroup && own != model.Unassigned && slices.ContainsFunc(c.groups.Of(int32(group)), func(other model.ShardID) bool {
		m := c.at[other]
		return m != model.Unassigned && m != own && (len(c.p.Zones) == 1 || c.p.Machines[m].Zone != c.p.Machines[own].Zone)
	})
}

// withoutNewGroups takes the groups that start with no copy off their machines again. A plan that gives
// a group its first copy does not make it less safe.
func withoutNewGroups(p *model.Problem, placement []model.MachineID) (at []model.MachineID, differs bool) {
	exists := make([]bool, len(p.Groups))
	for s := range p.Shards {
		if shard := &p.Shards[s]; shard.Group != model.NoGroup && shard.Home != model.Unassigned {
			exists[shard.Group] = true
		}
	}
	at = slices.Clone(placement)
	for s := range p.Shards {
		if shard := &p.Shards[s]; shard.Home == model.Unassigned && at[s] != model.Unassigned && !exists[shard.Group] {
			at[s], differs = model.Unassigned, true
		}
	}
	return at, differs
}
