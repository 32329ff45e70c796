package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/opensearch/driver"
	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/journal"
)

type applyFlags struct {
	connection                        rest.Config
	caps                              execute.Caps
	options                           execute.Options
	yes, status, print, abort, asJSON bool
	dir                               string
	journal                           *journal.Journal
}

func newApplyCommand() *cobra.Command {
	f := applyFlags{options: execute.DefaultOptions()}
	cmd := &cobra.Command{
		Use:   "apply RESULT --url URL",
		Short: "Carry a plan out on an OpenSearch, Elasticsearch or SolrCloud cluster",
		Long: `Carry out the plan in RESULT on the cluster that its snapshot was imported from.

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
			return arguments("RESULT")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.status || f.print { // they may be run beside the job that holds the folder
				f.dir = ""
			}
			return f.keepingJournal(cmd, func() error {
				if f.abort {
					return f.undo(cmd)
				}
				return f.run(cmd, args[0])
			})
		},
	}
	flags := cmd.Flags()
	f.addFlags(flags)
	flags.StringVar(&f.dir, "dir", "", "keep an audit log and metrics.prom in `DIR`")
	flags.BoolVar(&f.print, "print", false, "only print the bodies for the reroute API, one a line; needs no cluster")
	flags.Var(timeFlag{value: &f.options.Window}, "window", "start no copy that would not end within this time, and leave the rest to the next run")
	flags.Var(countFlag{&f.caps.Total}, "max-concurrent", "keep at most `N` copies in flight; by default as the plan was timed")
	flags.Var(countFlag{&f.caps.PerNode}, "max-per-node", "keep at most `N` copies in flight to or from one node; by default as the plan was timed")
	cmd.MarkFlagsOneRequired("url", "print")
	cmd.MarkFlagsMutuallyExclusive("yes", "status", "print")
	cmd.MarkFlagsMutuallyExclusive("abort", "status", "print")
	return cmd
}

// addFlags binds the flags that rebalance has too.
func (f *applyFlags) addFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask for confirmation")
	flags.BoolVar(&f.status, "status", false, "only report what is done and what is left")
	flags.BoolVar(&f.abort, "abort", false, "only undo what an earlier run left in the cluster; needs no plan")
	flags.Var(timeFlag{value: &f.options.Stall}, "stall-timeout", "wait this long for a copy that makes no progress, or for a node that is away")
	addJSONFlag(flags, &f.asJSON)
	addConnectionFlags(flags, &f.connection)
}

func (f *applyFlags) run(cmd *cobra.Command, dir string) error {
	plan, err := execute.Load(dir, f.caps)
	if err != nil {
		return err
	}
	if f.print {
		return printBodies(cmd, plan)
	}
	status, outcome, err := f.apply(cmd, plan)
	switch {
	case !f.asJSON:
		return err
	case f.status && status != nil:
		return errors.Join(printJSON(cmd, status), err)
	case err != nil:
		return err
	}
	return printJSON(cmd, outcome)
}

func printBodies(cmd *cobra.Command, plan *execute.Plan) error {
	if plan.Engine() != datasets.OpenSearch {
		return usagef("--print has nothing to print for %s, where no single request moves a copy safely; --status lists the moves", plan.Engine())
	}
	for _, batch := range plan.Batches() {
		if err := json.NewEncoder(cmd.OutOrStdout()).Encode(driver.Body(batch)); err != nil {
			return err
		}
	}
	return nil
}

func (f *applyFlags) confirm(cmd *cobra.Command) error {
	if f.yes {
		return nil
	}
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
