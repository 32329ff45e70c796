package page

import (
	_ "embed" // the template and its style sheet
	"html/template"
	"io"
)

// Tone colours a verdict or a figure.
type Tone string

// The tones. The empty one is neutral.
const (
	Good    Tone = "good"
	Caution Tone = "caution" // good, as far as is known
	Warning Tone = "warning"
)

// Document is a page that gives its conclusion first.
type Document struct {
	Title       string
	Subtitle    string
	Purpose     string
	Verdict     string
	Tone        Tone
	Warnings    []string // within the verdict
	Assumptions []string // on which the verdict rests
	// MoreAssumptions are folded away, so that the picture stays on the first screen.
	MoreAssumptions []string
	Figures         []Figure
	Picture         *Picture
	Notes           []string
	Sections        []Section
}

// Figure is a headline number.
type Figure struct {
	Label  string
	Before string // if set, shown ahead of Value with an arrow
	Value  string
	Detail string
	Tone   Tone
}

// Section is one topic of a document. Its parts appear in the order of the fields.
type Section struct {
	Title      string
	Paragraphs []string
	Picture    *Picture
	Map        *Map
	Charts     []Chart
	Tables     []Table
}

var (
	//go:embed document.html
	documentHTML string
	//go:embed style.css
	styleSheet string
)

// WriteHTML writes the document as one file that loads nothing and runs no script.
func (d *Document) WriteHTML(w io.Writer) error {
	layout, err := template.New("document").Parse(documentHTML)
	if err != nil {
		return err
	}
	return layout.Execute(w, struct {
		*Document
		Style template.CSS
	}{d, template.CSS(styleSheet)})
}
