package page

import (
	_ "embed" // the template and its style sheet
	"html/template"
	"io"
)

// Tone colours a verdict or a figure.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Warning Tone = "warning"
)

// Document is a page that gives its conclusion first.
type Document struct {
	Title    string
	Subtitle string
	Verdict  string
	Tone     Tone
	Figures  []Figure
	Notes    []string
	Sections []Section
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
