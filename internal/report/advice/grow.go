package advice

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// Growth writes how many machines to add, and the summary of the plan that fills them, for a terminal of that width.
func Growth(w io.Writer, g *advise.Growth, width int) {
	table := page.NewTable("pool", "machines", "add", "at least", "like", "by zone")
	var reasons []string
	for _, pool := range g.Pools {
		var zones []string
		for _, zone := range slices.Sorted(maps.Keys(pool.Zones)) {
			if zone != "" {
				zones = append(zones, page.Count(pool.Zones[zone])+" in "+page.Name(zone))
			}
		}
		table.AddRow(page.Name(pool.Pool), page.Count(pool.Machines), page.Count(pool.Add), page.Count(pool.AtLeast), page.Name(pool.Like), strings.Join(zones, ", "))
		if pool.Shortage != nil {
			reasons = append(reasons, tooFew(g.Plan.Replay.Limits.Problem, &pool))
		}
	}
	fmt.Fprintln(w, table.Text())
	switch {
	case !g.Enough:
		fmt.Fprintf(w, "No number of machines was found that holds %g%% more demand. The plan adds as many as the table says.\n", g.Percent)
	case g.Add == 0:
		fmt.Fprintf(w, "The cluster holds %g%% more demand with the machines that it has.\n", g.Percent)
	default:
		fmt.Fprintf(w, "Add %s for %g%% more demand.\n", page.Counted(g.Add, "machine"), g.Percent)
	}
	for _, reason := range reasons {
		fmt.Fprintln(w, page.Wrap(reason, width))
	}
	switch {
	case g.Interrupted:
		fmt.Fprintln(w, "The search was interrupted, so this answer is not final.")
	case !g.Settled:
		fmt.Fprintln(w, "The trials ran out, so this answer is not final. Raise --trials.")
	}
	fmt.Fprintln(w)
	g.Plan.Report.PrintSummary(w, g.Result, width)
}

// tooFew says why a smaller number of machines will not do.
func tooFew(p *model.Problem, pool *advise.PoolGrowth) string {
	s := pool.Shortage
	text := "With " + page.Count(s.Added) + " added"
	if pool.Pool != "" {
		text += " to " + page.Name(pool.Pool)
	}
	if s.Kind != advise.ShortOfRoom {
		text += ", in the best plan found"
	}
	if s.Lost != "" {
		text += ", after the loss of " + s.Lost
	}
	switch resource := page.Name(s.Resource); {
	case s.Kind == advise.ShortOfRoom:
		amounts := &p.Resources[p.ResourceNamed(s.Resource)]
		return fmt.Sprintf("%s, the shards need %s of %s, and the limits leave room for %s.", text, amounts.FormatValue(s.Needs), resource, amounts.FormatValue(s.Room))
	case s.Kind == advise.Unplaced:
		return fmt.Sprintf("%s, there is no place for %s.", text, page.Counted(s.Shards, "shard"))
	case s.Lost != "":
		return fmt.Sprintf("%s, %s is at %s of its %s.", text, page.Name(s.Machine), page.Percent(s.Percent), resource)
	default:
		return fmt.Sprintf("%s, %s reaches %s of its %s, above its limit of %s.", text, page.Name(s.Machine), page.Percent(s.Percent), resource, page.Percent(s.Limit))
	}
}
