package constraints

import (
	"slices"

	"github.com/sra/sra/model"
)

// Replay is what a plan does to a cluster.
type Replay struct {
	Limits    *Limits           // compiled by Verify for itself
	Ending    *Limits           // the same, for the problem in which the promotions have been made
	Placement []model.MachineID // of each shard when the plan ends
	Kept      []bool            // per machine: neither returned nor drained

	// Loads per machine. Peak is the highest in any order that the waves allow: every arrival of a wave
	// may land before any departure has left.
	Before, Peak, After model.Matrix

	ViolationsBefore, ViolationsAfter []Violation
	SeverityBefore, SeverityAfter     model.Severity
}

// Role says why machine m starts or ends empty, or takes nothing. It is "" for most machines.
func (r *Replay) Role(m model.MachineID) string {
	switch machine := &r.Limits.Problem.Machines[m]; {
	case machine.State == model.Drain:
		return "drained"
	case !r.Kept[m]:
		return "returned"
	case machine.Borrowed:
		return "borrowed"
	case machine.State == model.Cordon:
		return "cordoned"
	}
	return ""
}

// Verify replays a plan under every rule. A plan that breaks one gives a *PlanError; any other
// error means that the rules are invalid. A violation that the snapshot starts with may remain,
// but no wave may make it worse. Moves may come in any order, and a wave may be empty.
func Verify(p *model.Problem, rules model.Rules, plan *model.Plan) (*Replay, error) {
	return VerifyWaiving(p, rules, plan, func(Fault) bool { return false })
}

// VerifyWaiving is Verify, but for the faults that waive accepts. It serves to check what is left
// of a plan that has begun.
func VerifyWaiving(p *model.Problem, rules model.Rules, plan *model.Plan, waive func(Fault) bool) (*Replay, error) {
	if err := rules.Validate(p); err != nil {
		return nil, err
	}
	v := &verifier{Limits: NewLimits(p, rules), at: p.Homes(), waive: waive}
	v.checkIDs(plan)
	if len(v.faults.Faults) > 0 {
		return nil, &v.faults
	}
	limits := v.Limits
	v.censuses = newCensuses(v.Limits)
	before := takeAudit(v.Limits, v.censuses, v.at, p.Kept(p.Borrowed()), true)
	v.start(before.loads)
	for i, wave := range plan.Waves {
		v.runPromotions(i, plan)
		v.runWave(i+1, wave)
	}
	// What is left of a plan may have promotions that follow a wave of which no move is left.
	for wave := len(plan.Waves); wave <= model.MaxWaves; wave++ {
		v.runPromotions(wave, plan)
	}
	v.checkBudgets(p, plan)
	v.checkQuota(plan.Returned)
	after := takeAudit(v.Limits, v.censuses, v.at, p.Kept(plan.Returned), true)
	v.checkCountRanges(before, after)
	if len(v.faults.Faults) > 0 {
		return nil, &v.faults
	}
	return &Replay{
		Limits: limits, Ending: v.Limits, Placement: v.at, Kept: after.kept,
		Before: before.loads, Peak: v.peak, After: after.loads,
		ViolationsBefore: before.list, ViolationsAfter: after.list,
		SeverityBefore: before.severity, SeverityAfter: after.severity,
	}, nil
}

// verifier is the cluster between two waves of a replay.
type verifier struct {
	*Limits
	at, next          []model.MachineID // of each shard, when the wave starts and when it ends
	loads, peak       model.Matrix
	arriving, leaving model.Matrix // during a wave; all 0 between waves
	censuses          []*census
	faults            PlanError
	waive             func(Fault) bool
}

func (v *verifier) fault(wave int, broken Violation) {
	if !v.waive(Fault{wave, broken}) {
		v.faults.Add(wave, broken)
	}
}

// checkIDs makes sure that the rest of the replay can index by what the plan holds.
func (v *verifier) checkIDs(plan *model.Plan) {
	p := v.Problem
	known := func(m model.MachineID) bool { return m >= 0 && int(m) < len(p.Machines) }
	for i, wave := range plan.Waves {
		for _, move := range wave {
			if move.Shard < 0 || int(move.Shard) >= len(p.Shards) || !known(move.To) || (!known(move.From) && move.From != model.Unassigned) {
				v.faults.Add(i+1, Violation{Rule: RulePlacement}.saying(
					"the move of shard number %d from machine number %d to %d is outside the snapshot", move.Shard, move.From, move.To))
			}
		}
	}
	for _, promotion := range plan.Promotions {
		if min(promotion.From, promotion.To) < 0 || int(max(promotion.From, promotion.To)) >= len(p.Shards) || promotion.Wave < 0 || promotion.Wave > model.MaxWaves {
			v.faults.Add(0, Violation{Rule: RulePromotion}.saying("the promotion %+v is outside the snapshot or the waves", promotion))
		}
	}
	for _, m := range plan.Returned {
		if !known(m) {
			v.faults.Add(0, Violation{Rule: RuleQuota}.saying("the returned machine number %d is outside the snapshot", m))
		}
	}
}

func (v *verifier) checkBudgets(p *model.Problem, plan *model.Plan) {
	if waves := len(plan.Waves); waves > v.Rules.MostWaves() {
		v.fault(0, Violation{Rule: RuleWaves}.counting(waves, v.Rules.MostWaves()).
			saying("the plan has %d waves; --waves allows %d", waves, v.Rules.MostWaves()))
	}
	if moves := plan.Moves(); !v.WithinBudget(moves, nil) {
		v.fault(0, Violation{Rule: RuleBudget}.counting(moves, v.Rules.MaxMoves).
			saying("the plan has %d moves; --max-moves allows %d", moves, v.Rules.MaxMoves))
	}
	for r, moved := range plan.Moved(p) {
		if resource := &p.Resources[r]; moved > v.MaxMoved[r] {
			format := resource.FormatApart(moved, v.MaxMoved[r])
			v.fault(0, v.measuring(Violation{Rule: RuleBudget}, r, moved, v.MaxMoved[r]).
				saying("the plan moves %s %s; --max-moved allows %s", format(moved), p.ResourceName(r), format(v.MaxMoved[r])))
		}
	}
}

// checkCountRanges lets the counts get worse only for the sake of another repair, or of a quota that
// the borrowed machines cannot pay as they stand.
func (v *verifier) checkCountRanges(before, after *audit) {
	was, is := int(before.severity[model.RankCount]), int(after.severity[model.RankCount])
	if is <= was || after.severity.Compare(&before.severity) < 0 || after.aboveCeiling < before.aboveCeiling || v.startsInDebt() {
		return
	}
	fault := Violation{Rule: RuleCountRange}.counting(is, was).
		saying("the shard counts end %d outside their ranges, and began %d outside", is, was)
	for _, found := range after.list {
		if (found.Rule == RuleMachineCount || found.Rule == RuleIndexCount) && !slices.Contains(before.list, found) {
			fault.Message += ": " + found.Message
			break
		}
	}
	v.fault(0, fault)
}

// startsInDebt reports whether some borrowed machine starts with shards or may not be returned.
func (v *verifier) startsInDebt() bool {
	p := v.Problem
	return slices.ContainsFunc(p.Borrowed(), func(m model.MachineID) bool { return !v.MayReturn(m) }) ||
		slices.ContainsFunc(p.Shards, func(s model.Shard) bool { return s.Home != model.Unassigned && p.Machines[s.Home].Borrowed })
}
