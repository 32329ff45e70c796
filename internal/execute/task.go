package execute

import (
	"cmp"
	"slices"
	"time"

	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

type taskState int

const (
	pending taskState = iota
	running
	ended
)

// task is a move that was left at the last check of the plan.
type task struct {
	Move
	row   progress.Move // the same in the plan's terms, for the next check
	live  model.Move    // the same in the terms of the last check's problem
	bytes int64
	needs []*task // must have ended first
	after []*task // must have been sent first
	state taskState
}

// ready reports whether nothing in the plan holds a pending task back.
func (t *task) ready() bool {
	return t.state == pending &&
		!slices.ContainsFunc(t.needs, func(need *task) bool { return need.state != ended }) &&
		!slices.ContainsFunc(t.after, func(other *task) bool { return other.state == pending })
}

func (t *task) isPending() bool { return t.state == pending }

func (t *task) size() int64 { return t.bytes }

// only returns the items for which keep is true.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// prefer returns the tasks that are good, or all if none is.
func prefer(tasks []*task, good func(*task) bool) []*task {
	if better := only(tasks, good); len(better) > 0 {
		return better
	}
	return tasks
}

// covering returns the smallest of the tasks whose size reaches the excess, or else the largest.
func covering(tasks []*task, size func(*task) int64, excess int64) *task {
	bySize := func(a, b *task) int { return cmp.Compare(size(a), size(b)) }
	if enough := only(tasks, func(t *task) bool { return size(t) >= excess }); len(enough) > 0 {
		return slices.MinFunc(enough, bySize)
	}
	return slices.MaxFunc(tasks, bySize)
}

// attempts is what has come of sending a move. It outlives the checks of the plan.
type attempts struct {
	first, last time.Time // of its refusals
	retried     bool
	givenUp     time.Time // when the cluster was seen to have given it up, or zero
}

// sendLargestLast orders each wave's arrivals at the nodes that are tight. A cluster asks only that a
// node be under its fill limit before a copy arrives, so the last one may take it past.
func sendLargestLast(tasks []*task, tight func(node string) bool) {
	type arrivals struct {
		wave int
		node string
	}
	byTarget := map[arrivals][]*task{}
	for _, t := range tasks {
		// One that needs a move of its own wave could be waiting for the largest.
		if t.state == pending && tight(t.To) && !slices.ContainsFunc(t.needs, func(need *task) bool { return need.row.Wave == t.row.Wave }) {
			byTarget[arrivals{t.row.Wave, t.To}] = append(byTarget[arrivals{t.row.Wave, t.To}], t)
		}
	}
	for _, all := range byTarget {
		largest := slices.MaxFunc(all, func(a, b *task) int { return cmp.Compare(a.bytes, b.bytes) })
		largest.after = only(all, func(t *task) bool { return t != largest })
	}
}
