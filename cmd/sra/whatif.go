package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/internal/resilience"
	"github.com/sra/sra/model"
)

func newWhatifCommand() *cobra.Command {
	var (
		view snapshotView
		lose []string
	)
	cmd := &cobra.Command{
		Use:   "whatif SNAPSHOT --lose WHAT",
		Short: "Say whether the cluster survives the loss of a machine, host or zone",
		Long: `For each loss, count the groups with no copy left, find the hottest survivor, and
see whether the lost copies can be rebuilt within the rules.

Exit status 3 means that a group is lost or a survivor passes its capacity.`,
		Example: `  sra whatif cluster --lose machine
  sra whatif result/after --lose zone
  sra whatif cluster --lose node-1,node-2
  sra whatif cluster --lose zone=a --json`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			p := snapshot.Problem
			limits := constraints.NewLimits(p, view.options.Rules)
			losses, err := resilience.Select(limits, lose)
			if err != nil {
				return usagef("--lose: %w", err)
			}
			outcomes, err := resilience.Assess(cmd.Context(), limits, p.Homes(), losses, true)
			if err != nil {
				return fmt.Errorf("not every loss was tried: %w", err)
			}
			report := whatifReport{resilience.WorstOf(outcomes), resilience.WorstFirst(p, outcomes), p}
			if err := answer(cmd, view.asJSON, report, printWhatif); err != nil || report.Survives {
				return err
			}
			return exitViolations
		},
	}
	cmd.Flags().StringSliceVar(&lose, "lose", nil, "`WHAT` fails: each machine, host or zone in turn, or the machines named, together")
	require(cmd, "lose")
	view.addFlags(cmd, "max-utilization", "fill-limit")
	return cmd
}

type whatifReport struct {
	resilience.Worst
	Losses []resilience.Outcome `json:"losses"` // the worst first

	problem *model.Problem
}

func printWhatif(w io.Writer, r whatifReport) {
	const listed, shownResources = 10, 4
	table := page.NewTable("loss of", "copies", "groups lost")
	resources := resilience.ByInterest(r.problem)
	resources = resources[:min(len(resources), shownResources)]
	for _, resource := range resources {
		table.AddColumns("hottest "+resilience.Subject(r.problem, resource), "")
	}
	table.AddColumns("rebuild")
	for _, loss := range r.Losses[:min(len(r.Losses), listed)] {
		row := []string{page.Shorten(loss.Lost, 40), page.Count(loss.Copies), page.Count(loss.GroupsLost)}
		for _, resource := range resources {
			row = append(row, page.Percent(loss.Hottest[resource].Percent), page.Name(loss.Hottest[resource].Machine))
		}
		fit := page.Missing
		if rebuild := loss.Rebuild; rebuild.Copies > 0 {
			fit = page.Count(rebuild.Copies-rebuild.Unplaced) + " of " + page.Count(rebuild.Copies) + " fit"
		}
		table.AddRow(append(row, fit)...)
	}
	fmt.Fprint(w, table.Text())
	if more := len(r.Losses) - listed; more > 0 {
		fmt.Fprintf(w, "and %s more\n", page.Count(more))
	}
	var sentences []string
	for _, sentence := range resilience.Verdict(r.problem, r.Losses) {
		sentences = append(sentences, page.Wrap(sentence, terminalWidth(os.Stdout)))
	}
	fmt.Fprintf(w, "\n%s\n", strings.Join(sentences, "\n"))
}
