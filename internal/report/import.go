package report

import (
	"fmt"
	"io"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/engine/importing"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// handOver tells how to stop Elasticsearch's balancer from weighing anything but counts.
const handOver = "to hand the job to sra, set cluster.routing.allocation.balance.disk_usage and cluster.routing.allocation.balance.write_load to 0"

// Written says what the snapshot in dir holds.
func Written(w io.Writer, dir string, p *model.Problem) {
	borrowed := len(p.Borrowed())
	fmt.Fprintf(w, "Wrote %s: %d shards on %d machines, %d exchangeable, %s.\n",
		model.Printable(dir), len(p.Shards), len(p.Machines)-borrowed, borrowed, page.Counted(len(p.Resources), "resource"))
}

// Import prints what kind of plan an import asks for, what it did and what it assumed.
func Import(w io.Writer, imported *importing.Imported) {
	origin := &imported.Origin
	if origin.Lasting {
		fmt.Fprintln(w, "Plans will keep shard counts even, so that the cluster's balancer leaves them alone; --plan free lifts that.")
	} else if imported.Problem.ResourceNamed(model.CountResource) >= 0 {
		fmt.Fprintln(w, "Plans will keep shard counts about even, as new indexes go to the nodes with the fewest.")
	} else if origin.Kind == datasets.OpenSearch { // Solr has no balancer
		fmt.Fprintln(w, "Plans may leave shard counts uneven, so keep the cluster's balancer off; --plan lasting avoids that.")
	}
	if imported.Problem.ResourceNamed(model.BalancerResource) >= 0 {
		fmt.Fprintln(w, "They will also keep to its weights for bytes and write load, which may leave little to gain; "+handOver+".")
	}
	for _, note := range imported.Notes {
		fmt.Fprintln(w, "Note:", note)
	}
	for _, assumption := range origin.Assumptions {
		fmt.Fprintln(w, "Assumed:", assumption)
	}
}
