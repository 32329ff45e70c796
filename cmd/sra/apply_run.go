package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/report/live"
	"github.com/sra/sra/model"
)

func (f *applyFlags) carryOut(cmd *cobra.Command, plan *execute.Plan, driver execute.Driver) (*execute.Outcome, error) {
	// Unless the signal is caught, a note to a closed pipe kills the process with the balancer paused.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	bar := startProgress(cmd)
	defer bar.stop()
	f.options.Note = bar.notef
	f.options.Observe = func(p execute.Progress) {
		bar.update("copying", float64(p.Copied)/float64(max(1, p.Bytes)), live.Progress(p))
	}
	// A run can take hours, and a dropped terminal must end it as cleanly as an interrupt.
	ctx, stop := cmd.Context(), func() {}
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	defer stop()
	return plan.Run(ctx, driver, f.options)
}

// undo asks for no confirmation: it only puts back what a run changed, and is typed in a hurry.
func (f *applyFlags) undo(cmd *cobra.Command) error {
	engine, err := detectEngine(cmd.Context(), f.connection)
	if err != nil {
		return err
	}
	driver, err := connectDriver(engine, f.connection, func(node, core string) {
		cmd.PrintErrf("Node %s is down, so the folder %s stays on its disk; delete it there.\n", model.Printable(node), model.Printable(core))
	})
	if err != nil {
		return err
	}
	leftovers, err := execute.FindLeftovers(cmd.Context(), driver)
	if err != nil {
		return err
	}
	if err := leftovers.Abort(cmd.Context(), driver); err != nil {
		return err
	}
	return answer(cmd, f.asJSON, leftovers, live.Aborted)
}
