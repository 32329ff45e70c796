package page_test

import (
	"strings"
	"testing"

	"github.com/sra/sra/internal/report/page"
)

func TestNumbers(t *testing.T) {
	for _, test := range [][2]string{
		{page.Compact(0), "0"}, {page.Compact(0.1 + 0.2), "0.3"}, {page.Compact(999.96), "1,000"}, {page.Compact(9999), "9,999"},
		{page.Compact(999_960), "1M"}, {page.Compact(-1_234_567), "-1.235M"}, {page.Compact(4.6e18), "4.6E"},
		{page.Points(28736.97), "28,737"}, {page.Points(321.21), "321.2"}, {page.Points(0.02), "0.02"}, {page.Points(1e-13), "0"},
		{page.Percent(-0.01), "0.0%"}, {page.Counted(1, "wave"), "1 wave"}, {page.Counted(2000, "move"), "2,000 moves"},
		{page.Shorten("ééééé", 5), "ééééé"}, {page.Shorten("abcdefgh", 5), "ab…gh"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestCellsStayText(t *testing.T) {
	table := page.NewTable("name", "n")
	table.AddRow("a|<b>", "1")
	table.AddRow("x\n\x1b", "100")
	document := page.Document{Title: "T", Sections: []page.Section{{Title: "S", Tables: []page.Table{table}}}}

	if want := "name             n\na|<b>            1\nx\\u000a\\u001b  100\n"; table.Text() != want {
		t.Errorf("got\n%s\nwant\n%s", table.Text(), want)
	}
	var markdown strings.Builder
	if err := document.WriteMarkdown(&markdown); err != nil {
		t.Fatal(err)
	}
	want := `## T

### S

| name | n |
| --- | ---:|
| a\|\<b\> | 1 |
| x\\u000a\\u001b | 100 |
`
	if markdown.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &markdown, want)
	}
}

func TestChartsWithoutARangeAreDrawn(t *testing.T) {
	one := []page.Point{{X: 1}}
	for name, chart := range map[string]page.Chart{
		"no series":    {},
		"no points":    {LogX: true, Series: []page.Series{{Style: page.Marked}}},
		"one point":    {LogX: true, Series: []page.Series{{Style: page.Marked, Points: one}}},
		"a bar of 0":   {Categories: []string{"a", "b"}, Series: []page.Series{{Style: page.Bars, Points: one}}},
		"a level of 0": {Series: []page.Series{page.Level("", page.Ink, 0, 0, 0)}},
	} {
		svg, err := chart.SVG()
		if err != nil || !strings.HasPrefix(string(svg), "<svg ") || strings.Contains(string(svg), "NaN") {
			t.Errorf("%s: %v\n%s", name, err, svg)
		}
	}
}

func TestWrapKeepsWordsWhole(t *testing.T) {
	if got, want := page.Wrap("move shard-1 to leaf-22 now", 12), "move shard-1\n  to leaf-22\n  now"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{
		0: "0 s", 0.254: "0.25 s", 9.99: "10 s", 59.6: "1 min", 61: "1 min 1 s", 3599.7: "1 h", 20_510: "5 h 42 min", 14_390: "4 h", 200_000: "2 days 8 h",
	} {
		if got := page.Duration(seconds); got != want {
			t.Errorf("%v s is written %q, want %q", seconds, got, want)
		}
	}
}
