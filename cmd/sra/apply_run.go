package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/journal"
	"github.com/sra/sra/internal/report/live"
	"github.com/sra/sra/model"
)

// keepingJournal does a job, and records it in the folder of --dir unless it only looks.
func (f *applyFlags) keepingJournal(cmd *cobra.Command, job func() error) (err error) {
	f.journal, err = journal.Open(f.dir, newLogger(cmd))
	if err != nil {
		return err
	}
	f.options.Audit = f.journal.Audit
	err = job()
	if f.status {
		return errors.Join(err, f.journal.Release())
	}
	return errors.Join(err, f.journal.Close(err))
}

// apply says what a run would do, asks, and runs. It words all that for people, but prints no JSON.
// The status is nil if the cluster could not be read, and so is then the outcome.
func (f *applyFlags) apply(cmd *cobra.Command, plan *execute.Plan) (*execute.Status, *execute.Outcome, error) {
	driver, err := connectDriver(plan.Engine(), f.connection, f.journal.Audit, nil)
	if err != nil {
		return nil, nil, err
	}
	status, err := plan.Status(cmd.Context(), driver)
	if err != nil {
		return nil, nil, err
	}
	f.journal.Found(status.Paused, status.PausedSince)
	// Even a plan that cannot run must end the pause that a crashed run left.
	runs := !f.status && !status.Finished() && (status.Obstacle == nil || status.Passing || status.Paused)
	if !f.asJSON {
		live.Status(cmd.OutOrStdout(), status, f.options.Window)
	} else if runs && !f.yes {
		live.Status(cmd.ErrOrStderr(), status, f.options.Window)
	}
	outcome, err := status.Idle(), status.Obstacle
	if runs {
		err = f.confirm(cmd)
	}
	if runs && err == nil {
		outcome, err = f.carryOut(cmd, plan, driver)
	}
	if runs && err == nil && !f.asJSON {
		live.Outcome(cmd.OutOrStdout(), outcome, status.Allocates)
	}
	f.journal.Ran(outcome)
	return status, outcome, err
}

func (f *applyFlags) carryOut(cmd *cobra.Command, plan *execute.Plan, driver execute.Driver) (*execute.Outcome, error) {
	// Unless the signal is caught, a note to a closed pipe kills the process with the balancer paused.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	bar := startProgress(cmd)
	defer bar.Stop()
	f.options.Note = bar.Notef
	f.options.Observe = func(p execute.Progress) {
		f.journal.Observe(p)
		bar.Update("copying", float64(p.Copied)/float64(max(1, p.Bytes)), live.Progress(p))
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
	driver, err := connectDriver(engine, f.connection, f.journal.Audit, func(node, core string) {
		cmd.PrintErrf("Node %s is down, so the folder %s stays on its disk; delete it there.\n", model.Printable(node), model.Printable(core))
	})
	if err != nil {
		return err
	}
	leftovers, err := execute.FindLeftovers(cmd.Context(), driver)
	if err != nil {
		return err
	}
	f.journal.Found(leftovers.Paused, leftovers.PausedSince)
	if err := leftovers.Abort(cmd.Context(), driver, f.journal.Audit); err != nil {
		return err
	}
	f.journal.Ran(&execute.Outcome{Finished: true, Restored: true})
	return answer(cmd, f.asJSON, leftovers, live.Aborted)
}
