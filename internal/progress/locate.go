package progress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Options say what is known of a placement beyond its snapshot.
type Options struct {
	Age Age
	// InFlight lists the copies that are moving now, by the plan or not. The snapshot has each at its source.
	InFlight []model.Move
	// Correct adds moves that bring the groups that the plan moves to where Plan.After has them.
	// Without it, a copy that has strayed from a planned move is a fault.
	Correct bool
}

// Status is how far a plan has come. Its moves may have run in any order that is safe.
type Status struct {
	Tally
	Waves      []Wave          // those that have moves
	States     []State         // of each of Plan.Moves
	Copies     []model.ShardID // the shard that each of Plan.Moves takes, or NoCopy
	Promotions []State         // of each of Plan.Promotions; those that are left are in Rest
	Foreign    bool            // the snapshot has no shard that the plan moves

	// Strays counts the copies that would end elsewhere than planned, in the groups that the plan
	// moves. With Options.Correct, Corrective holds a move for each.
	Strays     int
	Corrective []Move
	// Rest holds the moves that are running, left or corrective. Its wave i is the plan's wave i+1,
	// and so may be empty. The running ones are all in the first wave that has not ended.
	Rest model.Plan

	// Problem and Rules are what Verify uses. A copy in flight that is not the plan's is on its
	// target in Problem, and keeps its room on its source.
	Problem *model.Problem
	Rules   model.Rules
	Notes   []string // what Verify found amiss, but no danger

	plan     *Plan
	options  Options
	machines map[string]model.MachineID
	flights  map[model.ShardID]model.Move
	faults   constraints.PlanError
}

// Locate finds which moves of a plan are done on p. Their waves must be from 1 to model.MaxWaves.
func Locate(p *model.Problem, plan *Plan, options Options) *Status {
	s := &Status{
		Waves: []Wave{}, States: slices.Repeat([]State{Left}, len(plan.Moves)), Copies: slices.Repeat([]model.ShardID{NoCopy}, len(plan.Moves)),
		Problem: p, Rules: plan.Rules, Notes: []string{},
		plan: plan, options: options, machines: map[string]model.MachineID{"": model.Unassigned}, flights: map[model.ShardID]model.Move{},
	}
	for m, machine := range p.Machines {
		s.machines[machine.ID] = model.MachineID(m)
	}
	for _, flight := range options.InFlight {
		s.flights[flight.Shard] = flight
	}
	groups := s.findGroups()
	if options.Age != Same {
		s.match(groups)
	}
	s.count()
	s.buildRest()
	s.locatePromotions()
	s.Foreign = len(plan.Moves) > 0 && s.Gone == len(plan.Moves) && !slices.ContainsFunc(groups, func(g *group) bool { return len(g.copies) > 0 })
	if s.Foreign {
		s.faultf(0, constraints.Violation{}, "none of the plan's shards is in the snapshot, which may be of another cluster")
	}
	return s
}

// destination returns the id of the machine that a copy is on, or is on its way to.
func (s *Status) destination(shard model.ShardID) string {
	if flight, moving := s.flights[shard]; moving {
		return MachineID(s.Problem, flight.To)
	}
	return MachineID(s.Problem, s.Problem.Shards[shard].Home)
}

func (s *Status) drained(machine string) bool {
	m, known := s.machines[machine]
	return known && m != model.Unassigned && s.Problem.Machines[m].State == model.Drain
}

// newer reports whether the snapshot is of a later time than the plan.
func (s *Status) newer() bool {
	return s.options.Age == Newer || s.Done > 0 || slices.Contains(s.Promotions, Done)
}

func (s *Status) faultf(wave int, v constraints.Violation, format string, args ...any) {
	v.Rule, v.Message = cmp.Or(v.Rule, constraints.RulePlacement), fmt.Sprintf(format, args...)
	s.faults.Add(wave, v)
}

func (s *Status) count() {
	var tallies [model.MaxWaves]Tally
	for row, state := range s.States {
		s.add(state)
		tallies[s.plan.Moves[row].Wave-1].add(state)
	}
	for i, tally := range tallies {
		if tally != (Tally{}) {
			s.Waves = append(s.Waves, Wave{i + 1, tally})
		}
	}
}

// currentWave returns the first wave that has not ended, or else the last.
func (s *Status) currentWave() int {
	current, last := model.MaxWaves, 1
	for row, move := range s.plan.Moves {
		last = max(last, move.Wave)
		if s.States[row] == Left || s.States[row] == Running {
			current = min(current, move.Wave)
		}
	}
	return min(current, last)
}

func (s *Status) buildRest() {
	current := s.currentWave()
	for row, move := range s.plan.Moves {
		switch shard := s.Copies[row]; {
		case s.States[row] == Running:
			s.addToRest(current, s.flights[shard])
			delete(s.flights, shard)
		case s.States[row] == Left && shard != NoCopy:
			s.resolve(move, shard)
		}
	}
	s.landOtherFlights()
	for _, id := range s.plan.Returned {
		if m, known := s.machines[id]; known && id != "" {
			s.Rest.Returned = append(s.Rest.Returned, m)
		} else if !s.newer() {
			s.faultf(0, constraints.Violation{Rule: constraints.RuleQuota, Machine: id}, "the returned machine %s is not in the snapshot", model.Printable(id))
		}
	}
	slices.Sort(s.Rest.Returned)
}

// resolve adds a move to Rest, if its machines exist.
func (s *Status) resolve(move Move, shard model.ShardID) {
	for _, id := range []string{move.To, move.From} {
		if _, known := s.machines[id]; !known {
			s.faultf(move.Wave, constraints.Violation{Shard: move.Shard, Machine: id}, "shard %s is to move from %s to %s, but %s is not in the snapshot",
				model.Printable(move.Shard), placeName(move.From), placeName(move.To), placeName(id))
			return
		}
	}
	s.addToRest(move.Wave, model.Move{Shard: shard, From: s.machines[move.From], To: s.machines[move.To]})
}

func (s *Status) addToRest(wave int, move model.Move) {
	for len(s.Rest.Waves) < wave {
		s.Rest.Waves = append(s.Rest.Waves, nil)
	}
	s.Rest.Waves[wave-1] = append(s.Rest.Waves[wave-1], move)
}

// landOtherFlights counts a flight that is not the plan's at both ends throughout, as no move of
// the plan waits for it.
func (s *Status) landOtherFlights() {
	if len(s.flights) == 0 {
		return
	}
	p := *s.Problem
	p.Shards, p.Reserved, p.FillLimit = slices.Clone(p.Shards), p.Reserved.Clone(), p.FillLimit.Clone()
	for shard, flight := range s.flights {
		p.Shards[shard].Home = flight.To
		for r, amount := range p.Demand.Row(int(shard)) {
			if flight.From == model.Unassigned || !p.Resources[r].Transient {
				continue
			}
			p.Reserved.Row(int(flight.From))[r] += min(amount, p.Usable(flight.From, r))
			if limit := &p.FillLimit.Row(int(flight.From))[r]; *limit != model.NoLimit {
				*limit = max(0, *limit-amount)
			}
		}
	}
	s.Problem = &p
}

func placeName(machine string) string {
	if machine == "" {
		return "no machine"
	}
	return model.Printable(machine)
}
