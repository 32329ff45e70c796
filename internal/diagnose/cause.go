package diagnose

import (
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// Kind names a cause of imbalance. Besides the constants here, it can be any constraints.Rule,
// such as "pin" or "conflict", that forbids the moves that would help.
type Kind string

// The causes that are not rules.
const (
	Balanced   Kind = "balanced"    // there is no imbalance worth explaining
	NotKept    Kind = "not_kept"    // the machine is drained, returned or borrowed
	Tolerance  Kind = "tolerance"   // the deviation is within the resource's tolerance
	HugeShard  Kind = "huge_shard"  // one shard alone is above the target on any machine
	ShardSizes Kind = "shard_sizes" // parts of shards would help, but whole ones do not
	TradeOff   Kind = "trade_off"   // what helps in one resource costs as much in another
	Balancer   Kind = "balancer"    // the cluster's own would undo what helps
	MinGain    Kind = "min_gain"    // what helps gains less than its price
	Churn      Kind = "churn"       // the whole plan gained too little, and was dropped
	RepairOnly Kind = "repair_only" // the plan was not asked to balance
	Window     Kind = "window"      // the plan had to fit a maintenance window
	Forecast   Kind = "forecast"    // the plan balances the days to come, and not only the snapshot
	Promotion  Kind = "promotion"   // a replica in place of its primary would help, and nothing forbids that
	Movable    Kind = "movable"     // no rule forbids moves that help
	Unplaced   Kind = "unplaced"    // the target counts shards that are on no kept machine
	Exchange   Kind = "exchange"    // the kept machines have another capacity than the serving ones had
)

// The rules that an option can lift.
const (
	Transient = Kind(constraints.RuleTransient) // the shards fit, but not while both copies exist
	Waves     = Kind(constraints.RuleWaves)     // they fit once the plan's last wave has ended
	Budget    = Kind(constraints.RuleBudget)
	Margin    = Kind("default_fill_limit") // binds the planner only
)

// Words spells the kind for people.
func (k Kind) Words() string { return constraints.Rule(k).Words() }

// Cause is why imbalance remains.
type Cause struct {
	Kind Kind `json:"kind"`
	// Also lists what else stops the same moves. Lifting Kind helps only together with these.
	Also     []Kind `json:"also,omitempty"`
	Resource string `json:"resource,omitempty"`
	Shard    string `json:"shard,omitempty"`
	Message  string `json:"message"` // written by package report, from the evidence

	Evidence Evidence `json:"-"`
}

// Evidence is what shows a cause to be true. Which fields are set depends on its kind.
type Evidence struct {
	Machine  model.MachineID
	Resource int // in which the machine is off its target
	// Level is the machine's, in percent. For Unplaced and Exchange it is that of the kept machines
	// together, and for HugeShard that of the shard alone.
	Level, Target float64
	// Trade is the best of those that would help. For a Promotion, it gives Shard the role of Other.
	Trade     Trade
	Gain      float64    // of a Promotion, in points
	Obstacles []Obstacle // to the trade, one for Kind and each of Also
	Stuck     *Answers   // to a shard that cannot leave a drained machine
}

// Negligible reports whether the imbalance is too small to tell an operator its cause.
func (c *Cause) Negligible() bool { return c.Kind == Balanced || c.Kind == Tolerance }
