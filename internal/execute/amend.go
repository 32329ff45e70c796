package execute

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

// Dropped is a move that was taken out of the plan, because the cluster has changed.
type Dropped struct {
	Shard  string `json:"shard"`
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`

	cause error
}

func (d Dropped) String() string { return describeMove(d.Shard, d.From, d.To) + ": " + d.Reason }

func (p *Plan) dropOf(row progress.Move, cause error) Dropped {
	return Dropped{p.groups[row.Shard], row.From, row.To, cause.Error(), cause}
}

// nothingLeft is the error of a plan that has lost every move. One that the cluster refused, or that
// an operator's setting forbade, would fare no better in a new plan.
func nothingLeft(dropped []Dropped) error {
	cause := dropped[0].cause
	if _, refused := errors.AsType[*Refusal](cause); refused {
		return cause
	}
	return &StaleError{fmt.Errorf("no move of the plan can be made: %w", cause)}
}

// record is what has been done so far, by which the rest of a plan is judged.
type record struct {
	made      []Move   // by this run, in the order in which they landed
	takenBack []string // the groups of which a move is to be undone, or has been
	// The budget covers earlier runs of the plan too.
	moves int
	bytes int64
}

// errNoRoomYet wraps a lack of room that may pass, as a node deletes a copy some time after it has left.
var errNoRoomYet = errors.New("the disks have no room yet")

// amendment is what a check must change in a plan.
type amendment struct {
	drop map[string]error // the groups whose pending moves go, with the reason for each
	undo *task            // a move that has set out and is to be taken back, or nil
}

func (a amendment) none() bool { return len(a.drop) == 0 && a.undo == nil }

// check returns the rest of the plan, scheduled, without the moves that may no longer be made. Dropping
// one can cost others their room, so it repeats until nothing changes. With patient, a mere lack of
// room drops nothing, and is errNoRoomYet.
func (p *Plan) check(cluster *Cluster, plan progress.Plan, done record, correct, patient bool) (*remainder, error) {
	r := p.locate(cluster, plan, correct)
	var skipped []progress.Move
	for row, state := range r.States {
		if state == progress.Done || state == progress.Gone {
			skipped = append(skipped, plan.Moves[row])
		}
		if state == progress.Done {
			done.moves, done.bytes = done.moves+1, done.bytes+r.Problem.Demand.Row(int(r.Copies[row]))[r.disk]
		}
	}
	var dropped []Dropped
	for {
		r.skipped, r.dropped, r.record = skipped, dropped, done
		change, err := p.examine(r, patient)
		if err != nil || change.none() {
			return r, err
		}
		rows, before := slices.Concat(plan.Moves, r.Corrective), len(dropped)
		plan.Moves = nil
		lastWave := 0
		for i, row := range rows {
			state := progress.Left
			if i < len(r.States) {
				state = r.States[i]
			}
			switch cause := change.drop[p.groups[row.Shard]]; {
			case state == progress.Left && cause != nil:
				dropped = append(dropped, p.dropOf(row, cause))
			case state == progress.Left || state == progress.Running:
				plan.Moves, lastWave = append(plan.Moves, row), max(lastWave, row.Wave)
			}
		}
		if len(dropped) == before && change.undo == nil {
			return r, &StaleError{errors.Join(slices.Collect(maps.Values(change.drop))...)}
		}
		if t := change.undo; t != nil {
			back := progress.Move{Wave: min(lastWave+1, model.MaxWaves), Shard: t.row.Shard, From: t.row.To, To: t.row.From}
			plan.Moves, p.groups[back.Shard] = append(plan.Moves, back), t.Group
			done.takenBack = append(slices.Clip(done.takenBack), t.Group)
		}
		r = p.locate(cluster, plan, false)
	}
}

// examine finds what must change first. If nothing must, it schedules the rest.
func (p *Plan) examine(r *remainder, patient bool) (amendment, error) {
	change := amendment{drop: map[string]error{}}
	if err := r.dropForbidden(change.drop); err != nil || len(change.drop) > 0 {
		return change, err
	}
	var replay *constraints.Replay
	if r.Left+len(r.tasks) > 0 {
		var err error
		replay, err = r.verify()
		if broken, unsafe := errors.AsType[*constraints.PlanError](err); unsafe {
			return change, p.blame(r, broken, patient, change.drop)
		} else if err != nil {
			return change, err
		}
	}
	r.peaks = p.newPeaks(r)
	p.keepBudget(r, change.drop)
	change.undo = p.keepPeaks(r, change.drop)
	if len(r.tasks) > 0 && change.none() {
		p.schedule(r, replay)
	}
	return change, nil
}

func (r *remainder) dropForbidden(drop map[string]error) error {
	if r.cluster.Forbids == nil {
		return nil
	}
	for _, t := range only(r.tasks, (*task).isPending) {
		err := r.cluster.Forbids(t.Move)
		if _, refused := errors.AsType[*Refusal](err); refused {
			drop[t.Group] = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

// blame finds the groups that cause the faults. A lack of room may follow from any other fault, so
// that is settled last, and a wave at a time.
func (p *Plan) blame(r *remainder, broken *constraints.PlanError, patient bool, drop map[string]error) error {
	for _, fault := range broken.Faults {
		if group := p.groups[fault.Shard]; group != "" && drop[group] == nil {
			drop[group] = errors.New(fault.String())
		}
	}
	if len(drop) > 0 {
		return nil
	}
	if patient && !slices.ContainsFunc(broken.Faults, func(fault constraints.Fault) bool { return fault.Resource != SizeResource }) {
		return fmt.Errorf("%w: %w", errNoRoomYet, broken)
	}
	for _, fault := range broken.Faults {
		arrivals := only(r.tasks, func(t *task) bool { return t.isPending() && t.row.Wave == fault.Wave && t.row.To == fault.Machine })
		if fault.Wave == broken.Faults[0].Wave && len(arrivals) > 0 {
			drop[covering(arrivals, (*task).size, int64(fault.Excess)).Group] = errors.New(fault.String())
		}
	}
	if len(drop) == 0 {
		return &StaleError{broken}
	}
	return nil
}

// keepBudget drops moves until the rest, at today's sizes, is within the plan's budgets. Those that
// only balance go before those that empty a node or place a copy.
func (p *Plan) keepBudget(r *remainder, drop map[string]error) {
	rules := &p.result.Rules
	mostBytes, limited := rules.MaxMoved[SizeResource]
	for {
		tasks := only(r.tasks, func(t *task) bool { return !t.isPending() || drop[t.Group] == nil })
		bytes := r.record.bytes
		for _, t := range tasks {
			bytes += t.bytes
		}
		var cause error
		switch {
		case limited && float64(bytes) > mostBytes:
			cause = fmt.Errorf("the plan would now copy %s, and --max-moved allows %s", model.FormatBytes(float64(bytes)), model.FormatBytes(mostBytes))
		case rules.MaxMoves != model.Unlimited && r.record.moves+len(tasks) > rules.MaxMoves:
			cause = fmt.Errorf("the plan would now make %d moves, and --max-moves allows %d", r.record.moves+len(tasks), rules.MaxMoves)
		}
		tasks = only(tasks, (*task).isPending)
		if cause == nil || len(tasks) == 0 {
			return
		}
		tasks = prefer(tasks, func(t *task) bool { return p.isOptional(r, t) })
		var excess int64
		if limited {
			excess = bytes - int64(mostBytes)
		}
		drop[covering(tasks, (*task).size, excess).Group] = cause
	}
}

// isForced is true of a move that places a copy or empties a node.
func (p *Plan) isForced(t *task) bool { return t.From == "" || slices.Contains(p.emptied, t.From) }

// isOptional is true of a move that only balances, and does not take another back.
func (p *Plan) isOptional(r *remainder, t *task) bool {
	return !p.isForced(t) && !slices.Contains(r.record.takenBack, t.Group)
}
