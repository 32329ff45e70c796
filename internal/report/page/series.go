package page

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style says how a series is drawn.
type Style string

// The styles.
const (
	Line   Style = "line"
	Dashed Style = "dashed" // a reference, such as a target
	Marked Style = "marked" // a line through measured points
	Ring   Style = "ring"   // points out a point of another series
	Bars   Style = "bars"   // side by side with the chart's other bars
)

// Series is one line, or one set of bars.
type Series struct {
	Name   string // for the legend; a series without one is not listed
	Style  Style
	Color  Color
	Points []Point
}

// Point is a value, with a whisker of ± Spread if that is not 0.
type Point struct{ X, Y, Spread float64 }

// Level returns a dashed line at height y.
func Level(name string, color Color, y, fromX, toX float64) Series {
	return Series{Name: name, Style: Dashed, Color: color, Points: []Point{{X: fromX, Y: y}, {X: toX, Y: y}}}
}

// points adapts a series to the plotting library.
type points []Point

func (p points) Len() int                         { return len(p) }
func (p points) XY(i int) (x, y float64)          { return p[i].X, p[i].Y }
func (p points) YError(i int) (low, high float64) { return p[i].Spread, p[i].Spread }

// barsWidth is the share of a category's width that its bars fill.
const barsWidth = 0.78

func (c Chart) addSeries(p *plot.Plot) error {
	bars := 0
	for _, series := range c.Series {
		if series.Style == Bars {
			bars++
		}
	}
	width, left := barsWidth/float64(max(1, bars)), -barsWidth/2
	for _, series := range c.Series {
		var err error
		if series.Style == Bars {
			err = series.addBars(p, left, width)
			left += width
		} else if len(series.Points) > 0 {
			err = series.addLine(p)
		}
		if err != nil {
			return err
		}
	}
	return c.addLabels(p)
}

func (c Chart) addLabels(p *plot.Plot) error {
	if len(c.Labels) == 0 {
		return nil
	}
	places := plotter.XYLabels{XYs: make(plotter.XYs, len(c.Labels)), Labels: slices.Clone(c.Labels)}
	for _, series := range c.Series {
		for i, point := range series.Points {
			places.XYs[i] = plotter.XY{X: point.X, Y: max(places.XYs[i].Y, point.Y)}
		}
	}
	labels, err := plotter.NewLabels(places)
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 2, Y: 7}
	last := len(c.Labels) - 1
	next := places.XYs[last].X // where the nearest label to the right stands
	for i := last; i >= 0; i-- {
		style := &labels.TextStyle[i]
		style.Font, style.Color = labelFont, Ink
		if i < last && next-places.XYs[i].X < 0.14*p.X.Max {
			labels.Labels[i] = "" // it would run into that one
		} else {
			next = places.XYs[i].X
		}
	}
	labels.TextStyle[last].XAlign = -0.7
	p.Add(labels)
	return nil
}

func (s Series) addLine(p *plot.Plot) error {
	line, marks, err := plotter.NewLinePoints(points(s.Points))
	if err != nil {
		return err
	}
	line.Color, line.Width = s.Color, 2
	marks.GlyphStyle = draw.GlyphStyle{Color: s.Color, Radius: 3.5, Shape: draw.CircleGlyph{}}
	switch s.Style {
	case Dashed:
		line.Width, line.Dashes = 1.2, []vg.Length{5, 4}
		p.Add(line)
	case Marked:
		p.Add(line, marks)
	case Ring:
		marks.Radius, marks.Shape = 9, draw.RingGlyph{}
		p.Add(marks)
	default:
		p.Add(line)
	}
	return addWhiskers(p, s.Points, 0, s.Color)
}

func (s Series) addBars(p *plot.Plot, left, width float64) error {
	for _, point := range s.Points {
		from, to := point.X+left+0.04*width, point.X+left+0.96*width
		bar, err := plotter.NewPolygon(points{{X: from}, {X: from, Y: point.Y}, {X: to, Y: point.Y}, {X: to}})
		if err != nil {
			return err
		}
		bar.Color, bar.Width = s.Color, 0
		p.Add(bar)
	}
	return addWhiskers(p, s.Points, left+width/2, Ink)
}

func addWhiskers(p *plot.Plot, all []Point, shift float64, color Color) error {
	var spread points
	for _, point := range all {
		if point.Spread > 0 {
			point.X += shift
			spread = append(spread, point)
		}
	}
	if len(spread) == 0 {
		return nil
	}
	whiskers, err := plotter.NewYErrorBars(spread)
	if err != nil {
		return err
	}
	whiskers.Color, whiskers.Width = color, 1
	p.Add(whiskers)
	return nil
}
