package failure

// sumTree sums values that change one at a time. The terms of a loss span many orders of magnitude, so
// a running total would keep the rounding error of the largest that it ever held.
type sumTree []float64 // node i sums 2i and 2i+1; the second half holds the values

func newSumTree(values int) sumTree { return make(sumTree, 2*max(1, values)) }

func (t sumTree) total() float64 { return t[1] }

func (t sumTree) set(slot int, value float64) {
	i := len(t)/2 + slot
	for t[i] = value; i > 1; i /= 2 {
		t[i/2] = t[i&^1] + t[i|1]
	}
}

// find returns the slot that covers a point below the total, and how far into its value the point is.
func (t sumTree) find(point float64) (slot int, within float64) {
	i := 1
	for i < len(t)/2 {
		i *= 2
		if point >= t[i] && t[i+1] > 0 {
			point, i = point-t[i], i+1
		}
	}
	return i - len(t)/2, point
}
