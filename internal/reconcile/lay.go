package reconcile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Status is a plan laid on a snapshot. Its lists are never nil.
type Status struct {
	Tally
	Waves  []Wave  // those that have moves
	States []State // of each of Plan.Moves
	// Rest holds the moves that are left. Its wave i is the plan's wave i+1, and so may be empty.
	Rest model.Plan
	// Replay is what Rest would do, if Err is nil.
	Replay *constraints.Replay
	Notes  []string // what is amiss, but no danger

	faults constraints.PlanError
}

// Err returns nil if the rest of the plan is safe, and otherwise a *constraints.PlanError.
func (s *Status) Err() error {
	if len(s.faults.Faults) == 0 {
		return nil
	}
	return &s.faults
}

// Lay finds how far a plan has come on p, and verifies the rest with the sizes in p. A shard that
// is off its planned path is a fault. An error means that the rules or a wave number are invalid;
// the verdict is Status.Err.
func Lay(p *model.Problem, plan *Plan, age Age) (*Status, error) {
	waves := 0
	for _, move := range plan.Moves {
		if move.Wave < 1 || move.Wave > model.MaxWaves {
			return nil, fmt.Errorf("shard %s moves in wave %d; give 1 to %d", model.Printable(move.Shard), move.Wave, model.MaxWaves)
		}
		waves = max(waves, move.Wave)
	}
	l := &laying{p: p, plan: plan, age: age, machines: make(map[string]model.MachineID, len(p.Machines))}
	l.Status = &Status{Waves: []Wave{}, States: slices.Repeat([]State{Left}, len(plan.Moves)), Notes: []string{}}
	l.Rest.Waves = make([][]model.Move, waves)
	for m, machine := range p.Machines {
		l.machines[machine.ID] = model.MachineID(m)
	}
	l.layMoves()
	l.countWaves(waves)
	if l.Gone > 0 && l.Gone == len(plan.Moves) {
		l.fault(0, constraints.Violation{Rule: constraints.RulePlacement}, "none of the plan's shards is in the snapshot, which may be of another cluster")
	}
	l.layReturned()
	if err := l.verify(); err != nil {
		return nil, err
	}
	return l.Status, nil
}

type laying struct {
	*Status
	p        *model.Problem
	plan     *Plan
	age      Age
	machines map[string]model.MachineID

	begun       int          // the latest wave with a move done
	justLeft    model.Matrix // per machine: what the done moves of that wave took away, net
	stillToGain model.Matrix // per machine: what the rest of that wave brings, net; made when needed
	givenBack   bool         // some returned machine is gone, or is being drained
}

func (l *laying) newer() bool { return l.age == Newer || l.begun > 0 }

func (l *laying) fault(wave int, v constraints.Violation, format string, args ...any) {
	v.Message = fmt.Sprintf(format, args...)
	l.faults.Add(wave, v)
}

func (l *laying) layMoves() {
	moves := l.plan.Moves
	all := journeys(l.p, moves)
	if l.age != Same {
		l.begun = latestBegun(all, moves)
	}
	l.justLeft = l.p.Loads(nil)
	for _, j := range all {
		made := 0
		if l.age != Same {
			made = j.made(moves, l.begun)
		}
		for i, hop := range j.hops {
			switch move := moves[hop]; {
			case j.shard == missing && l.age == Newer:
				l.States[hop] = Gone
			case j.shard == missing:
				l.fault(move.Wave, constraints.Violation{Rule: constraints.RulePlacement, Shard: move.Shard},
					"shard %s is not in the snapshot", model.Printable(move.Shard))
			case i < made:
				l.States[hop] = Done
				l.layDone(j.shard, move)
			default:
				l.layLeft(j.shard, move)
			}
		}
	}
	for _, wave := range l.Rest.Waves {
		slices.SortStableFunc(wave, func(a, b model.Move) int { return cmp.Compare(a.Shard, b.Shard) })
	}
}

func (l *laying) layDone(s model.ShardID, move Move) {
	if move.Wave != l.begun {
		return
	}
	if from, known := l.machines[move.From]; known {
		l.justLeft.Add(int(from), l.p.Demand.Row(int(s)))
	}
	if to, known := l.machines[move.To]; known {
		l.justLeft.Subtract(int(to), l.p.Demand.Row(int(s)))
	}
}

func (l *laying) layLeft(s model.ShardID, move Move) {
	from, hasFrom := l.machines[move.From]
	if move.From == "" {
		from, hasFrom = model.Unassigned, true
	}
	to, hasTo := l.machines[move.To]
	fault := constraints.Violation{Rule: constraints.RulePlacement, Shard: move.Shard}
	switch {
	case !hasTo:
		fault.Machine = move.To
		l.fault(move.Wave, fault, "shard %s is to go to %s, which is not in the snapshot", l.p.ShardName(s), model.Printable(move.To))
	case !hasFrom:
		fault.Machine = move.From
		l.fault(move.Wave, fault, "shard %s is to leave %s, which is not in the snapshot", l.p.ShardName(s), model.Printable(move.From))
	default:
		l.Rest.Waves[move.Wave-1] = append(l.Rest.Waves[move.Wave-1], model.Move{Shard: s, From: from, To: to})
	}
}

func (l *laying) countWaves(count int) {
	tallies := make([]Tally, count)
	for i, state := range l.States {
		l.add(state)
		tallies[l.plan.Moves[i].Wave-1].add(state)
	}
	for i, tally := range tallies {
		if tally != (Tally{}) {
			l.Waves = append(l.Waves, Wave{i + 1, tally})
		}
	}
	if i := slices.IndexFunc(l.Waves, func(w Wave) bool { return w.Left > 0 }); i >= 0 && l.Waves[i].Wave < l.begun {
		l.Notes = append(l.Notes, fmt.Sprintf("wave %d has begun although wave %d has not ended", l.begun, l.Waves[i].Wave))
	}
}

func (l *laying) layReturned() {
	for _, id := range l.plan.Returned {
		switch m, known := l.machines[id]; {
		case known:
			l.Rest.Returned = append(l.Rest.Returned, m)
			l.givenBack = l.givenBack || l.p.Machines[m].State == model.Drain
		case l.newer():
			l.givenBack = true
		default:
			l.fault(0, constraints.Violation{Rule: constraints.RuleQuota, Machine: id}, "the returned machine %s is not in the snapshot", model.Printable(id))
		}
	}
	slices.Sort(l.Rest.Returned)
}

func (l *laying) verify() error {
	var err error
	l.Replay, err = constraints.VerifyWaiving(l.p, l.plan.Rules, &l.Rest, l.waive)
	if refusal, refused := errors.AsType[*constraints.PlanError](err); refused {
		for _, fault := range refusal.Faults {
			l.faults.Add(fault.Wave, fault.Violation)
		}
		l.faults.More += refusal.More
		err = nil
	}
	// Faults of the plan as a whole, which have wave 0, often follow from the others.
	slices.SortStableFunc(l.faults.Faults, func(a, b constraints.Fault) int { return cmp.Compare(uint(a.Wave-1), uint(b.Wave-1)) })
	return err
}
