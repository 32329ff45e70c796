package model

import "math"

// MaxTotal bounds the sum of a resource's capacities and the sum of its demands. Twice this still
// fits an int64, so a load counted at both ends of a move cannot overflow.
const MaxTotal int64 = 1<<62 - 1

// NoLimit is an amount that no load reaches.
const NoLimit int64 = math.MaxInt64

// Resource is something that shards demand and machines offer. Its amounts are integers in units
// of 10^-Decimals of the snapshot's own unit.
type Resource struct {
	Name      string
	Unit      string  // of the snapshot: Bytes, another size such as GiB, any other word, or "" if unknown
	Weight    float64 // of its deviation in the imbalance
	Tolerance float64 // points of deviation that are not worth a move
	// Penalty is a further weight that counts only in the cost. It holds the machines within the tolerance
	// of a resource that is a means and not an end, and leaves the imbalance and the moves' prices as they are.
	Penalty  float64
	Decimals int
	// Fractional marks amounts that were rounded to become integers. They are over a limit only
	// beyond one part in 10^9.
	Fractional  bool
	Transient   bool // held on both the source and the target while a shard moves
	BalanceOnly bool // has no limit, and is never transient
	Failover    bool // the demand of a lost copy is shared equally by its group's surviving copies
	// Slice is set only by Problem.Ahead, on the resources that it adds.
	Slice *Slice
}

// Value converts an amount to the snapshot's own unit.
func (r *Resource) Value(amount int64) float64 {
	return float64(amount) / math.Pow10(r.Decimals)
}

// These resources stand for what a cluster does by itself.
const (
	BalancerResource = "balancer"    // the weights of its balancer
	CountResource    = "shard_count" // the counts by which it places new shards
)

// Auxiliary reports whether this is one of those resources. It only steers the search, and so is of no interest to a
// reader. Though it has no limit, it is measured against its capacities, so that a point weighs the same in all pools.
func (r *Resource) Auxiliary() bool {
	return r.Weight == 0 && (r.Name == BalancerResource || r.Name == CountResource)
}

// Allowance returns the largest amount that is not over limit.
func (r *Resource) Allowance(limit int64) int64 {
	if !r.Fractional || limit > MaxTotal {
		return limit
	}
	return limit + limit/1e9
}

// Matrix holds one amount per resource for each machine or shard, row after row.
type Matrix struct {
	Width  int
	Values []int64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, width int) Matrix {
	return Matrix{Width: width, Values: make([]int64, rows*width)}
}

// Row returns the amounts of row i; writing to them changes the matrix.
func (x Matrix) Row(i int) []int64 {
	return x.Values[i*x.Width:][:x.Width:x.Width]
}

// Add adds amounts to row i.
func (x Matrix) Add(i int, amounts []int64) {
	row := x.Row(i)
	for r, amount := range amounts {
		row[r] += amount
	}
}

// Subtract takes amounts from row i.
func (x Matrix) Subtract(i int, amounts []int64) {
	row := x.Row(i)
	for r, amount := range amounts {
		row[r] -= amount
	}
}

// Clone returns a copy that shares nothing with x.
func (x Matrix) Clone() Matrix {
	return Matrix{Width: x.Width, Values: append([]int64(nil), x.Values...)}
}
