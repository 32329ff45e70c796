package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/sra/sra/internal/engine/rest"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/model"
)

// undo asks for no confirmation: it only puts back what a run changed, and is typed in a hurry.
func (f *applyFlags) undo(cmd *cobra.Command) error {
	driver, leftovers, err := f.findLeftovers(cmd)
	if err != nil {
		return err
	}
	if err := leftovers.Abort(cmd.Context(), driver); err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, leftovers)
	}
	out := cmd.OutOrStdout()
	if leftovers.None() {
		fmt.Fprintln(out, "No run has left anything to undo.")
	} else if leftovers.Paused {
		fmt.Fprintln(out, "The balancer's settings are restored. Copies that have moved stay, unless the balancer moves them.")
	}
	printFlights(out, "Cancelled:", leftovers.Cancel)
	printFlights(out, "Still in flight, and left to end:", leftovers.InFlight)
	return nil
}

// findLeftovers has no plan to name the engine. Solr knows none of OpenSearch's paths.
func (f *applyFlags) findLeftovers(cmd *cobra.Command) (execute.Driver, *execute.Leftovers, error) {
	driver, err := connectOpenSearch(f.connection)
	if err != nil {
		return nil, nil, err
	}
	leftovers, err := execute.FindLeftovers(cmd.Context(), driver)
	if reply, answered := errors.AsType[*rest.StatusError](err); !answered || reply.Status != http.StatusNotFound {
		return driver, leftovers, err
	}
	driver, notSolr := connectSolr(f.connection, func(node, core string) {
		cmd.PrintErrf("Node %s is down, so the folder %s stays on its disk; delete it there.\n", model.Printable(node), model.Printable(core))
	})
	if notSolr == nil {
		leftovers, notSolr = execute.FindLeftovers(cmd.Context(), driver)
		if notSolr == nil {
			return driver, leftovers, nil
		}
	}
	return nil, nil, errors.Join(notSolr, err)
}

func printFlights(out io.Writer, heading string, flights []execute.Flight) {
	if len(flights) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, flight := range flights {
		fmt.Fprintf(out, "  %s to %s\n", model.Printable(flight.Shard), flight.To)
	}
}
