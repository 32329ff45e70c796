package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sra/sra/internal/report/page"
)

// The caps that bound the page's size.
const (
	mostCharts    = 12  // of utilization
	chartPoints   = 400 // per line
	mostRows      = 200 // of machines, violations or resources
	mostMoves     = 2000
	mostResources = 6   // as columns of a table
	longestName   = 100 // in characters
	longestText   = 600
)

// WriteHTML writes report.html.
func (in *Input) WriteHTML(w io.Writer) error {
	v, source := in.view(), &in.Metrics.Source
	document := &page.Document{Title: "Rebalance plan for " + name(cmp.Or(source.Dir, source.Shards)), Subtitle: v.cluster(), Figures: append(v.figures(), v.durationFigure()...)}
	document.Verdict, document.Tone = v.verdict()
	for _, note := range v.Metrics.Notes {
		document.Notes = append(document.Notes, page.Shorten(note, longestText))
	}
	for _, section := range []*page.Section{
		v.remaining(),
		v.hottest(),
		v.changes(),
		v.repairs(),
		v.exchange(),
		v.utilization(),
		v.overTime(),
		v.failures(),
		v.gain(),
		v.waves(),
		v.promotions(),
		v.worst(),
		v.moves(),
		v.method(),
	} {
		if section != nil {
			document.Sections = append(document.Sections, *section)
		}
	}
	return document.WriteHTML(w)
}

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
