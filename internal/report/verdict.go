package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

func (v *view) cluster() string {
	p, borrowed := v.Problem, len(v.Problem.Borrowed())
	parts := []string{page.Counted(len(p.Shards), "shard") + " on " + page.Counted(len(p.Machines)-borrowed, "machine")}
	if borrowed > 0 {
		parts = append(parts, page.Count(borrowed)+" more borrowed")
	}
	if len(p.Zones) > 1 {
		parts = append(parts, page.Counted(len(p.Zones), "zone"))
	}
	if len(p.Pools) > 1 {
		parts = append(parts, page.Counted(len(p.Pools), "pool"))
	}
	return strings.Join(append(parts, page.Counted(len(p.Resources), "resource")), " · ")
}

func (v *view) verdict() (string, page.Tone) {
	had, left := constraints.CountViolations(v.Replay.ViolationsBefore), constraints.CountViolations(v.Replay.ViolationsAfter)
	interrupted := ""
	if v.Solution.Stopped == model.StopInterrupted {
		interrupted = " The search was interrupted, so a better plan may exist."
	}
	switch {
	case left > 0 && v.plan.Moves() == 0:
		return "The plan is empty, and leaves " + page.Counted(left, "violation") + "." + interrupted, page.Warning
	case left > 0:
		return fmt.Sprintf("Safe at every step, but leaves %s. %s%s", page.Counted(left, "violation"), v.effect(""), interrupted), page.Warning
	case v.Solution.Dropped:
		return "Nothing to do: the best plan found gains too little to be worth its moves." + interrupted, page.Neutral
	case v.plan.Moves() == 0:
		return "Nothing to do: the search found no move worth making." + interrupted, page.Neutral
	case had > 0:
		return "Safe at every step. " + v.effect("repairs "+page.Counted(had, "violation")+" and ") + interrupted, page.Good
	default:
		return "Safe at every step. " + v.effect("") + interrupted, page.Good
	}
}

func (v *view) effect(repairs string) string {
	change := "leaves the imbalance at " + page.Points(v.after)
	switch {
	case page.Points(v.after) == page.Points(v.before):
	case v.after < v.before:
		change = "lowers the imbalance by " + page.Percent(100*(1-v.after/v.before))
	default:
		change = "raises the imbalance to " + page.Points(v.after)
	}
	return fmt.Sprintf("With %s in %s, the plan %s%s.",
		page.Counted(v.plan.Moves(), "move"), page.Counted(len(v.plan.Waves), "wave"), repairs, change)
}

func (v *view) figures() []page.Figure {
	bound := page.Figure{Label: "Lower bound", Value: page.Missing, Detail: "none while violations remain"}
	if v.LowerBound != nil {
		bound.Value, bound.Detail = page.Points(*v.LowerBound), "met: no plan does better"
		if page.Points(v.after) != bound.Value {
			bound.Detail = "no plan can end lower"
		}
	}
	moves := page.Figure{Label: "Moves", Value: page.Count(v.plan.Moves()), Detail: "for " + page.Counted(len(v.Problem.Shards), "shard")}

	r := slices.MaxFunc(v.data, func(a, b int) int { return cmp.Compare(v.share(a, v.moved[a]), v.share(b, v.moved[b])) })
	resource := &v.Problem.Resources[r]
	data := page.Figure{
		Label: "Data moved", Value: page.Percent(v.share(r, v.moved[r])),
		Detail: fmt.Sprintf("%s: %s of %s", v.resource(r), page.Compact(resource.Value(v.moved[r])), page.Compact(resource.Value(v.demand[r]))),
	}

	had, left := constraints.CountViolations(v.Replay.ViolationsBefore), constraints.CountViolations(v.Replay.ViolationsAfter)
	violations := page.Figure{Label: "Violations", Before: page.Count(had), Value: page.Count(left), Detail: "every rule holds", Tone: page.Good}
	if left > 0 {
		violations.Detail, violations.Tone = "none is made worse", page.Warning
	}
	imbalance := page.Figure{Label: "Imbalance", Before: page.Points(v.before), Value: page.Points(v.after), Detail: "points from the target, summed"}
	return []page.Figure{imbalance, bound, moves, data, violations}
}
