package diagnose

import "github.com/sra/sra/constraints"

// Kind names a cause of imbalance. Besides the constants here, it can be any constraints.Rule,
// such as "transient", "pin" or "conflict", that forbids the move or swap that would help.
type Kind string

// The causes that are not rules.
const (
	Balanced   Kind = "balanced"    // there is no imbalance to explain
	NotKept    Kind = "not_kept"    // the machine is drained, returned or borrowed
	Tolerance  Kind = "tolerance"   // the deviation is within the resource's tolerance
	HugeShard  Kind = "huge_shard"  // one shard alone is above the target on any machine
	ShardSizes Kind = "shard_sizes" // no move or swap of whole shards helps much
	MinGain    Kind = "min_gain"    // what helps gains less than its price
	Churn      Kind = "churn"       // the whole plan gained too little, and was dropped
	Movable    Kind = "movable"     // no rule forbids a move or swap that helps
	Unplaced   Kind = "unplaced"    // the target counts shards that are on no kept machine
	Exchange   Kind = "exchange"    // the kept machines have another capacity than the leaves had
)

// The rules that advice can lift.
const (
	Transient = Kind(constraints.RuleTransient) // the shards fit, but not while both copies exist
	Waves     = Kind(constraints.RuleWaves)     // they fit once the plan's last wave has ended
	Budget    = Kind(constraints.RuleBudget)
)

// Cause is why imbalance remains.
type Cause struct {
	Kind     Kind   `json:"kind"`
	Resource string `json:"resource,omitempty"`
	Shard    string `json:"shard,omitempty"`
	Message  string `json:"message"`

	trade arrival // the move or swap that the message tells of, if any
}
