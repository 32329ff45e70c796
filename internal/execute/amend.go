package execute

import (
	"errors"
	"fmt"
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

// errNoRoomYet wraps a lack of room that may pass, as a node deletes a copy some time after it has left.
var errNoRoomYet = errors.New("the disks have no room yet")

// amendment is what a check must change in a plan.
type amendment struct {
	drop map[string]error // the groups whose pending moves go, with the reason for each
	undo *task            // a move that has set out and is to be taken back, or nil
}

func (a amendment) none() bool { return len(a.drop) == 0 && a.undo == nil }

// amend returns the rows that are left after a change, and those that it drops. r was located from rows.
func (p *Plan) amend(r *remainder, rows []progress.Move, change amendment) (kept []progress.Move, dropped []Dropped) {
	states := slices.Concat(r.States, slices.Repeat([]progress.State{progress.Left}, len(r.Corrective)))
	lastWave := 0
	for i, row := range slices.Concat(rows, r.Corrective) {
		switch cause := change.drop[p.groups[row.Shard]]; {
		case states[i] == progress.Left && cause != nil:
			dropped = append(dropped, p.dropOf(row, cause))
		case states[i] == progress.Left || states[i] == progress.Running:
			kept, lastWave = append(kept, row), max(lastWave, row.Wave)
		}
	}
	if t := change.undo; t != nil {
		p.groups[t.row.Shard] = t.Group
		kept = append(kept, progress.Move{Wave: min(lastWave+1, model.MaxWaves), Shard: t.row.Shard, From: t.row.To, To: t.row.From})
	}
	return kept, dropped
}

// dropForbidden drops the moves that an operator's setting rules out.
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

// dropFaulty drops the groups that cause the faults. A lack of room may follow from any other fault, so
// that is settled last, and a wave at a time.
func (p *Plan) dropFaulty(r *remainder, broken *constraints.PlanError, patient bool, drop map[string]error) error {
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
