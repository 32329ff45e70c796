package page

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart is a plot of some series. Both axes include 0, unless logarithmic or NoZero.
type Chart struct {
	Title          string
	XLabel, YLabel string
	// Categories name the x positions 0, 1, 2 and so on. Bars need them.
	Categories []string
	LogX       bool // every x must be positive
	WholeX     bool // x counts things, so no tick falls between two integers
	NoZero     bool // the y axis spans only the values
	Series     []Series
	Labels     []string // stand above the highest of the i-th points of all series
}

// Color is red, green and blue in one number, as 0xRRGGBB.
type Color uint32

// The palette. Its hues stay distinct under the common kinds of colour blindness.
const (
	Blue   Color = 0x1f66c1
	Orange Color = 0xe8871e
	Green  Color = 0x1c8150
	Purple Color = 0xb0569d
	Sky    Color = 0x56b4e9
	Brown  Color = 0x8a5a2b
	Grey   Color = 0x98a2b0
	Ink    Color = 0x1c2430

	gridColor  Color = 0xe8ebf0
	labelColor Color = 0x5d6877
)

// Hue returns the colour of the i-th of some equal series.
func Hue(i int) Color {
	hues := []Color{Blue, Orange, Green, Purple, Sky, Brown, Grey, Ink}
	return hues[i%len(hues)]
}

// RGBA implements color.Color.
func (c Color) RGBA() (r, g, b, a uint32) {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}.RGBA()
}

// Hex returns the colour as CSS writes it.
func (c Color) Hex() string { return fmt.Sprintf("#%06x", uint32(c)) }

const chartWidth, chartHeight = 540, 250

var labelFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}

// SVG draws the chart. Its title and legend are left to the page.
func (c Chart) SVG() (template.HTML, error) {
	p := plot.New()
	p.BackgroundColor = nil
	styleAxis(&p.X, c.XLabel, roundTicks{whole: c.WholeX})
	styleAxis(&p.Y, c.YLabel, roundTicks{})
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Horizontal.Width, grid.Vertical.Color = gridColor, 1, nil
	p.Add(grid)
	if err := c.addSeries(p); err != nil {
		return "", fmt.Errorf("chart %q: %w", c.Title, err)
	}
	c.scaleAxes(p)

	canvas := vgsvg.New(chartWidth, chartHeight)
	p.Draw(draw.Crop(draw.New(canvas), 0, -8, 0, -4))
	var file strings.Builder
	if _, err := canvas.WriteTo(&file); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(file.String(), "<svg ") // drops the XML prolog
	// The library escapes all text that it draws.
	return template.HTML(`<svg role="img" aria-label="` + template.HTMLEscapeString(c.Title) + `" ` + element), nil
}

func (c Chart) scaleAxes(p *plot.Plot) {
	if c.NoZero && p.Y.Min <= p.Y.Max {
		room := max(1, 0.1*(p.Y.Max-p.Y.Min)) // for the labels
		p.Y.Min, p.Y.Max = max(0, p.Y.Min-room), p.Y.Max+room
	} else {
		p.Y.Min, p.Y.Max = min(0, p.Y.Min), max(0, p.Y.Max)*1.04
	}
	if p.Y.Max == p.Y.Min {
		p.Y.Max = 1
	}
	switch {
	case len(c.Categories) > 0:
		var ticks plot.ConstantTicks
		for i, name := range c.Categories {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: Shorten(name, max(4, 70/len(c.Categories)))})
		}
		p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, -0.5, float64(len(c.Categories))-0.5
	case c.LogX && !math.IsInf(p.X.Min, 0):
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, logTicks{}
		p.X.Min, p.X.Max = p.X.Min/1.1, p.X.Max*1.1
	default:
		p.X.Min, p.X.Max = min(0, p.X.Min), max(0, p.X.Max)
		if p.X.Max == p.X.Min {
			p.X.Max = 1
		}
	}
}

func styleAxis(axis *plot.Axis, label string, ticks plot.Ticker) {
	axis.Label.Text, axis.Label.Padding = label, vg.Points(4)
	for _, style := range []*text.Style{&axis.Label.TextStyle, &axis.Tick.Label} {
		style.Font, style.Color = labelFont, labelColor
	}
	axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Tick.Marker, axis.Padding = Grey, Grey, 4, ticks, 0
}
