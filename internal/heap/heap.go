// Package heap keeps a slice as a binary heap whose first item is the least. Unlike container/heap it
// allocates nothing, and so a heap can live in a part of a larger array.
package heap

// Push adds an item to a heap.
func Push[T any](heap []T, item T, less func(a, b T) bool) []T {
	heap = append(heap, item)
	for i := len(heap) - 1; i > 0 && less(heap[i], heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	return heap
}

// Pop removes the first item of a heap.
func Pop[T any](heap []T, less func(a, b T) bool) []T {
	last := len(heap) - 1
	heap[0], heap = heap[last], heap[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && less(heap[child+1], heap[child]) {
			child++
		}
		if !less(heap[child], heap[i]) {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
	return heap
}
