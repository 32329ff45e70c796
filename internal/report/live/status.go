// Package live words what a run on a live cluster will do, is doing and has done.
package live

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

const stepsShown = 20

// Status says what is done, and what a run would do within the window, unless that is 0.
func Status(out io.Writer, s *execute.Status, window time.Duration) {
	fmt.Fprintf(out, "Cluster %s is %s. Of %s: %d done, %d in flight, %d to send.\n",
		model.Printable(s.Cluster), s.Health, page.Counted(s.Moves, "move"), s.Done, s.Running, s.Moves-s.Done-s.Running-len(s.Dropped))
	if s.Paused {
		fmt.Fprintln(out, "Its balancer is paused by a run that has not finished. A new run takes over and restores it; --abort only restores it.")
	}
	switch {
	case s.Passing:
		fmt.Fprintf(out, "No move can start yet: %v. A run waits for that to pass.\n", s.Obstacle)
		return
	case s.Obstacle != nil:
		fmt.Fprintln(out, "The rest of the plan cannot run.")
		return
	case s.Finished():
		fmt.Fprintln(out, "Nothing is left to do.")
		printReleased(out, s.Released, s.Allocates)
		return
	}
	printSteps(out, s.Left)
	printDropped(out, "The cluster has changed, so a run drops %s:", s.Dropped)
	fmt.Fprintln(out, "\nA run will:")
	if s.Allocates {
		fmt.Fprintln(out, "  pause the cluster's balancer")
	}
	printNodes(out, "  lift the exclusion of %s\n", s.Admit)
	if len(s.Left) > 0 {
		fmt.Fprintf(out, "  copy %s in %s, at most %d at once and %d on a node\n", byteSize(s.BytesLeft), page.Counted(len(s.Left), "move"), s.Caps.Total, s.Caps.PerNode)
	}
	if s.Corrective > 0 {
		fmt.Fprintf(out, "  with %d of them, fetch planned copies that the cluster has moved since the last run\n", s.Corrective)
	}
	if s.SecondsLeft > 0 {
		fmt.Fprintf(out, "  take about %s for that, within those caps and the cluster's limit on recoveries\n", wholeSeconds(s.SecondsLeft))
	}
	if s.Promotions > 0 {
		fmt.Fprintf(out, "  then make up to %s, each of which fails writes to its shard for a moment\n", page.Counted(s.Promotions, "promotion"))
	}
	if window > 0 {
		fmt.Fprintf(out, "  leave to the next run what would not end within %s\n", page.Duration(window.Seconds()))
	}
	if !s.Allocates {
		printNodes(out, "  clear of any newer shards: %s\n", s.Exclude)
		return
	}
	printNodes(out, "  clear of any newer shards, then exclude from allocation: %s\n", s.Exclude)
	fmt.Fprintln(out, "  restore the balancer's settings")
}

func printSteps(out io.Writer, steps []execute.Step) {
	if len(steps) == 0 {
		return
	}
	table := page.NewTable("wave", "shard", "from", "to", "size")
	for _, step := range steps[:min(len(steps), stepsShown)] {
		table.AddRow(page.Count(step.Wave), step.Shard, step.From, step.To, byteSize(step.Bytes))
	}
	fmt.Fprint(out, "\n", table.Text())
	if rest := len(steps) - stepsShown; rest > 0 {
		fmt.Fprintf(out, "and %d more; --status --json lists all\n", rest)
	}
}

func printReleased(out io.Writer, names []string, excluded bool) {
	if excluded {
		printNodes(out, "Empty and excluded, and ready to be given back: %s\n", names)
	} else {
		printNodes(out, "Empty, but this engine cannot exclude a node, so stop now: %s\n", names)
	}
}

func printNodes(out io.Writer, format string, names []string) {
	if len(names) > 0 {
		fmt.Fprintf(out, format, strings.Join(names, ", "))
	}
}

func printDropped(out io.Writer, heading string, dropped []execute.Dropped) {
	if len(dropped) > 0 {
		fmt.Fprintf(out, "\n"+heading+"\n", page.Counted(len(dropped), "move"))
		page.List(out, dropped, 0)
	}
}
