package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/engine/opensearch/driver"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/report/live"
)

type applyFlags struct {
	connection                        rest.Config
	caps                              execute.Caps
	options                           execute.Options
	yes, status, print, abort, asJSON bool
}

func newApplyCommand() *cobra.Command {
	f := applyFlags{caps: execute.DefaultCaps(), options: execute.DefaultOptions()}
	cmd := &cobra.Command{
		Use:   "apply DIR --url URL",
		Short: "Carry a plan out on an OpenSearch, Elasticsearch or SolrCloud cluster",
		Long: `Carry out the plan in DIR on the cluster that its snapshot was imported from.

It shows what it would do, and changes nothing until you confirm. It pauses the
cluster's balancer meanwhile, and ends by excluding the emptied nodes; Solr needs
no pause and has no exclusion. If it is stopped, run it again to resume, or with
--abort to undo what it left.

` + credentialsHelp,
		Example: `  sra apply result --url https://search.example.com:9200
  sra apply result --url https://search.example.com:9200 --status
  sra apply result --url https://a.example.com:9200 --url https://b.example.com:9200 --window 4h --yes
  sra apply --abort --url https://search.example.com:9200
  sra apply result --print > bodies.jsonl`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.abort && len(args) <= 1 { // whoever adds --abort to the last command line means the same
				return nil
			}
			return arguments("DIR")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.abort {
				return f.undo(cmd)
			}
			err := f.run(cmd, args[0])
			if _, stale := errors.AsType[*execute.StaleError](err); stale {
				return withStatus(exitUnverified, err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask for confirmation")
	flags.BoolVar(&f.status, "status", false, "only report what is done and what is left")
	flags.BoolVar(&f.print, "print", false, "only print the bodies for the reroute API, one a line; needs no cluster")
	flags.BoolVar(&f.abort, "abort", false, "undo what an earlier run left in the cluster; needs no DIR")
	flags.DurationVar(&f.options.Window, "window", 0, "start no copy that would not end within this time, and leave the rest to the next run")
	flags.IntVar(&f.caps.Total, "max-concurrent", f.caps.Total, "keep at most `N` copies in flight; by default as the plan was timed")
	flags.IntVar(&f.caps.PerNode, "max-per-node", f.caps.PerNode, "keep at most `N` copies in flight to or from one node; by default as the plan was timed")
	flags.DurationVar(&f.options.Stall, "stall-timeout", f.options.Stall, "give up a copy that has made no progress for this long")
	addJSONFlag(flags, &f.asJSON)
	addConnectionFlags(flags, &f.connection)
	cmd.MarkFlagsOneRequired("url", "print")
	cmd.MarkFlagsMutuallyExclusive("yes", "status", "print")
	cmd.MarkFlagsMutuallyExclusive("abort", "status", "print")
	return cmd
}

func (f *applyFlags) run(cmd *cobra.Command, dir string) error {
	switch {
	case f.caps.Total < 1 || f.caps.PerNode < 1:
		return usagef("--max-concurrent and --max-per-node need 1 or more")
	case f.options.Stall <= 0 || f.options.Window <= 0 && cmd.Flags().Changed("window"):
		return usagef("--window and --stall-timeout need a positive duration")
	}
	if !cmd.Flags().Changed("max-concurrent") {
		f.caps.Total = 0
	}
	if !cmd.Flags().Changed("max-per-node") {
		f.caps.PerNode = 0
	}
	plan, err := execute.Load(dir, f.caps)
	if err != nil {
		return err
	}
	if f.print {
		return printBodies(cmd, plan)
	}
	driver, err := connectDriver(plan.Engine(), f.connection, nil)
	if err != nil {
		return err
	}
	status, err := plan.Status(cmd.Context(), driver)
	if err != nil {
		return err
	}
	switch {
	case !f.asJSON:
		live.Status(cmd.OutOrStdout(), status, f.options.Window)
	case f.status:
		return errors.Join(printJSON(cmd, status), status.Obstacle)
	case status.Finished():
		return printJSON(cmd, execute.Outcome{Released: status.Released, Finished: true})
	case !f.yes:
		live.Status(cmd.ErrOrStderr(), status, f.options.Window)
	}
	// Even a plan that cannot run must end the pause that a crashed run left.
	if f.status || status.Finished() || status.Obstacle != nil && !status.Paused {
		return status.Obstacle
	}
	if !f.yes {
		if err := confirm(cmd); err != nil {
			return err
		}
	}
	outcome, err := f.carryOut(cmd, plan, driver)
	if err != nil {
		return err
	}
	return answer(cmd, f.asJSON, outcome, func(w io.Writer, o *execute.Outcome) { live.Outcome(w, o, status.Allocates) })
}

func printBodies(cmd *cobra.Command, plan *execute.Plan) error {
	if plan.Engine() != openSearchEngine {
		return usagef("--print has nothing to print for %s, where no single request moves a copy safely; --status lists the moves", plan.Engine())
	}
	for _, batch := range plan.Batches() {
		if err := json.NewEncoder(cmd.OutOrStdout()).Encode(driver.Body(batch)); err != nil {
			return err
		}
	}
	return nil
}

func confirm(cmd *cobra.Command) error {
	cmd.PrintErr("Go ahead? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	cmd.PrintErrln()
	return usagef("not confirmed, so nothing was changed; a job confirms with --yes")
}
