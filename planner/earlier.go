package planner

import (
	"cmp"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// earlier is a plan on disk, laid on the snapshot of a job that starts from it.
type earlier struct {
	*progress.Result
	status *progress.Status
	vetoed []string // the ids of Request.vetoed
}

// startFrom makes the request start from what is left of the job's earlier plan. It returns nil if there is none.
func (j *Job) startFrom(request *Request) (*earlier, error) {
	if j.From == "" {
		return nil, nil
	}
	stored, err := progress.Open(j.From)
	if err != nil {
		return nil, err
	}
	_ = stored.ReadAfter() // without it, copies are matched by their ids alone
	p := request.Problem
	e := &earlier{Result: stored, status: progress.Locate(p, &stored.Plan, progress.Options{Age: progress.Newer})}
	if e.status.Foreign {
		return nil, datasets.InputErrorf("none of the shards that %q moves is in the snapshot; give --from a result of this cluster", j.From)
	}
	vetoed := e.deleted(p)
	request.From, request.deletedRows = &e.status.Rest, len(vetoed)
	request.sameSnapshot = stored.Age(p) != progress.Newer
	if before := stored.Stored.Metrics.From; before != nil {
		for _, id := range before.Vetoed {
			vetoed[id] = true
		}
	}
	for s, shard := range p.Shards {
		if vetoed[shard.ID] {
			request.vetoed, e.vetoed = append(request.vetoed, model.ShardID(s)), append(e.vetoed, shard.ID)
		}
	}
	return e, nil
}

// deleted returns the ids of the shards whose rows someone has taken out of the plan. Its after/ still has them
// moved. So with the rows that are left undone, after/ has no copy where the snapshot has one of those shards.
func (e *earlier) deleted(p *model.Problem) map[string]bool {
	deleted := map[string]bool{}
	if e.After == nil {
		return deleted
	}
	// Copies go by their group, since a newer import may have given the replicas each other's ids.
	type place struct{ group, machine string }
	groupOf := func(p *model.Problem, shard *model.Shard) string { return cmp.Or(p.Groups[shard.Group].Name, shard.ID) }
	copies, groups, known := map[place]int{}, map[string]string{}, map[string]bool{}
	for _, shard := range e.After.Shards {
		group := groupOf(e.After, &shard)
		groups[shard.ID], known[group] = group, true
		copies[place{group, progress.MachineID(e.After, shard.Home)}]++
	}
	missing := e.Stored.Metrics.Moves // rows
	for row, move := range slices.Backward(e.Moves) {
		from, to := place{groups[move.Shard], move.From}, place{groups[move.Shard], move.To}
		if copies[to] > 0 {
			missing--
		}
		if e.status.States[row] != progress.Done {
			copies[to]--
			copies[from]++
		}
	}
	for _, shard := range p.Shards {
		if group := groupOf(p, &shard); known[group] && copies[place{group, progress.MachineID(p, shard.Home)}] <= 0 {
			deleted[shard.ID] = true
		}
	}
	// If more differ than rows can have gone, the cluster has moved some by itself, and nothing tells which.
	if len(deleted) > missing {
		clear(deleted)
	}
	return deleted
}

// compare says what a new plan has kept of the earlier one. A move that only changes its wave is kept.
func (e *earlier) compare(p *model.Problem, plan *model.Plan) *result.Adjustment {
	if e == nil {
		return nil
	}
	a := &result.Adjustment{Result: e.Stored.Dir, Vetoed: e.vetoed, DroppedMoves: []result.Move{}, AddedMoves: []result.Move{}}
	type arrival struct {
		shard   model.ShardID
		machine string
	}
	moves, unmatched := slices.Concat(plan.Waves...), map[arrival]int{}
	for _, move := range moves {
		unmatched[arrival{move.Shard, p.Machines[move.To].ID}]++
	}
	for row, move := range e.Moves {
		switch key := (arrival{e.status.Copies[row], move.To}); {
		case e.status.States[row] == progress.Done:
			a.Done++
		case unmatched[key] > 0:
			unmatched[key]--
			a.Kept++
		default:
			a.Dropped++
			a.DroppedMoves = appendListed(a.DroppedMoves, result.Move{Shard: move.Shard, From: move.From, To: move.To})
		}
	}
	for _, move := range slices.Backward(moves) {
		if key := (arrival{move.Shard, p.Machines[move.To].ID}); unmatched[key] > 0 {
			unmatched[key]--
			a.Added++
			a.AddedMoves = appendListed(a.AddedMoves, result.Move{Shard: p.Shards[move.Shard].ID, From: progress.MachineID(p, move.From), To: key.machine})
		}
	}
	return a
}

func appendListed(list []result.Move, move result.Move) []result.Move {
	const listed = 100
	if len(list) == listed {
		return list
	}
	return append(list, move)
}
