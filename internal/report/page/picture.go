package page

import "slices"

// Picture shows how full some machines are, before and after, with a row of bars for each.
type Picture struct {
	Groups []Group
	Legend []Mark // each kind of mark once
	Note   string
}

// Group is a set of rows under one heading.
type Group struct {
	Title, Detail string
	Gauges        []string // what the bars of a row measure
	Rows          []Row
}

// Row is a machine, or a band of machines.
type Row struct {
	Name, Tag string
	FullName  string // if Name is shortened
	Band      bool
	Bars      []*Bar // per gauge; nil where the machine has none of it
}

// Bar is two levels, in percent.
type Bar struct {
	Before, After         float64
	OverBefore, OverAfter bool // past a limit
	Marks                 []Mark
}

// Mark is a line across a bar.
type Mark struct {
	Name    string
	Kind    MarkKind
	Percent float64
}

// MarkKind says how a mark is drawn.
type MarkKind string

// The kinds of mark.
const (
	Target    MarkKind = "target"
	SoftLimit MarkKind = "soft"
	HardLimit MarkKind = "hard"
)

// ScreenRows is how many rows of a picture fit under the verdict on a laptop's screen.
const ScreenRows = 24

// ScreenColumns returns how many columns, of rows with so many bars, fit beside each other on a laptop's screen.
func ScreenColumns(gauges int) int {
	if gauges > 2 {
		return 3
	}
	return 4
}

// FitsScreen reports whether the whole picture can be seen at once.
func (p *Picture) FitsScreen() bool {
	columns, gauges := 0, 0
	for _, group := range p.Groups {
		columns += len(group.Columns())
		gauges = max(gauges, len(group.Gauges))
	}
	return columns <= ScreenColumns(gauges)
}

// Columns deals the rows out to as few columns as keep within ScreenRows, all about as long.
func (g Group) Columns() [][]Row {
	count := (len(g.Rows) + ScreenRows - 1) / ScreenRows
	columns := make([][]Row, count)
	for i := range columns {
		columns[i] = g.Rows[(i*len(g.Rows)+count-1)/count : ((i+1)*len(g.Rows)+count-1)/count]
	}
	return columns
}

// RowHeight returns the height of a row in pixels. A few rows are drawn larger.
func (p *Picture) RowHeight() int {
	const least, most = 15, 34
	height := most
	for _, group := range p.Groups {
		height = min(height, least*ScreenRows/len(group.Columns()[0]))
	}
	return height
}

// Scale returns the percentage that fills a bar of a gauge: 100, unless some level is higher.
func (g Group) Scale(gauge int) float64 {
	scale := 100.0
	for _, row := range g.Rows {
		if bar := row.Bars[gauge]; bar != nil {
			scale = max(scale, bar.Before, bar.After)
			for _, mark := range bar.Marks {
				scale = max(scale, mark.Percent)
			}
		}
	}
	return scale
}

// Map counts something in the cells of a grid, before and after.
type Map struct {
	Columns []string
	Rows    []MapRow
	Note    string
}

// MapRow has a count for each column of its map.
type MapRow struct {
	Name          string
	Before, After []int
}

// Shade returns how dark a count of the row is drawn, from 0 for none to 4 for the row's largest.
func (r MapRow) Shade(count int) int {
	const shades = 4
	largest := max(1, slices.Max(r.Before), slices.Max(r.After))
	return (shades*count + largest - 1) / largest
}
