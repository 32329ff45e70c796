package main

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// addTimingFlags binds how fast shards are copied, and how long a plan may take.
func addTimingFlags(flags *pflag.FlagSet, timing *model.Timing) {
	flags.Func("bandwidth", "schedule the plan: a machine sends, and receives, at this `RATE`, such as 100mb/s", func(text string) (err error) {
		timing.Bandwidth, err = datasets.ParseRate(text)
		return err
	})
	flags.Var(timeFlag{value: &timing.Window}, "window", "find the best plan that takes at most this `TIME`, such as 4h")
	flags.Func("copied", "take this `RESOURCE` as the size of a copy (default disk, or else the only transient one)", func(text string) error {
		timing.Copied = datasets.ResourceName(text)
		return nil
	})
	flags.Var(countFlag{&timing.MaxPerNode}, "max-per-node", "schedule at most `N` copies in flight on one machine (default "+strconv.Itoa(model.DefaultMaxPerNode)+")")
	flags.Var(countFlag{&timing.MaxConcurrent}, "max-concurrent", "schedule at most `N` copies in flight in all (default no limit)")
}
