package testcluster

import (
	"math/rand/v2"

	"github.com/sra/sra/model"
)

// Features is a set of switches for Random and RandomRules. With none, a problem has equal machines,
// one transient resource beside others that are not, no groups, and a start that breaks no rule.
type Features uint32

// The switches for a snapshot.
const (
	MixedMachines Features = 1 << iota
	Reservations
	Weights // and a random choice of transient resources
	Tolerances
	BalanceOnly // the last resource, if there are several
	Fractional  // amounts with nine decimals, and the allowance for rounding
	Zeros       // some capacities and demands are 0
	Groups
	Zones
	Pools
	Labels
	Pins
	Cordons
	Unreturnable // some leaves
	IndexSpread
	FillLimits

	// These may start with violations.
	Drains
	CountRanges
	Broken // overloads, replicas together, crowded zones, unassigned and misplaced shards

	// With this, no plan may pay the quota.
	LoadedBorrowed // borrowed machines start with shards, and some are not returnable

	// The switches for the rules.
	Budgets
	Ceilings // may start with violations
	QuotaCapacity
	NoExchange

	// Add a new switch here, so that the others keep their draws.
	Hosts // pairs of machines in one zone share a host

	// All has every switch on.
	All Features = 1<<iota - 1
	// Paper is the problem of the paper: its five rules, on mixed machines.
	Paper = MixedMachines | Groups
	// Sound is every switch under which the empty plan is valid and leaves no violation.
	Sound = All &^ (Drains | CountRanges | Broken | LoadedBorrowed | Ceilings)
)

// Has reports whether any of the switches is on.
func (f Features) Has(switches Features) bool { return f&switches != 0 }

// Some keeps each switch of f with a chance of one in three, so that rules meet in many
// combinations without every shard being stuck. Groups, if in f, are kept more often.
func (f Features) Some(seed uint64) Features {
	rng := rand.New(rand.NewPCG(seed, 1))
	var chosen Features
	for bit := Features(1); bit < All; bit <<= 1 {
		if rng.IntN(3) == 0 || (bit == Groups && rng.IntN(2) == 0) {
			chosen |= bit
		}
	}
	return f & chosen
}

// RandomRules draws rules for p with 1 to maxWaves waves.
func RandomRules(seed uint64, p *model.Problem, maxWaves int, features Features) model.Rules {
	rng := rand.New(rand.NewPCG(seed, 2))
	rules := model.DefaultOptions().Rules
	rules.Waves = 1 + rng.IntN(maxWaves)
	rules.NoExchange = features.Has(NoExchange) && rng.IntN(2) == 0
	if features.Has(QuotaCapacity) {
		rules.Quota = model.QuotaCapacity
	}
	if features.Has(Budgets) {
		kind, r := rng.IntN(3), rng.IntN(len(p.Resources))
		if kind != 0 {
			rules.MaxMoves = rng.IntN(len(p.Shards)/2 + 2)
		}
		if kind != 1 {
			total := 0.0
			for s := range p.Shards {
				total += p.Resources[r].Value(p.Demand.Row(s)[r])
			}
			rules.MaxMoved = map[string]float64{p.Resources[r].Name: total * rng.Float64() / 2}
		}
	}
	if features.Has(Ceilings) {
		rules.MaxUtilization = map[string]float64{p.Resources[rng.IntN(len(p.Resources))].Name: float64(55 + rng.IntN(40))}
	}
	return rules
}

// Case draws a problem and its rules, with some of the features allowed.
func Case(seed uint64, size Size, maxWaves int, allowed Features) (*model.Problem, model.Rules) {
	features := allowed.Some(seed)
	p := Random(seed, size, features)
	return p, RandomRules(seed, p, maxWaves, features)
}
