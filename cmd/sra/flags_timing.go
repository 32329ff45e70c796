package main

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/model"
)

// addTimingFlags binds how fast shards are copied, and how long a plan may take. Their zero values
// stand for defaults, so the flags refuse a 0 that would be taken for one.
func addTimingFlags(flags *pflag.FlagSet, timing *model.Timing) {
	flags.Func("bandwidth", "schedule the plan: a machine sends, and receives, at this `RATE`, such as 100mb/s", func(text string) (err error) {
		timing.Bandwidth, err = datasets.ParseRate(text)
		return err
	})
	flags.Func("window", "find the best plan that takes at most this `TIME`, such as 4h", func(text string) (err error) {
		timing.Window, err = time.ParseDuration(text)
		if err != nil || timing.Window <= 0 {
			return errors.New("give a time above 0, such as 4h or 90m")
		}
		return nil
	})
	flags.Func("copied", "take this `RESOURCE` as the size of a copy (default disk, or else the only transient one)", func(text string) error {
		timing.Copied = datasets.ResourceName(text)
		return nil
	})
	copies := func(count *int) func(string) error {
		return func(text string) (err error) {
			*count, err = strconv.Atoi(text)
			if err != nil || *count < 1 {
				return errors.New("give a whole number, 1 or more")
			}
			return nil
		}
	}
	flags.Func("max-per-node", "schedule at most `N` copies in flight on one machine (default "+strconv.Itoa(model.DefaultMaxPerNode)+")", copies(&timing.MaxPerNode))
	flags.Func("max-concurrent", "schedule at most `N` copies in flight in all (default no limit)", copies(&timing.MaxConcurrent))
}
