package model

import "errors"

// ErrQuota means that no plan was found that empties enough machines to pay the quota. That can
// happen only where borrowed machines start with shards or may not be returned.
var ErrQuota = errors.New("cannot return as many vacant machines as were borrowed")

// StopReason says why a search ended.
type StopReason string

// The reasons for a search to end.
const (
	StopEffort      StopReason = "effort spent"
	StopTimeLimit   StopReason = "time limit"
	StopConverged   StopReason = "no more gain"
	StopBound       StopReason = "lower bound met"
	StopInterrupted StopReason = "interrupted"
)

// Solution is what a solver returns: a plan, and how the search went.
type Solution struct {
	Plan    Plan
	Stopped StopReason
	// Curve trades imbalance against moves: plans met on the way, by rising number of moves and
	// falling imbalance. The last is Plan.
	Curve       []CurvePoint
	Evaluations int64 // candidate changes priced
	Operators   []OperatorCount
}

// OperatorCount says how often a kind of move of the search was tried, and how often it improved the plan.
type OperatorCount struct {
	Name  string `json:"name"`
	Tries int64  `json:"tries"`
	Gains int64  `json:"gains"`
}

// Record counts a try, and a gain if gained is set. It returns gained.
func (c *OperatorCount) Record(gained bool) bool {
	c.Tries++
	if gained {
		c.Gains++
	}
	return gained
}

// CurvePoint describes one valid plan.
type CurvePoint struct {
	Moves     int
	Moved     []int64 // per resource
	Imbalance float64
}

// Progress is a view of a running search.
type Progress struct {
	Phase     string
	Done      float64 // share of the search, 0 to 1
	Imbalance float64 // of the best valid plan so far
	Moves     int     // of that plan
	// Checkpoint copies that plan. Call it only during Options.Observe; it takes time in
	// proportion to the snapshot. It is nil while the search has no valid plan.
	Checkpoint func() Checkpoint
}

// Checkpoint is enough to continue a search.
type Checkpoint struct {
	Plan Plan    // its promotions are those before the first wave
	Done float64 // share of the search, 0 to 1
	// TrafficSeconds is the Timing.TrafficSeconds of the search, as a plan for a window takes several.
	TrafficSeconds float64
}
