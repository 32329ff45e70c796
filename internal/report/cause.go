package report

import (
	"fmt"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// cause says why a machine is off its target.
func (w words) cause(c *diagnose.Cause) string {
	e, machine := &c.Evidence, w.machine(c.Evidence.Machine)
	t := e.Trade
	switch c.Kind {
	case diagnose.Balanced:
		return machine + " is on target"
	case diagnose.Tolerance:
		return machine + " is within the tolerance of every resource (--tolerance)"
	case diagnose.NotKept:
		return w.notKept(e)
	case diagnose.Promotion:
		return fmt.Sprintf("promoting shard %s on %s in place of %s on %s would gain %s points, and copy nothing",
			w.shard(t.Shard), w.machine(t.To), w.shard(t.Other), w.machine(t.From), page.Points(e.Gain))
	}

	resource, target := w.resource(e.Resource), page.Percent(e.Target)
	standing := fmt.Sprintf("%s is at %s of its %s against a target of %s", machine, page.Percent(e.Level), resource, target)
	pool := fmt.Sprintf("the kept machines together use %s of their %s, and the target is %s", page.Percent(e.Level), resource, target)
	switch c.Kind {
	case diagnose.RepairOnly:
		return standing + ", and --repair-only makes no move for balance"
	case diagnose.TradeOff:
		return standing + ", and each move or swap that was tried loses about as much in another resource or on the other machine"
	case diagnose.Balancer:
		return standing + ", and the cluster's own balancer would undo the moves that help; " + handOver
	case diagnose.Unplaced:
		return "shards that are still to be drained or placed count in the target: " + pool
	case diagnose.Exchange:
		return "the machines kept have another capacity than those returned: " + pool
	case diagnose.HugeShard:
		return fmt.Sprintf("shard %s is too large to balance: alone it fills %[4]s to %[2]s of its %[3]s, and the target is %[5]s",
			w.shard(t.Shard), page.Percent(e.Level), resource, w.machine(t.From), target)
	case diagnose.ShardSizes:
		return "the sizes of the shards: " + standing + "; smaller shards would even that out, but no move or swap of whole ones helps much"
	}

	if len(e.Obstacles) == 0 {
		return fmt.Sprintf("%s; %s would help, and no rule forbids it", standing, w.trade(t))
	}
	var subjects, reasons []string
	for _, o := range e.Obstacles {
		subjects = append(subjects, w.obstacleName(o))
		if o.Kind != diagnose.ShardSizes {
			reasons = append(reasons, w.obstacle(o))
		}
	}
	return fmt.Sprintf("%s: %s; %s would help, but %s", strings.Join(subjects, " and "), standing, w.trade(t), strings.Join(reasons, ", and "))
}

// mainCause is cause for a whole plan. Where nothing forbids a move that helps, it says why the plan lacks it.
func (w words) mainCause(c *diagnose.Cause, m *result.Metrics) string {
	switch {
	case c.Kind == diagnose.Balanced:
		return "every kept machine is on or near its target"
	case c.Kind == diagnose.Window:
		return "the plan had to fit the window (--window): " + w.cause(c)
	case c.Kind == diagnose.Forecast:
		return "the plan is for the days to come, and leaves what will pass by itself; --horizon 0 plans the snapshot as it stands"
	case c.Kind == diagnose.Churn:
		return "the whole plan gained too little to be worth its moves"
	case c.Kind == diagnose.Movable && m.From != nil:
		return "--from changes the earlier plan as little as it can: " + w.cause(c)
	case c.Kind == diagnose.Movable && m.Options.Survive != "":
		return "balance may have given way to --survive: " + w.cause(c)
	case c.Kind == diagnose.Movable:
		return "the search stopped short (--effort, --time-limit): " + w.cause(c)
	}
	return w.cause(c)
}

func (w words) notKept(e *diagnose.Evidence) string {
	switch machine := w.machine(e.Machine); {
	case w.p.Machines[e.Machine].State != model.Drain:
		return machine + " is borrowed, and has a target only if a plan keeps it"
	case e.Stuck != nil:
		return machine + " is to be drained, but " + w.answers(e.Stuck)
	default:
		return machine + " is to be drained, and so has no target"
	}
}

func (w words) trade(t diagnose.Trade) string {
	switch shard, from, to := w.shard(t.Shard), w.machine(t.From), w.machine(t.To); {
	case t.Parts > 1:
		return fmt.Sprintf("moving a part of shard %s from %s to %s", shard, from, to)
	case t.Other != model.NoShard:
		return fmt.Sprintf("swapping shard %s on %s with %s on %s", shard, from, w.shard(t.Other), to)
	default:
		return fmt.Sprintf("moving shard %s from %s to %s", shard, from, to)
	}
}

func (w words) obstacleName(o diagnose.Obstacle) string {
	switch o.Kind {
	case diagnose.Transient:
		return "too little headroom in " + w.resource(o.Resource) + " while shards move"
	case diagnose.Waves:
		return "the number of waves"
	case diagnose.MinGain:
		return "the price of moves"
	case diagnose.ShardSizes:
		return "the sizes of the shards"
	case diagnose.Budget, diagnose.Margin:
		return "the " + o.Kind.Words()
	}
	watermarks := o.Resource != diagnose.NoResource && w.p.HasWatermarks(o.To, o.Resource)
	switch rule := constraints.Rule(o.Kind); {
	case watermarks && rule == constraints.RuleCapacity:
		return "the high watermark"
	case watermarks && rule == o.Limit:
		return "the " + o.Name
	}
	return "the " + o.Kind.Words() + " rule"
}

// obstacle puts what stops a trade into a clause.
func (w words) obstacle(o diagnose.Obstacle) string {
	switch {
	case o.Kind == diagnose.Budget:
		return "the budget (--max-moves, --max-moved) does not allow it"
	case o.Kind == diagnose.MinGain:
		return "it gains less than its price (--min-gain)"
	case o.Kind == diagnose.Waves:
		return w.machine(o.To) + " can take the shard only once the plan's last wave has ended"
	case o.Kind == diagnose.Kind(constraints.RuleCountRange):
		return "it would take shard counts further from their ranges"
	case o.Barred != nil:
		return o.Barred.Message
	case o.Crowded != nil:
		return "with shard " + w.shard(o.Shard) + ", " + o.Crowded.Message
	}
	needs, free := w.needs(o)
	text := fmt.Sprintf("%s, and %s has %s free%s", needs, w.machine(o.To), free, under(o.Room))
	if o.Kind == diagnose.Transient {
		return text + " until a shard has left it"
	}
	return text
}

// needs words a lack of room, with enough digits to tell its two amounts apart.
func (w words) needs(o diagnose.Obstacle) (clause, free string) {
	resource := &w.p.Resources[o.Resource]
	format := resource.FormatApart(o.Needs, o.Free)
	return "shard " + w.shard(o.Shard) + " needs " + amountOf(resource, format(o.Needs)), format(o.Free)
}

// under names the limit under which room is counted, unless that is the capacity.
func under(room diagnose.Room) string {
	switch room.Limit {
	case constraints.RuleCapacity:
		if room.Name == room.Limit.Words() {
			return ""
		}
	case constraints.RuleCordon:
		return ", as cordoned machines take nothing"
	case constraints.Rule(diagnose.Margin):
		return fmt.Sprintf(" under the default fill limit of %.3g%% (--fill-limit)", room.Margin)
	}
	return " under the " + room.Name
}

// answers says in one clause who takes a shard, or why none does.
func (w words) answers(a *diagnose.Answers) string {
	shard, where := w.shard(a.Shard), ""
	if len(w.p.Pools) > 1 {
		where = " of its pool"
	}
	if a.Outside != "" {
		where += " outside " + a.Outside
	}
	switch {
	case w.p.Shards[a.Shard].Pinned:
		return "shard " + shard + " is pinned"
	case a.Accepting > 0:
		return fmt.Sprintf("shard %s fits on %d of %d other machines%s, such as %s", shard, a.Accepting, a.Candidates, where, w.machine(a.Destinations[0]))
	case a.Roomiest != nil:
		needs, free := w.needs(*a.Roomiest)
		return fmt.Sprintf("%s; the largest free space%s is %s, on %s%s", needs, where, free, w.machine(a.Roomiest.To), under(a.Roomiest.Room))
	case len(a.Misses) > 0:
		return fmt.Sprintf("no machine%s takes shard %s; at the nearest miss, %s", where, shard, w.obstacle(a.Misses[0]))
	case len(a.Refusals) > 0:
		commonest := a.Refusals[0]
		return fmt.Sprintf("no machine%s takes shard %s, %d of %d by %s: %s",
			where, shard, commonest.Machines, a.Candidates, w.obstacleName(commonest.Obstacle), w.obstacle(commonest.Obstacle))
	}
	return fmt.Sprintf("there is no other machine%s for shard %s", where, shard)
}
