package report

import (
	"fmt"
	"io"

	"github.com/sra/sra/datasets"
)

// Import prints what kind of plan an import asks for, what it did and what it assumed.
func Import(w io.Writer, origin *datasets.Origin, notes []string) {
	if origin.Lasting {
		fmt.Fprintln(w, "Plans will keep shard counts even, so that the cluster's balancer leaves them alone; --plan free lifts that.")
	} else if origin.Kind == datasets.OpenSearch { // Solr has no balancer
		fmt.Fprintln(w, "Plans may leave shard counts uneven, so keep the cluster's balancer off; --plan lasting avoids that.")
	}
	for _, note := range notes {
		fmt.Fprintln(w, "Note:", note)
	}
	for _, assumption := range origin.Assumptions {
		fmt.Fprintln(w, "Assumed:", assumption)
	}
}
