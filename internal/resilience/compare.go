package resilience

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Comparison is the worst loss of one kind, before and after a plan.
type Comparison struct {
	Lose   string `json:"lose"` // a kind, such as model.LoseZone
	Before Worst  `json:"before"`
	After  Worst  `json:"after"`
	// Warnings say, in whole sentences, what the plan makes worse.
	Warnings []string `json:"warnings"`
}

// notableRise is the points by which a plan must raise the peak after a loss to get a warning.
const notableRise = 1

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
		comparisons[i].Before, comparisons[i].After = before[i], after[i]
		comparisons[i].warn(p, &old[i])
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

// warn leaves out the resources that a loss does not raise: their peak is the plan's own. It takes the
// groups lost from old, the worst loss after the plan among the groups that had a copy before it.
func (c *Comparison) warn(p *model.Problem, old *Worst) {
	c.Warnings = []string{}
	if old.GroupsLost > c.Before.GroupsLost {
		c.Warnings = append(c.Warnings, fmt.Sprintf("The plan makes the loss of a %s worse: losing %s would leave %s with no copy, against at most %s now.",
			c.Lose, old.Lost, page.Counted(old.GroupsLost, "group"), page.Count(c.Before.GroupsLost)))
	}
	for r, after := range c.After.Hottest {
		if before := c.Before.Hottest[r].Percent; p.FailsOver(r) && after.Percent > before+notableRise {
			c.Warnings = append(c.Warnings, fmt.Sprintf("The plan makes the loss of a %s worse: losing %s would take %s to %s of its %s, against at most %s now.",
				c.Lose, after.Lost, model.Printable(after.Machine), page.Percent(after.Percent), Subject(p, r), page.Percent(before)))
		}
	}
}

// Caveats says what a plan that was to survive a kind of loss cannot do, given its comparisons.
func Caveats(p *model.Problem, survive string, comparisons []Comparison) (sentences []string) {
	i := slices.IndexFunc(comparisons, func(c Comparison) bool { return c.Lose == survive })
	if i < 0 {
		return nil
	}
	if !AnyFailsOver(p) {
		sentences = append(sentences, "No load fails over here, so --survive can lower no peak. It only parts copies that one loss would take together. "+
			"If survivors take over a load, as they do CPU, set failover in the resources table.")
	}
	after := &comparisons[i].After
	if after.GroupsLost > 0 {
		sentences = append(sentences, fmt.Sprintf("The loss of %s would still leave %s with no copy. --survive moves copies, and adds none.",
			after.Lost, page.Counted(after.GroupsLost, "group")))
	}
	for r, hottest := range after.Hottest {
		if p.FailsOver(r) && !p.Resources[r].BalanceOnly && hottest.Percent > max(100, hottest.Before) {
			sentences = append(sentences, fmt.Sprintf("The loss of %s would still take %s to %s of its %s.",
				hottest.Lost, model.Printable(hottest.Machine), page.Percent(hottest.Percent), Subject(p, r)))
		}
	}
	return sentences
}
