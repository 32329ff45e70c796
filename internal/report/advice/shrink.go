package advice

import (
	"fmt"
	"io"
	"strings"

	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Retirement writes which machines can go, and the summary of their drain, for a terminal of that width.
func Retirement(w io.Writer, r *advise.Retirement, width int) {
	const named = 12
	table := page.NewTable("pool", "machines", "retire", "at most", "")
	for _, pool := range r.Pools {
		names := strings.Join(pool.Retire[:min(len(pool.Retire), named)], ", ")
		if len(pool.Retire) > named {
			names += " and " + page.Count(len(pool.Retire)-named) + " more (--json)"
		}
		table.AddRow(page.Name(pool.Pool), page.Count(pool.Machines), page.Count(len(pool.Retire)), page.Count(pool.AtMost), names)
	}
	fmt.Fprintln(w, table.Text())
	switch {
	case !r.Survives:
		fmt.Fprintln(w, "The cluster does not survive that loss even with all its machines; sra whatif says why. The plan only rebalances.")
	case len(r.Retire) == 0:
		fmt.Fprintln(w, "No machine was found that can be retired. The plan only rebalances.")
	default:
		fmt.Fprintf(w, "%s can be retired once this plan has run.\n", page.Counted(len(r.Retire), "machine"))
	}
	if len(r.Retire) > 0 && r.Plan.Replay.SeverityAfter[model.RankCount] > 0 {
		fmt.Fprintln(w, page.Wrap("The snapshot's count ranges are for all its machines. For a plan that meets them, import again with --drain.", width))
	}
	if r.Interrupted {
		fmt.Fprintln(w, "The search was interrupted, so more may be possible.")
	}
	fmt.Fprintln(w)
	r.Plan.Report.PrintSummary(w, r.Result, width)
}
