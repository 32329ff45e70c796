package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/resilience"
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
	for _, idle := range []string{"target", "max-borrowed", "max-waves", "cache", "fresh"} {
		cmd.MarkFlagsMutuallyExclusive("shrink", idle)
	}
}

func (a *adviseFlags) runShrink(cmd *cobra.Command, dir string) error {
	if !a.shrink.asked {
		return usagef("--survive goes with --shrink")
	}
	p, out := a.question.Problem, bench.Folder(a.out)
	job := planner.Job{Source: a.source, Algorithm: planner.SRA, Options: a.question.Options, Out: out.Path(advise.ResultFolder), Command: os.Args}
	job.Source.Dir = dir
	if a.shrink.survive != "" {
		if _, err := resilience.Select(constraints.NewLimits(p, job.Options.Rules), []string{a.shrink.survive}); err != nil {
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
	report := shrinkReport{retirement, job.Out}
	if err := answer(cmd, a.asJSON, report, printRetirement); err != nil || retirement.Survives && len(retirement.Plan.Metrics.Violations) == 0 {
		return err
	}
	return exitViolations
}

type shrinkReport struct {
	*advise.Retirement
	Result string `json:"result"` // the folder of the plan
}

func printRetirement(w io.Writer, r shrinkReport) {
	const named = 12
	table := page.NewTable("pool", "machines", "retire", "at most", "")
	for _, pool := range r.Pools {
		names := strings.Join(pool.Retire[:min(len(pool.Retire), named)], ", ")
		if len(pool.Retire) > named {
			names += " and " + page.Count(len(pool.Retire)-named) + " more (--json)"
		}
		table.AddRow(page.Name(pool.Pool), page.Count(pool.Machines), page.Count(len(pool.Retire)), page.Count(pool.AtMost), names)
	}
	fmt.Fprintln(w, table.Text())
	switch {
	case !r.Survives:
		fmt.Fprintln(w, "The cluster does not survive that loss even with all its machines; sra whatif says why. The plan only rebalances.")
	case len(r.Retire) == 0:
		fmt.Fprintln(w, "No machine was found that can be retired. The plan only rebalances.")
	default:
		fmt.Fprintf(w, "%s can be retired once this plan has run.\n", page.Counted(len(r.Retire), "machine"))
	}
	if r.Interrupted {
		fmt.Fprintln(w, "The search was interrupted, so more may be possible.")
	}
	fmt.Fprintf(w, "\n%sThe plan and report.html are in %s\n", r.Plan.Report.Summary(terminalWidth(os.Stdout)), model.Printable(r.Result))
}
