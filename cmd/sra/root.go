package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sra/sra/planner"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sra",
		Short: "Plan shard rebalances that are safe at every step",
		Long: `Plan shard rebalances that are safe at every step.

Exit status: 0 done; 1 the run failed; 2 wrong usage or input; 3 a safe plan was
written but violations remain; 4 a plan does not verify.`,
		Example: `  sra import opensearch --url https://search.example.com:9200 --out snapshot
  sra solve snapshot --out result
  sra apply result --url https://search.example.com:9200`,
		Version:       planner.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addOutputFlags(root.PersistentFlags())
	groupFlagsInHelp(root)

	addGroup(root, "Plan:", newSolveCommand())
	addGroup(root, "Check:", newInspectCommand(), newExplainCommand(), newVerifyCommand(), newWhatifCommand(), newBoundCommand())
	addGroup(root, "Get a snapshot:", newGenerateCommand(), newImportCommand())
	addGroup(root, "Carry a plan out:", newApplyCommand(), newRebalanceCommand())
	addGroup(root, "Study:", newAdviseCommand(), newBenchCommand())

	root.SetFlagErrorFunc(suggestFlag)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = refuseUnknownTopic
	}
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// runCommand runs the command line and reports its error. An error that comes before a subcommand's
// RunE is one of usage.
func runCommand(ctx context.Context, root *cobra.Command) exitStatus {
	stdout := &plainWriter{to: os.Stdout}
	root.SetOut(stdout)
	root.SetErr(&plainWriter{to: os.Stderr})
	started := false
	walk(root, func(cmd *cobra.Command) {
		cmd.Flags().SortFlags = false
		guardFlags(cmd)
		if !cmd.Runnable() && cmd.HasParent() {
			cmd.Args, cmd.RunE = needSubcommand, func(*cobra.Command, []string) error { return nil }
		}
		if work := cmd.RunE; work != nil {
			if cmd.Args != nil {
				cmd.Args = cobra.MatchAll(applyConfig, cmd.Args) // which may require a flag
			}
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return profiled(cmd, func() error { return work(cmd, args) })
			}
		}
	})
	cmd, _, _ := root.Find(os.Args[1:]) // ExecuteContextC reports an unknown command
	err := refuseSingleDash(cmd, os.Args[1:])
	if err == nil {
		cmd, err = root.ExecuteContextC(ctx)
	}
	_, silent := errors.AsType[exitStatus](err)
	if stdout.failed != nil && (err == nil || silent) { // the answer was lost
		err, silent, started = stdout.failed, false, true
	}
	if err == nil {
		return exitDone
	}
	if !started {
		cmd.PrintErrf("sra: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	status := statusOf(err)
	switch {
	case silent:
	case logging(cmd):
		newLogger(cmd).Error(err.Error(), "exit_status", int(status))
	default:
		cmd.PrintErrf("sra: %v\n", err)
	}
	return status
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}

// needSubcommand refuses a command that only groups others. Cobra would print help and exit 0.
func needSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return fmt.Errorf("%s needs one of %q", cmd.Name(), names)
}
