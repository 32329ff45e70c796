package diagnose

import (
	"slices"
	"sort"
)

// shortlist keeps the few items with the highest score, best first. The earlier wins a tie.
type shortlist[T any] struct {
	size   int
	items  []T
	scores []float64
}

func (l *shortlist[T]) offer(item T, score float64) {
	if len(l.items) == l.size {
		if score <= l.scores[l.size-1] {
			return
		}
		l.items, l.scores = l.items[:l.size-1], l.scores[:l.size-1]
	}
	i := sort.Search(len(l.scores), func(i int) bool { return l.scores[i] < score })
	l.items, l.scores = slices.Insert(l.items, i, item), slices.Insert(l.scores, i, score)
}

// spreadOut returns at most size of the items, evenly spaced.
func spreadOut[T any](items []T, size int) []T {
	if len(items) <= size {
		return items
	}
	chosen := make([]T, size)
	for i := range chosen {
		chosen[i] = items[i*len(items)/size]
	}
	return chosen
}
