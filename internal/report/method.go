package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// method says how the plan was made.
func (v *view) method() *page.Section {
	m, table := v.Metrics, page.NewTable("item", "value")
	table.AddRow("Command", page.Shorten(strings.Join(m.Command, " "), longestText))
	table.AddRow("Search", v.search())
	table.AddRow("Finished", m.Finished.Format(time.DateTime+" MST"))
	table.AddRow("Snapshot fingerprint", m.Fingerprint)
	table.AddRow("Version", m.Version)
	return &page.Section{Title: "This run", Paragraphs: sentences(v.cost()), Tables: []page.Table{table}}
}

func (v *view) search() string {
	return fmt.Sprintf("%s, %.1f s, stopped: %s", v.Metrics.Algorithm, v.Metrics.Seconds.Total, v.Metrics.Stopped)
}
