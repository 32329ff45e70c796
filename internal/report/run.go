package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sra/sra/internal/page"
	"github.com/sra/sra/model"
)

// run says how the plan was made.
func (v *view) run() *page.Section {
	o, table := &v.Options, page.Table{}
	table.AddText("item", "value")
	objective := fmt.Sprintf("imbalance plus the price of the moves (--min-gain %g)", o.MinGain)
	if o.Pure {
		objective = "imbalance alone (--pure)"
	}
	pace := fmt.Sprintf("--effort %g", o.Effort)
	if o.TimeLimit > 0 {
		pace = "--time-limit " + o.TimeLimit.String()
	}
	table.AddRow("Minimised", objective)
	table.AddRow("Limits", page.Shorten(strings.Join(limits(&o.Rules), " "), longestText))
	table.AddRow("Search", fmt.Sprintf("--algorithm %s %s --seed %d", v.Algorithm, pace, o.Seed))
	table.AddRow("Stopped", fmt.Sprintf("%s, after %s and %s evaluations",
		v.Solution.Stopped, v.Elapsed.Round(time.Millisecond), page.Compact(float64(v.Solution.Evaluations))))
	table.AddRow("Snapshot fingerprint", v.Fingerprint)
	table.AddRow("Version", v.Version)
	return &page.Section{Title: "This run", Tables: []page.Table{table}}
}

func limits(rules *model.Rules) []string {
	flags := []string{fmt.Sprintf("--waves %d --quota %s", rules.Waves, rules.Quota)}
	if rules.NoExchange {
		flags = append(flags, "--no-exchange")
	}
	if rules.MaxMoves != model.Unlimited {
		flags = append(flags, fmt.Sprintf("--max-moves %d", rules.MaxMoves))
	}
	byResource := func(flag string, values map[string]float64) {
		for _, resource := range slices.Sorted(maps.Keys(values)) {
			flags = append(flags, flag+" "+name(resource)+"="+strconv.FormatFloat(values[resource], 'f', -1, 64))
		}
	}
	byResource("--max-moved", rules.MaxMoved)
	byResource("--max-utilization", rules.MaxUtilization)
	return flags
}
