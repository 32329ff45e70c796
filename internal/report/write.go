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
	mostPictured  = 600 // machines
	mostRows      = 200 // of machines, violations or resources
	mostMoves     = 1000
	mostResources = 6   // as columns of a table
	longestName   = 100 // in characters
	longestText   = 600
)

// WriteHTML writes report.html.
func (in *Input) WriteHTML(w io.Writer) error {
	v, source := in.view(), &in.Metrics.Source
	document := &page.Document{
		Title: "Rebalance plan for " + name(cmp.Or(source.Dir, source.Shards)), Subtitle: v.cluster(), Purpose: v.purpose(),
		Warnings: shortened(v.warnings()), Assumptions: shortened(v.Metrics.Assumptions), Figures: v.figures(), Notes: shortened(v.otherNotes()),
	}
	document.Verdict, document.Tone = v.verdict()
	var everyMachine *page.Section
	document.Picture, everyMachine = v.overview()
	for _, section := range []*page.Section{
		v.remaining(),
		v.byPool(),
		v.gain(),
		v.byIndex(),
		v.overTime(),
		v.failures(),
		v.repairs(),
		v.exchange(),
		everyMachine,
		v.changes(),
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

func shortened(sentences []string) (short []string) {
	for _, sentence := range first(sentences, mostRows) {
		short = append(short, page.Shorten(sentence, longestText))
	}
	return short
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
