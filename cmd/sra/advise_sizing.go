package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report/advice"
	"github.com/sra/sra/internal/report/meter"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

// sizingFlags ask how many machines the cluster needs, in place of how many it should borrow.
type sizingFlags struct {
	shrink  bool
	grow    *float64 // in percent
	survive string
}

func (s *sizingFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.shrink, "shrink", false, "find the machines that can be retired, and plan their drain")
	cmd.Flags().Func("grow", "find the fewest machines to add for this much more demand, in `PERCENT`", func(text string) error {
		percent, err := parsePercent(text)
		if err == nil && !(percent >= 0) {
			err = errors.New("give 0 or more, as in 30%")
		}
		s.grow = &percent
		return err
	})
	cmd.Flags().Var(newChoice(&s.survive, model.LoseMachine, model.LoseHost, model.LoseZone), "survive", "with --shrink or --grow, have enough machines to survive this loss")
	cmd.MarkFlagsMutuallyExclusive("shrink", "grow")
	cmd.MarkFlagsMutuallyExclusive("repair-only", "grow") // which would move nothing to the new machines
}

func (a *adviseFlags) runSizing(cmd *cobra.Command, dir string) error {
	if !a.sizing.shrink && a.sizing.grow == nil {
		return usagef("--survive goes with --shrink or --grow")
	}
	for _, idle := range []string{"target", "max-borrowed", "max-waves", "cache", "fresh"} {
		if cmd.Flags().Changed(idle) {
			return usagef("--%s is for the advice on borrowing; leave it out with --shrink or --grow", idle)
		}
	}
	out := bench.Folder(a.out)
	q := advise.Sizing{
		Problem: a.question.Problem, Survive: a.sizing.survive, Trials: a.question.Trials,
		Job: planner.Job{Source: a.source, Options: a.question.Options, Out: out.Path(advise.ResultFolder), Command: os.Args},
	}
	q.Job.Source.Dir = dir
	if q.Survive != "" {
		if _, err := failure.Select(constraints.NewLimits(q.Problem, q.Job.Options.Rules), []string{q.Survive}); err != nil {
			return usagef("--survive: %w", err)
		}
	}
	if err := out.Prepare(); err != nil {
		return asUsage(err)
	}
	if a.sizing.shrink {
		return a.shrink(cmd, q)
	}
	return a.grow(cmd, q)
}

func (a *adviseFlags) shrink(cmd *cobra.Command, q advise.Sizing) error {
	bar := startProgress(cmd)
	bar.Update("solving with every machine", meter.Unknown, "")
	q.Starting = func(pool string, machines int) {
		bar.Update("trying", meter.Unknown, strings.TrimSpace("to retire "+page.Counted(machines, "more machine")+" "+model.Escape(pool, "")))
	}
	retirement, err := advise.Shrink(cmd.Context(), q)
	bar.Stop()
	if err != nil {
		return err
	}
	err = answer(cmd, a.asJSON, retirement, func(w io.Writer, r *advise.Retirement) { advice.Retirement(w, r, terminalWidth(os.Stdout)) })
	if err != nil || retirement.Survives && len(retirement.Plan.Metrics.Violations) == 0 {
		return err
	}
	return exitViolations
}

func (a *adviseFlags) grow(cmd *cobra.Command, q advise.Sizing) error {
	bar := startProgress(cmd)
	q.Starting = func(_ string, machines int) {
		bar.Update("trying", meter.Unknown, "to add "+page.Counted(machines, "machine"))
	}
	growth, err := advise.Grow(cmd.Context(), q, *a.sizing.grow)
	bar.Stop()
	if err != nil {
		return err
	}
	err = answer(cmd, a.asJSON, growth, func(w io.Writer, g *advise.Growth) { advice.Growth(w, g, terminalWidth(os.Stdout)) })
	if err != nil || growth.Enough && len(growth.Plan.Metrics.Violations) == 0 {
		return err
	}
	return exitViolations
}
