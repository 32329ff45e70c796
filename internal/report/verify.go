package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/internal/report/page"
)

// WordDrift writes the message of each change, as in "2 shards resized: a, b; most of all b, from 60 to 62 disk".
func WordDrift(drift []progress.Change) {
	for i, change := range drift {
		var names []string
		for _, id := range change.IDs {
			names = append(names, name(id))
		}
		if change.Count > len(names) {
			names = append(names, "...")
		}
		things, verb, _ := strings.Cut(change.Kind, "s_")
		drift[i].Message = page.Counted(change.Count, things) + " " + verb + ": " + strings.Join(names, ", ")
		if most := change.Largest; most != nil {
			format := most.Resource.FormatValue
			from, to := format(most.From), format(most.To)
			if from == to {
				drift[i].Message += "; all by very little"
			} else {
				drift[i].Message += fmt.Sprintf("; most of all %s, from %s to %s", name(most.Shard), from, amountOf(most.Resource, to))
			}
		}
	}
}

// PrintVerification writes the answer of sra verify for a terminal.
func PrintVerification(w io.Writer, r *progress.Report) {
	page.Field(w, "Snapshot", map[progress.Age]string{
		progress.Same:    "the one that the plan was made for",
		progress.Newer:   "not the one that the plan was made for",
		progress.Unknown: "of unknown age, as the result records no fingerprint",
	}[r.Snapshot])
	page.Field(w, "Plan", page.Counted(r.Moves, "move")+" in "+page.Counted(len(r.Waves), "wave"))
	begun := r.Left < r.Moves
	if begun {
		printProgress(w, r)
	}
	promoting := r.PromotionsLeft()
	if all := len(r.Promotions); all > 0 {
		page.Field(w, "Promotions", page.Count(all-promoting)+" done, "+page.Count(promoting)+" left")
		begun = begun || promoting < all
	}
	for _, change := range r.Drift {
		page.Field(w, "Drift", change.Message)
	}
	for _, note := range r.Notes {
		page.Field(w, "Note", note)
	}
	subject := "The plan"
	if begun && r.Left+promoting > 0 {
		subject = "The rest of the plan"
	}
	if !r.Safe {
		fmt.Fprintf(w, "\n%s does not verify:\n", subject)
		page.List(w, r.Faults, r.MoreFaults)
		return
	}
	page.Field(w, "Imbalance", page.Points(r.ImbalanceBefore)+" -> "+page.Points(*r.ImbalanceAfter)+" points")
	if len(r.Violations) > 0 {
		page.Field(w, "Violations", page.Count(constraints.CountViolations(r.Violations))+" at the end")
		printViolations(w, r.Violations)
	}
	if begun && r.Left+promoting == 0 {
		fmt.Fprintln(w, "\nThe plan is done.")
	} else {
		fmt.Fprintf(w, "\n%s is safe at every step.\n", subject)
	}
}

func printProgress(w io.Writer, r *progress.Report) {
	page.Field(w, "Progress", page.Counted(r.Done, "move")+" done, "+page.Counted(r.Left, "move")+" left"+ifAny(r.Gone, "no longer needed"))
	for _, wave := range r.Waves {
		state := "done"
		if wave.Left > 0 {
			state = page.Count(wave.Left) + " of " + page.Counted(wave.Done+wave.Left+wave.Gone, "move") + " left"
		}
		page.Field(w, "Wave "+strconv.Itoa(wave.Wave), state)
		if wave.Left == 0 || wave.Done == 0 {
			continue
		}
		var left []string
		for _, row := range r.Plan {
			if row.Wave == wave.Wave && row.State == progress.Left {
				left = append(left, name(row.Shard)+" from "+page.Name(row.From)+" to "+name(row.To))
			}
		}
		page.List(w, left, 0)
	}
}
