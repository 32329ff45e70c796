package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// Quota says what must be given back for the borrowed machines, in each pool and zone.
type Quota string

// The kinds of quota.
const (
	QuotaCount    Quota = "count"    // as many machines
	QuotaCapacity Quota = "capacity" // as many machines, and as much usable capacity of each resource
)

// Unlimited is the value of Rules.MaxMoves that sets no budget.
const Unlimited = -1

// MaxWaves bounds Rules.Waves. The search keeps one bit per wave, and one for the start, in a word.
const MaxWaves = 63

// AutoWaves is the value of Rules.Waves that allows as many waves as pay, and one under Options.Pure.
const AutoWaves = 0

// Rules are the limits on a plan that come from the user, not from the snapshot.
type Rules struct {
	Waves        int   `json:"waves"`                   // the most that the plan may have, or AutoWaves
	NoExchange   bool  `json:"no_exchange"`             // borrowed machines receive nothing and are all returned
	NoPromotions bool  `json:"no_promotions,omitempty"` // every primary keeps its role
	Quota        Quota `json:"quota"`
	MaxMoves     int   `json:"max_moves"` // or Unlimited
	// MaxMoved caps the demand that all moves carry, by resource name, in the snapshot's unit.
	MaxMoved map[string]float64 `json:"max_moved,omitempty"`
	// MaxMovedUnit marks the budgets that are still in bytes, with the unit that each was typed in,
	// such as TB. InUnitsOf converts them.
	MaxMovedUnit map[string]string `json:"max_moved_unit,omitempty"`
	// MaxUtilization is a ceiling, by resource name. Like FillLimit, it is in percent of the whole resource.
	MaxUtilization map[string]float64 `json:"max_utilization,omitempty"`
	// FillLimit is a fill limit in percent, by resource name, for the machines that have none.
	FillLimit map[string]float64 `json:"fill_limit,omitempty"`
	// OfUsable makes those two percentages shares of what is not reserved, as results of format version 1 have them.
	OfUsable bool `json:"-"`
	// Margin adds the default fill limit of a transient resource, and holds any other within its capacity
	// during a wave too. Only Options.PlanningRules sets it: a saved plan is verified without it.
	Margin bool `json:"-"`
	// MayOverload lifts the second half of the margin, for a repair that cannot be made within it.
	MayOverload bool `json:"-"`
	// CeilingBinds, if set, says on which machines a ceiling limits arrivals. Otherwise that is where it
	// is within reach. A check of a running plan sets it, to keep the answer that the plan was made with.
	CeilingBinds func(machine, resource string) bool `json:"-"`
}

// MostWaves returns the most waves that a plan may have.
func (rules *Rules) MostWaves() int { return cmp.Or(rules.Waves, MaxWaves) }

// Options say what a solver minimises and how hard it tries. Start from DefaultOptions.
type Options struct {
	Rules
	Timing
	// Pure asks for the paper's objective alone: the imbalance, with no price, tolerance or margin.
	Pure bool `json:"pure"`
	// RepairOnly asks for the least copying that ends all violations, and no balancing.
	RepairOnly bool `json:"repair_only,omitempty"`
	// BalancePrimaries sets Index.BalancePrimaries for all shards, and so evens out the total too.
	BalancePrimaries bool    `json:"balance_primaries,omitempty"`
	MinGain          float64 `json:"min_gain"` // the mean price of a move, as a share of the mean shard's size
	Effort           float64 `json:"effort"`   // multiplies the work done when there is no time limit
	// Survive is a kind of loss, such as LoseZone, or "". The worst peak that one would cause is lowered too.
	Survive string `json:"survive,omitempty"`
	// Horizon is how far ahead the shards' forecasts count. With 0 the snapshot is planned as it stands.
	Horizon time.Duration `json:"horizon_ns,omitempty"`
	// TimeLimit paces the search to a time instead of an amount of work. Only without it do the
	// same problem, options and seed always give the same plan.
	TimeLimit time.Duration `json:"time_limit_ns"`
	Seed      uint64        `json:"seed"`
	Threads   int           `json:"threads"` // 0 is one per core

	// LowerBound is an imbalance that no plan can beat. The search stops lowering it there.
	LowerBound float64 `json:"-"`
	// Resume continues a search from a checkpoint made with the same problem and options.
	Resume *Checkpoint `json:"-"`
	// Observe, if set, is called between steps of the search, often, on the caller's goroutine.
	Observe func(Progress) `json:"-"`
}

// DefaultOptions returns the options of a plain `sra solve`.
func DefaultOptions() Options {
	return Options{
		Rules:   Rules{Waves: AutoWaves, Quota: QuotaCount, MaxMoves: Unlimited},
		MinGain: 0.5, Effort: 1, Horizon: DefaultHorizon, Seed: 1,
	}
}

// PlanningRules returns the rules that a solver holds itself to: those given, with a number of waves
// in place of AutoWaves and, unless the problem is pure, with the margin.
func (o *Options) PlanningRules() Rules {
	rules := o.Rules
	rules.Waves, rules.Margin = rules.MostWaves(), !o.Pure
	if o.Pure && o.Waves == AutoWaves {
		rules.Waves = 1
	}
	return rules
}

// Validate reports every rule that is out of range or names a resource that p lacks.
func (rules *Rules) Validate(p *Problem) error {
	var faults []error
	if rules.Waves < 0 || rules.Waves > MaxWaves {
		faults = append(faults, fmt.Errorf("waves is %d; give 1 to %d", rules.Waves, MaxWaves))
	}
	if rules.Quota != QuotaCount && rules.Quota != QuotaCapacity {
		faults = append(faults, fmt.Errorf("quota is %q; give %s or %s", rules.Quota, QuotaCount, QuotaCapacity))
	}
	if rules.MaxMoves < Unlimited {
		faults = append(faults, fmt.Errorf("max-moves is %d; give 0 or more", rules.MaxMoves))
	}
	faults = append(faults, checkByResource(p, "max-moved", rules.MaxMoved)...)
	faults = append(faults, rules.checkBudgetUnits(p)...)
	faults = append(faults, checkByResource(p, "max-utilization", rules.MaxUtilization)...)
	faults = append(faults, checkByResource(p, "fill-limit", rules.FillLimit)...)
	return errors.Join(faults...)
}

// Validate reports every option that is out of range or names a resource that p lacks.
func (o *Options) Validate(p *Problem) error {
	faults := []error{o.Rules.Validate(p), o.Timing.Validate(p), o.validateSurvive(p), checkNumber("min-gain", o.MinGain)}
	if o.BalancePrimaries && p.Primaries() == nil {
		faults = append(faults, errors.New("balance-primaries needs to know the primaries; give the shards a primary column"))
	}
	if o.BalancePrimaries && p.Elects && !o.Promotes(p) {
		faults = append(faults, errors.New("balance-primaries needs promotions on this engine, where a primary that moves loses its role; import with --promotions"))
	}
	if !(o.Effort > 0) || math.IsInf(o.Effort, 0) {
		faults = append(faults, fmt.Errorf("effort is %v; give a finite number above 0", o.Effort))
	}
	if o.Pure && o.RepairOnly {
		faults = append(faults, errors.New("pure only balances, and repair-only does not; give one of them"))
	}
	if o.TimeLimit < 0 {
		faults = append(faults, fmt.Errorf("time-limit is %v; give a positive duration", o.TimeLimit))
	}
	if o.Horizon < 0 {
		faults = append(faults, fmt.Errorf("horizon is %v; give 0 or more", o.Horizon))
	}
	if o.Threads < 0 {
		faults = append(faults, fmt.Errorf("threads is %d; give 1 or more", o.Threads))
	}
	return errors.Join(faults...)
}

func checkByResource(p *Problem, option string, values map[string]float64) []error {
	var names []string
	for _, resource := range p.Resources {
		names = append(names, resource.Name)
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			faults = append(faults, fmt.Errorf("%s names the resource %q; the snapshot has %q", option, name, names))
		}
		faults = append(faults, checkNumber(option+" of "+name, values[name]))
	}
	return faults
}

func checkNumber(option string, value float64) error {
	if value >= 0 && !math.IsInf(value, 0) {
		return nil
	}
	return fmt.Errorf("%s is %v; give a finite number, 0 or more", option, value)
}
