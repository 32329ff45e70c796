package report

import (
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/report/page"
)

// The caps that bound the page's size.
const (
	mostPictured  = 600 // machines
	mostRows      = 200 // of machines, violations or resources
	mostAssumed   = 5   // on the first screen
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
		Warnings: shortened(v.warnings()), Figures: v.figures(), Notes: shortened(v.otherNotes()),
	}
	assumptions := shortened(v.assumptions())
	document.Assumptions = first(assumptions, mostAssumed)
	document.MoreAssumptions = assumptions[len(document.Assumptions):]
	for _, from := range v.adjustment() {
		document.Purpose += " It starts from " + from.text + "."
	}
	document.Verdict, document.Tone = v.verdict()
	var everyMachine *page.Section
	document.Picture, everyMachine = v.overview()
	for _, section := range []*page.Section{
		v.remaining(),
		v.adjusted(),
		v.daysToCome(),
		v.byPool(),
		v.gain(),
		v.byIndex(),
		v.overTime(),
		v.failures(),
		v.details(),
		everyMachine,
		v.changes(),
		v.promotions(),
		v.moves(),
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

// details has all that the summary says, the rules that were broken at the start, and what it takes to repeat the run.
func (v *view) details() *page.Section {
	m, table := v.Metrics, page.NewTable("item", "value")
	for _, f := range append(v.fields(),
		field{"Command", strings.Join(m.Command, " ")}, field{"Finished", m.Finished.Format(time.DateTime + " MST")},
		field{"Fingerprint", m.Fingerprint}, field{"Version", m.Version},
	) {
		table.AddRow(f.label, page.Shorten(strings.ReplaceAll(f.text, " -> ", " → "), longestText))
	}
	section := &page.Section{Title: "Details", Tables: []page.Table{table}}
	if staying, leaving := v.exchanged(); len(staying) > 0 {
		section.Paragraphs = []string{"To give back, once empty: " + some(leaving, mostRows) + ".", "To keep: " + some(staying, mostRows) + "."}
	}
	if broken := only(m.ViolationsBefore, func(violation constraints.Violation) bool { return !isChore(violation.Rule) }); len(broken) > 0 {
		section.Tables = append(section.Tables, violationTable(broken, "violations before the plan"))
	}
	return section
}
