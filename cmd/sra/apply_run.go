package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func (f *applyFlags) carryOut(cmd *cobra.Command, plan *execute.Plan, driver execute.Driver) error {
	// Unless the signal is caught, a note to a closed pipe kills the process with the balancer paused.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	bar := startProgress(cmd)
	defer bar.stop()
	f.options.Note = bar.notef
	f.options.Observe = func(p execute.Progress) {
		bar.update("copying", float64(p.Copied)/float64(max(1, p.Bytes)), describeProgress(p))
	}
	// A run can take hours, and a dropped terminal must end it as cleanly as an interrupt.
	ctx, stop := cmd.Context(), func() {}
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	defer stop()
	outcome, err := plan.Run(ctx, driver, f.options)
	bar.stop()
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return printJSON(cmd, outcome)
	}
	out := cmd.OutOrStdout()
	made := fmt.Sprintf("%s, %s, in %s", page.Counted(outcome.Moves, "move"), byteSize(outcome.Bytes), wholeSeconds(outcome.Seconds))
	if outcome.Promotions > 0 {
		made = page.Counted(outcome.Promotions, "promotion") + " and " + made
	}
	if !outcome.Finished {
		fmt.Fprintf(out, "\nStopped for the window after %s. Run it again for the rest: %s, %s.\n",
			made, page.Counted(outcome.MovesLeft, "move"), byteSize(outcome.BytesLeft))
		if outcome.Advice != "" {
			fmt.Fprintln(out, outcome.Advice)
		}
		return nil
	}
	if _, allocates := driver.(execute.Allocator); allocates {
		made += ". The balancer's settings are restored"
	}
	fmt.Fprintf(out, "\nDone: %s.\n", made)
	printReleased(out, outcome.Released, driver)
	return nil
}

func describeProgress(p execute.Progress) string {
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
