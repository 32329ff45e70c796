package result

import "github.com/sra/sra/internal/bound/peak"

// Base says what a percentage is a share of.
type Base string

// The bases of a utilization.
const (
	// OfCapacity counts what is reserved below the high watermark as used, and divides by the whole capacity, as alerts do.
	OfCapacity Base = "capacity"
	// Relative is the scale of a resource with no capacity, on which the mean of a pool is 50%.
	Relative Base = "relative"
)

// Hottest names the fullest machine of one pool in one resource.
type Hottest struct {
	Pool     string  `json:"pool"`
	Resource string  `json:"resource"`
	Base     Base    `json:"base"`
	Target   float64 `json:"target"`
	Before   Level   `json:"before"`
	After    Level   `json:"after"`
	// Filled is the highest that the plan raises any machine at any time, or nil if it raises none.
	Filled *Level `json:"filled"`
	// Bound is what no plan brings After below.
	Bound *peak.Bound `json:"bound,omitempty"`
}

// Level is a machine's utilization.
type Level struct {
	Machine string  `json:"machine"`
	Percent float64 `json:"percent"`
}

// MachineChange is a machine that the plan changes. Its percentages are by resource, and are
// OfCapacity or Relative. A resource of which it has none is left out.
type MachineChange struct {
	Machine      string             `json:"machine"`
	Pool         string             `json:"pool"`
	Role         string             `json:"role,omitempty"` // drained, returned, borrowed or cordoned
	ShardsBefore int                `json:"shards_before"`
	ShardsAfter  int                `json:"shards_after"`
	Before       map[string]float64 `json:"before"`
	After        map[string]float64 `json:"after"`
}
