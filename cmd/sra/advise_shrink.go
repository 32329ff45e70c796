package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/failure"
	"github.com/sra/sra/internal/report/advice"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
	"github.com/sra/sra/planner"
)

type shrinkFlags struct {
	asked   bool
	survive string
}

func (s *shrinkFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.asked, "shrink", false, "find the machines that can be retired, and plan their drain")
	cmd.Flags().Var(newChoice(&s.survive, model.LoseMachine, model.LoseHost, model.LoseZone), "survive", "with --shrink, keep enough machines to survive this loss")
}

func (a *adviseFlags) runShrink(cmd *cobra.Command, dir string) error {
	if !a.shrink.asked {
		return usagef("--survive goes with --shrink")
	}
	for _, idle := range []string{"target", "max-borrowed", "max-waves", "cache", "fresh"} {
		if cmd.Flags().Changed(idle) {
			return usagef("--%s is for the advice on borrowing; leave it out with --shrink", idle)
		}
	}
	p, out := a.question.Problem, bench.Folder(a.out)
	job := planner.Job{Source: a.source, Algorithm: planner.SRA, Options: a.question.Options, Out: out.Path(advise.ResultFolder), Command: os.Args}
	job.Source.Dir = dir
	if a.shrink.survive != "" {
		if _, err := failure.Select(constraints.NewLimits(p, job.Options.Rules), []string{a.shrink.survive}); err != nil {
			return usagef("--survive: %w", err)
		}
	}
	if err := out.Prepare(); err != nil {
		return withStatus(exitUsage, err)
	}
	bar := startProgress(cmd)
	bar.update("solving with every machine", unknownShare, "")
	retirement, err := advise.Shrink(cmd.Context(), advise.Shrinking{
		Problem: p, Job: job, Survive: a.shrink.survive, Trials: a.question.Trials,
		Starting: func(pool string, machines int) {
			bar.update("trying", unknownShare, strings.TrimSpace("to retire "+page.Counted(machines, "more machine")+" "+model.Escape(pool, "")))
		},
	})
	bar.stop()
	if err != nil {
		return err
	}
	err = answer(cmd, a.asJSON, retirement, func(w io.Writer, r *advise.Retirement) { advice.Retirement(w, r, terminalWidth(os.Stdout)) })
	if err != nil || retirement.Survives && len(retirement.Plan.Metrics.Violations) == 0 {
		return err
	}
	return exitViolations
}
