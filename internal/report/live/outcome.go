package live

import (
	"fmt"
	"io"
	"time"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Outcome says what a run has done. allocates is as in its status.
func Outcome(out io.Writer, outcome *execute.Outcome, allocates bool) {
	made := fmt.Sprintf("%s, %s, in %s", page.Counted(outcome.Moves, "move"), byteSize(outcome.Bytes), wholeSeconds(outcome.Seconds))
	if outcome.Promotions > 0 {
		made = page.Counted(outcome.Promotions, "promotion") + " and " + made
	}
	printDropped(out, "The cluster had changed, so the run dropped %s:", outcome.Dropped)
	if outcome.TakenBack > 0 {
		fmt.Fprintf(out, "\nIt took back %s, as the other half of a swap could not follow.\n", page.Counted(outcome.TakenBack, "move"))
	}
	if !outcome.Finished {
		fmt.Fprintf(out, "\nStopped for the window after %s. Run it again for the rest: %s, %s.\n",
			made, page.Counted(outcome.MovesLeft, "move"), byteSize(outcome.BytesLeft))
		if outcome.Advice != "" {
			fmt.Fprintln(out, outcome.Advice)
		}
		return
	}
	if allocates {
		made += ". The balancer's settings are restored"
	}
	fmt.Fprintf(out, "\nDone: %s.\n", made)
	printReleased(out, outcome.Released, allocates)
}

// Progress describes a run under way, in a few words.
func Progress(p execute.Progress) string {
	detail := fmt.Sprintf("%s of %s", byteSize(p.Copied), byteSize(p.Bytes))
	switch {
	case p.WaitsFor != "":
		detail += ", waiting for " + p.WaitsFor
	case p.TimeLeft > 0:
		detail += fmt.Sprintf(", about %s left", wholeSeconds(p.TimeLeft.Seconds()))
	}
	return fmt.Sprintf("%s, %d of %d moves, %d in flight", detail, p.Landed, p.Moves, p.Running)
}

func byteSize(bytes int64) string { return model.FormatBytes(float64(bytes)) }

func wholeSeconds(seconds float64) time.Duration {
	return max(time.Second, time.Duration(seconds*float64(time.Second)).Round(time.Second))
}

// Aborted says what was undone.
func Aborted(out io.Writer, leftovers *execute.Leftovers) {
	if leftovers.None() {
		fmt.Fprintln(out, "No run has left anything to undo.")
	} else if leftovers.Paused {
		fmt.Fprintln(out, "The balancer's settings are restored. Copies that have moved stay, unless the balancer moves them.")
	}
	printFlights(out, "Cancelled:", leftovers.Cancel)
	printFlights(out, "Still in flight, and left to end:", leftovers.InFlight)
}

func printFlights(out io.Writer, heading string, flights []execute.Flight) {
	if len(flights) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, flight := range flights {
		fmt.Fprintf(out, "  %s to %s\n", model.Printable(flight.Shard), flight.To)
	}
}
