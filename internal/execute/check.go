package execute

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

// SizeResource is the resource of a live problem that holds a copy's bytes.
const SizeResource = "disk"

// StaleError says that the cluster has changed so that the rest of the plan cannot run.
type StaleError struct{ Cause error }

func (e *StaleError) Error() string {
	return fmt.Sprintf("%v\nThe cluster has changed since the snapshot. Import and solve it again.", e.Cause)
}

func (e *StaleError) Unwrap() error { return e.Cause }

// remainder is what is left of a plan on the cluster as it is now.
type remainder struct {
	*progress.Status
	cluster *Cluster
	disk    int     // the number of SizeResource
	tasks   []*task // by wave; once it is scheduled, the most urgent first
	bytes   int64   // of all tasks

	skipped []progress.Move // rows that were done without the run, or are no longer needed
	dropped []Dropped
	record  record // as the check has left it

	peaks   *peaks
	network *model.Network
	seconds float64 // that the tasks take at the network's rates
}

// record is what has been done so far, by which the rest of a plan is judged.
type record struct {
	made      []Move   // by this run, in the order in which they landed
	takenBack []string // the groups of which a move is to be undone, or has been
	// The budget covers earlier runs of the plan too.
	moves int
	bytes int64
}

// spend counts a move against the budget.
func (r *record) spend(bytes int64) {
	r.moves++
	r.bytes += bytes
}

// check returns the rest of the plan, scheduled, without the moves that may no longer be made. Dropping
// one can cost others their room, so it repeats until nothing changes. correct is as for locate. With
// patient, a mere lack of room drops nothing, and is errNoRoomYet.
func (p *Plan) check(cluster *Cluster, plan progress.Plan, done record, correct, patient bool) (*remainder, error) {
	r := p.locate(cluster, plan, correct)
	var skipped []progress.Move
	for row, state := range r.States {
		if state == progress.Done || state == progress.Gone {
			skipped = append(skipped, plan.Moves[row])
		}
		if state == progress.Done {
			done.spend(r.Problem.Demand.Row(int(r.Copies[row]))[r.disk])
		}
	}
	var dropped []Dropped
	for {
		r.skipped, r.dropped, r.record = skipped, dropped, done
		change, err := p.examine(r, patient)
		if err != nil || change.none() {
			return r, err
		}
		kept, lost := p.amend(r, plan.Moves, change)
		if len(lost) == 0 && change.undo == nil { // the faults are of copies in flight
			return r, &StaleError{errors.Join(slices.Collect(maps.Values(change.drop))...)}
		}
		if change.undo != nil {
			done.takenBack = append(slices.Clip(done.takenBack), change.undo.Group)
		}
		plan.Moves, dropped = kept, append(dropped, lost...)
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
			return change, p.dropFaulty(r, broken, patient, change.drop)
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

// locate finds how far the moves have come. With correct, it adds moves for copies of theirs that
// the cluster has put elsewhere.
func (p *Plan) locate(cluster *Cluster, plan progress.Plan, correct bool) *remainder {
	p.nameMachines(cluster)
	live := cluster.Problem
	plan.Rules, plan.Returned = p.rulesFor(live), nil
	r := &remainder{
		Status:  progress.Locate(live, &plan, progress.Options{Age: progress.Newer, InFlight: cluster.InFlight, Correct: correct && !p.edited}),
		cluster: cluster, disk: live.ResourceNamed(SizeResource),
	}
	flying := map[model.Move]bool{}
	for _, move := range cluster.InFlight {
		flying[move] = true
	}
	// A live copy's id may change when it moves, so the next check gets the plan's own.
	planned := map[model.ShardID]string{}
	for row, shard := range r.Copies {
		planned[shard] = plan.Moves[row].Shard
	}
	// The schedule keeps a group's moves in this order. Were the primary to go first, Solr might elect
	// the replica that is about to move, and would then have to elect again.
	turn := func(move model.Move) int {
		if live.Shards[move.Shard].Primary && !flying[move] {
			return 1
		}
		return 0
	}
	for w, wave := range r.Rest.Waves {
		slices.SortStableFunc(wave, func(a, b model.Move) int { return turn(a) - turn(b) })
		for _, move := range wave {
			t := &task{row: rowOf(live, w+1, move), live: move, bytes: live.Demand.Row(int(move.Shard))[r.disk]}
			t.row.Shard = cmp.Or(planned[move.Shard], t.row.Shard)
			t.Move = Move{Group: live.Groups[live.Shards[move.Shard].Group].Name, To: cluster.Nodes[move.To].ID}
			p.groups[live.Shards[move.Shard].ID] = t.Group
			if move.From != model.Unassigned {
				t.From = cluster.Nodes[move.From].ID
			}
			if flying[move] {
				t.state = running
				delete(flying, move) // the copy may make the same move again later
			}
			r.tasks, r.bytes = append(r.tasks, t), r.bytes+t.bytes
		}
	}
	return r
}

func rowOf(p *model.Problem, wave int, move model.Move) progress.Move {
	return progress.Move{Wave: wave, Shard: p.Shards[move.Shard].ID, From: progress.MachineID(p, move.From), To: p.Machines[move.To].ID}
}

// nameMachines gives each node the name that the plan has for it. A node that has joined under the
// name of one that left is another machine.
func (p *Plan) nameMachines(cluster *Cluster) {
	for m, node := range cluster.Nodes {
		machine := &cluster.Problem.Machines[m]
		if name, known := p.machines[node.ID]; known {
			machine.ID = name
		} else if slices.Contains(slices.Collect(maps.Values(p.machines)), machine.ID) {
			machine.ID += "#" + node.ID
		}
	}
}

// verify replays the rest. If that is not safe, the error is a *constraints.PlanError.
func (r *remainder) verify() (*constraints.Replay, error) {
	strict := r.Problem
	r.Problem = allowLastArrival(strict, &r.Rest, r.disk)
	defer func() { r.Problem = strict }()
	return r.Verify()
}
