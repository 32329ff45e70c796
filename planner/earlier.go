package planner

import (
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
	e := &earlier{stored, progress.Locate(p, &stored.Plan, progress.Options{Age: progress.Newer})}
	if e.status.Foreign {
		return nil, datasets.InputErrorf("none of the shards that %q moves is in the snapshot; give --from a result of this cluster", j.From)
	}
	request.From, request.vetoed = &e.status.Rest, e.deleted(p)
	return e, nil
}

// deleted returns the shards whose rows someone has taken out of the plan. Its after/ still has them moved.
func (e *earlier) deleted(p *model.Problem) (shards []model.ShardID) {
	if e.After == nil {
		return nil
	}
	ends := map[string]string{}
	for _, shard := range e.After.Shards {
		ends[shard.ID] = progress.MachineID(e.After, shard.Home)
	}
	foreseen := 0 // rows that after/ bears out
	for _, move := range e.Moves {
		if ends[move.Shard] == move.To {
			foreseen++
		}
	}
	for _, move := range e.Moves {
		delete(ends, move.Shard)
	}
	for s, shard := range p.Shards {
		if end, unplanned := ends[shard.ID]; unplanned && end != progress.MachineID(p, shard.Home) {
			shards = append(shards, model.ShardID(s))
		}
	}
	// If more differ than rows can have gone, the cluster has moved some by itself, and nothing tells which.
	if len(shards) > e.Stored.Metrics.Moves-foreseen {
		return nil
	}
	return shards
}

// compare says what a new plan has kept of the earlier one. A move that only changes its wave is kept.
func (e *earlier) compare(p *model.Problem, plan *model.Plan) *result.Adjustment {
	if e == nil {
		return nil
	}
	a := &result.Adjustment{Result: e.Stored.Dir, DroppedMoves: []result.Move{}, AddedMoves: []result.Move{}}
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
