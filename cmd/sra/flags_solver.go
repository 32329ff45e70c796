package main

import (
	"github.com/spf13/pflag"

	"github.com/sra/sra/model"
)

// addRuleFlags binds the limits on a plan to rules, whose values are the defaults.
func addRuleFlags(flags *pflag.FlagSet, rules *model.Rules) {
	flags.Var(wavesFlag{&rules.Waves}, "waves", "allow up to `N` waves, or as many as pay; space freed in one is used in the next")
	flags.BoolVar(&rules.NoExchange, "no-exchange", rules.NoExchange, "leave the borrowed machines unused")
	flags.BoolVar(&rules.NoPromotions, "no-promotions", rules.NoPromotions, "let every primary keep its role")
	flags.Var(newChoice(&rules.Quota, model.QuotaCount, model.QuotaCapacity), "quota",
		"give back as many machines as were borrowed, or as much capacity too")
	flags.IntVar(&rules.MaxMoves, "max-moves", rules.MaxMoves, "make at most `N` moves (default no limit)")
	flags.Lookup("max-moves").DefValue = ""
	flags.Var(newBudget(rules), "max-moved",
		"move at most this much of a resource, as in disk=2TB")
	flags.Var(newPairs(&rules.MaxUtilization, "RES=PERCENT", parsePercent), "max-utilization",
		"bring every machine under this share of its whole capacity, as in disk=85")
	flags.Var(newPairs(&rules.FillLimit, "RES=PERCENT", parseFillLimit), "fill-limit",
		"fill no machine past this; 100 turns off the default margin, which is 90 for a transient resource")
}

// addSearchFlags binds what the search minimises, and how hard it tries, to options, whose values
// are the defaults. The rules among them have addRuleFlags.
func addSearchFlags(flags *pflag.FlagSet, options *model.Options) {
	flags.BoolVar(&options.Pure, "pure", options.Pure, "solve the paper's problem: the least imbalance in one wave, with no price, tolerance or margin")
	flags.BoolVar(&options.RepairOnly, "repair-only", options.RepairOnly, "end the violations with the least copying, and balance nothing")
	flags.BoolVar(&options.BalancePrimaries, "balance-primaries", options.BalancePrimaries, "even out the number of primaries too, in all and per index")
	flags.Var(newChoice(&options.Survive, model.LoseMachine, model.LoseHost, model.LoseZone), "survive", "also lower the worst peak that such a loss would cause")
	flags.Float64Var(&options.MinGain, "min-gain", options.MinGain, "the mean move must gain `X` times the mean shard's size; higher means less copying")
	flags.Var(timeFlag{value: &options.Horizon, mayBeZero: true}, "horizon", "plan for the growth and the deletions of this much `TIME`; 0 plans the snapshot as it stands")
	flags.Var(timeFlag{value: &options.TimeLimit}, "time-limit", "pace the run to this `TIME`, such as 90s; the plan then varies from run to run")
	flags.Float64Var(&options.Effort, "effort", options.Effort, "without a time limit, do `X` times the usual work")
	flags.Uint64Var(&options.Seed, "seed", options.Seed, "start the random choices from `N`")
	flags.IntVar(&options.Threads, "threads", options.Threads, "search on `N` threads (default one per core)")
}
