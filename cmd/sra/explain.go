package main

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

func newExplainCommand() *cobra.Command {
	var (
		view           snapshotView
		shard, machine string
	)
	cmd := &cobra.Command{
		Use:   "explain SNAPSHOT (--shard ID | --machine ID)",
		Short: "Say what blocks a shard, or keeps a machine from the target",
		Example: `  sra explain cluster --shard logs-3-r1
  sra explain result/after --machine node-7`,
		Args: arguments("[SNAPSHOT]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := view.read(cmd, optionalDir(args))
			if err != nil {
				return err
			}
			cluster, format := diagnose.Snapshot(snapshot.Problem, view.options), formatsOf(snapshot.Problem)
			if cmd.Flag("shard").Changed {
				s, found := snapshot.Problem.FindShard(shard)
				if !found {
					return usagef("the snapshot has no shard %q", shard)
				}
				return answer(cmd, view.asJSON, cluster.Shard(s), format.printShard)
			}
			selected := snapshot.Problem.SelectMachines(machine)
			if len(selected) == 0 {
				return usagef("the snapshot has no machine %q; %s", machine, snapshot.Problem.SelectorHint(machine))
			} else if len(selected) > 1 {
				return usagef("%q names %d machines; give one, such as %s", machine, len(selected), snapshot.Problem.MachineName(selected[0]))
			}
			return answer(cmd, view.asJSON, cluster.Machine(selected[0]), format.printMachine)
		},
	}
	cmd.Flags().StringVar(&shard, "shard", "", "ask every machine to take the shard `ID`")
	cmd.Flags().StringVar(&machine, "machine", "", "say why the machine `ID` is off target")
	require(cmd, "shard", "machine")
	cmd.MarkFlagsMutuallyExclusive("shard", "machine")
	view.addFlags(cmd, "max-utilization", "fill-limit", "no-exchange", "no-promotions", "min-gain", "pure")
	return cmd
}

func (format formats) printShard(w io.Writer, r *diagnose.ShardReport) {
	place := "unassigned"
	if r.Machine != "" {
		place = "on " + model.Printable(r.Machine)
	}
	var demand []string
	for _, resource := range slices.Sorted(maps.Keys(r.Demand)) {
		demand = append(demand, format[resource](r.Demand[resource])+" "+model.Printable(resource))
	}
	printField(w, "Shard", model.Printable(r.Shard)+", "+place)
	printField(w, "Demand", strings.Join(demand, ", "))
	if r.Role != "" {
		printField(w, "Role", r.Role)
	}
	printField(w, "Accepted", "by "+page.Count(r.Accepting)+" of "+page.Counted(r.Candidates, "other machine"))
	printField(w, "Verdict", r.Message)
	var refusals, misses, destinations [][]string
	for _, refusal := range r.Refusals {
		refusals = append(refusals, []string{refusal.Rule.Words(), nameOrMissing(refusal.Resource), page.Count(refusal.Machines), refusal.Example})
	}
	for _, miss := range r.NearestMisses {
		misses = append(misses, []string{model.Printable(miss.Machine), model.Printable(miss.Resource), miss.Rule.Words(), miss.Message})
	}
	for _, to := range r.Destinations {
		name := model.Printable(to.Machine)
		if to.Borrowed {
			name += " (borrowed)"
		}
		destinations = append(destinations, []string{name, page.Points(to.Gain), page.Points(r.Price)})
	}
	printTable(w, "refused by\tresource\tmachines\tfor example", refusals)
	printTable(w, "nearest miss\tresource\tlimit\troom", misses)
	printTable(w, "best destination\tgain\tprice of the move", destinations)
}

func (format formats) printMachine(w io.Writer, r diagnose.MachineReport) {
	printField(w, "Machine", model.Printable(r.Machine)+", "+page.Counted(r.Shards, "shard")+ifAny(r.Primaries, "of them primary"))
	printField(w, "Imbalance", page.Points(r.Imbalance)+" points")
	printField(w, "Why", r.Cause.Message)
	var rows [][]string
	for _, resource := range r.Resources {
		rows = append(rows, []string{
			model.Printable(resource.Resource), format[resource.Resource](resource.Load), orMissing(resource.Free, format[resource.Resource]),
			page.Percent(resource.Utilization), page.Percent(resource.Target),
		})
	}
	printTable(w, "resource\tload\troom for arrivals\tutilization\ttarget", rows)
}
