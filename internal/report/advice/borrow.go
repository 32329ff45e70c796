package advice

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/sra/sra/bench"
	"github.com/sra/sra/internal/advise"
	"github.com/sra/sra/internal/report/page"
)

// Borrowing writes the trials and the advice for a terminal, with the command that carries it out.
func Borrowing(w io.Writer, a *advise.Advice, command, charts string) {
	fmt.Fprintf(w, "%s\n%s\n\n  %s\n\nCharts  %s\n", trials(a, true).Text(), verdict(a), command, charts)
}

// verdict states the advice in a sentence or two.
func verdict(a *advise.Advice) string {
	best := a.Recommended
	result := fmt.Sprintf("%s and %s, for an imbalance of %s (from %s) in %s.",
		page.Counted(best.Borrowed, "borrowed machine"), page.Counted(best.Waves, "wave"), page.Points(best.Imbalance), page.Points(a.Before), page.Counted(best.Moves, "move"))
	if best.Violations {
		result += " Violations remain, in every trial."
	}
	switch {
	case a.Knee:
		return "The knee, past which more machines or waves gain little, is " + result
	case best.Meets:
		return fmt.Sprintf("The cheapest setting found that meets the target of %s is %s", page.Points(a.Target), result)
	default:
		return fmt.Sprintf("No trial meets the target of %s. The best is %s", page.Points(a.Target), result)
	}
}

// barCells is the length of the longest bar in a table.
const barCells = 30

// trials lists the trials. Its bars plot them where there is no chart.
func trials(a *advise.Advice, bars bool) *page.Table {
	table, worst := &page.Table{}, 0.0
	table.AddColumns("borrowed", "of the cluster", "waves", "moves", "imbalance", "")
	for _, tried := range a.Trials {
		worst = max(worst, tried.Imbalance)
	}
	for _, tried := range a.Trials {
		var marks []string
		if cells := math.Round(barCells * tried.Imbalance / worst); bars && cells > 0 {
			marks = append(marks, strings.Repeat("█", int(cells)))
		}
		if tried == a.Recommended {
			marks = append(marks, "← recommended")
		} else if tried.Meets && !a.Knee {
			marks = append(marks, "meets the target")
		}
		if tried.Violations {
			marks = append(marks, "(violations remain)")
		}
		table.AddRow(page.Count(tried.Borrowed), page.Percent(100*float64(tried.Borrowed)/float64(max(1, a.Leaves))),
			page.Count(tried.Waves), page.Count(tried.Moves), page.Points(tried.Imbalance), strings.Join(marks, " "))
	}
	return table
}

// Page writes the advice as a page, with the command that carries it out.
func Page(a *advise.Advice, folder bench.Folder, snapshot, command string) error {
	document := page.Document{
		Title: "How much to borrow for " + snapshot, Verdict: verdict(a), Tone: page.Good, Notes: []string{"To make that plan: " + command},
		Subtitle: fmt.Sprintf("%s, each a verified plan. Fewer machines count as cheaper, then fewer waves.", page.Counted(len(a.Trials), "trial")),
		Sections: []page.Section{{Title: "Trials", Tables: []page.Table{*trials(a, false)}, Charts: []page.Chart{
			chart(a, "By machines borrowed", "machines borrowed", func(t advise.Trial) (int, string) { return t.Borrowed, page.Counted(t.Waves, "wave") }),
			chart(a, "By waves", "waves", func(t advise.Trial) (int, string) { return t.Waves, page.Count(t.Borrowed) + " borrowed" }),
		}}},
	}
	if !a.Recommended.Meets || a.Recommended.Violations {
		document.Tone = page.Warning
	}
	return folder.Write(advise.PageFile, document.WriteHTML)
}

// chart plots imbalance against one part of the setting, with a line for each value of the other.
func chart(a *advise.Advice, title, label string, place func(advise.Trial) (x int, line string)) page.Chart {
	chart, right := page.Chart{Title: title, XLabel: label, YLabel: "imbalance", WholeX: true}, 1
	for _, tried := range a.Trials {
		x, line := place(tried)
		i := slices.IndexFunc(chart.Series, func(s page.Series) bool { return s.Name == line })
		if i < 0 {
			i = len(chart.Series)
			chart.Series = append(chart.Series, page.Series{Name: line, Style: page.Marked, Color: page.Hue(i)})
		}
		chart.Series[i].Points = append(chart.Series[i].Points, page.Point{X: float64(x), Y: tried.Imbalance})
		right = max(right, x)
	}
	x, _ := place(a.Recommended)
	level := page.Level("target", page.Ink, a.Target, 0, float64(right))
	if a.Knee {
		level.Name = "knee"
	}
	chart.Series = append(chart.Series, level,
		page.Series{Name: "recommended", Style: page.Ring, Color: page.Ink, Points: []page.Point{{X: float64(x), Y: a.Recommended.Imbalance}}})
	return chart
}
