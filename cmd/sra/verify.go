package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func newVerifyCommand() *cobra.Command {
	var given typedFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify SNAPSHOT DIR",
		Short: "Replay a plan, also against a newer snapshot",
		Long: `Replay the plan in DIR under every rule, and exit 4 if it breaks one.

On a newer snapshot, find which moves are done and check the rest with today's
sizes. The options that made the plan apply again; a flag replaces one.`,
		Example: `  sra verify cluster result
  sra verify cluster-now result --json`,
		Args: arguments("SNAPSHOT", "DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := progress.Open(args[1])
			if err != nil {
				return err
			}
			source := result.Source(args[0])
			if err := given.override(&source, &result.Rules); err != nil {
				return withStatus(exitUsage, err)
			}
			source.Recorded = func(flag string) bool { return !cmd.Flag(flag).Changed }
			source = result.RecallBorrowed(source)
			snapshot, err := readSnapshot(cmd, source, args[0])
			if err != nil {
				return err
			}
			report, err := result.Check(snapshot.Problem)
			if err != nil {
				return withStatus(exitUsage, err)
			}
			report.Notes = append(report.Notes, result.TableNotes(source, report.Safe)...)
			if err := answer(cmd, asJSON, report, printVerdict); err != nil || report.Safe {
				return err
			}
			return exitUnverified
		},
	}
	given.declare(cmd.Flags(), func(flags *pflag.FlagSet) {
		addRuleFlags(flags, new(model.DefaultOptions().Rules))
		addSnapshotFlags(flags, &datasets.Source{})
	})
	cmd.Flag("waves").DefValue, cmd.Flag("quota").DefValue = "", "" // the defaults are the result's
	addJSONFlag(cmd.Flags(), &asJSON)
	return cmd
}

func printVerdict(w io.Writer, r *progress.Report) {
	printField(w, "Snapshot", map[progress.Age]string{
		progress.Same:    "the one that the plan was made for",
		progress.Newer:   "not the one that the plan was made for",
		progress.Unknown: "of unknown age, as the result records no fingerprint",
	}[r.Snapshot])
	printField(w, "Plan", page.Counted(r.Moves, "move")+" in "+page.Counted(len(r.Waves), "wave"))
	begun := r.Left < r.Moves
	if begun {
		printProgress(w, r)
	}
	promoting := r.PromotionsLeft()
	if all := len(r.Promotions); all > 0 {
		printField(w, "Promotions", page.Count(all-promoting)+" done, "+page.Count(promoting)+" left")
		begun = begun || promoting < all
	}
	for _, change := range r.Drift {
		printField(w, "Drift", change.Message)
	}
	for _, note := range r.Notes {
		printField(w, "Note", note)
	}
	subject := "The plan"
	if begun && r.Left+promoting > 0 {
		subject = "The rest of the plan"
	}
	if !r.Safe {
		fmt.Fprintf(w, "\n%s does not verify:\n", subject)
		printSome(w, r.Faults, r.MoreFaults)
		return
	}
	printField(w, "Imbalance", page.Points(r.ImbalanceBefore)+" -> "+page.Points(*r.ImbalanceAfter)+" points")
	if len(r.Violations) > 0 {
		printField(w, "Violations", page.Count(constraints.CountViolations(r.Violations))+" at the end")
		printViolations(w, r.Violations)
	}
	if begun && r.Left+promoting == 0 {
		fmt.Fprintln(w, "\nThe plan is done.")
	} else {
		fmt.Fprintf(w, "\n%s is safe at every step.\n", subject)
	}
}

func printProgress(w io.Writer, r *progress.Report) {
	printField(w, "Progress", page.Counted(r.Done, "move")+" done, "+page.Counted(r.Left, "move")+" left"+ifAny(r.Gone, "no longer needed"))
	for _, wave := range r.Waves {
		state := "done"
		if wave.Left > 0 {
			state = page.Count(wave.Left) + " of " + page.Counted(wave.Done+wave.Left+wave.Gone, "move") + " left"
		}
		printField(w, "Wave "+strconv.Itoa(wave.Wave), state)
		if wave.Left == 0 || wave.Done == 0 {
			continue
		}
		var left []string
		for _, row := range r.Plan {
			if row.Wave == wave.Wave && row.State == progress.Left {
				left = append(left, model.Printable(row.Shard)+" from "+nameOrMissing(row.From)+" to "+model.Printable(row.To))
			}
		}
		printSome(w, left, 0)
	}
}

// printSome writes the first items, one to a line, and counts the rest with those already left out.
func printSome[T any](w io.Writer, items []T, leftOut int) {
	shown := min(len(items), listedLines)
	for _, item := range items[:shown] {
		fmt.Fprintf(w, "  %v\n", item)
	}
	if rest := len(items) - shown + leftOut; rest > 0 {
		fmt.Fprintf(w, "  and %s more\n", page.Count(rest))
	}
}
