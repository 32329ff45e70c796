package report

import (
	"cmp"
	"io"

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
