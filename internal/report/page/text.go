package page

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sra/sra/model"
)

// WriteText writes the document's text and tables for a terminal, without its figures and charts.
func (d *Document) WriteText(w io.Writer) error {
	var text strings.Builder
	lines := func(lines ...string) {
		for _, line := range lines {
			if line != "" {
				text.WriteString(model.Escape(line, "") + "\n")
			}
		}
	}
	lines(d.Subtitle, d.Verdict)
	lines(d.Notes...)
	for _, section := range d.worded() {
		text.WriteString("\n")
		lines(section.Title)
		lines(section.Paragraphs...)
		for _, table := range section.Tables {
			text.WriteString("\n")
			lines(table.Caption)
			text.WriteString(table.Text())
			lines(table.Footnote)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// worded returns the sections that have more than charts.
func (d *Document) worded() []Section {
	return slices.DeleteFunc(slices.Clone(d.Sections), func(s Section) bool { return len(s.Paragraphs)+len(s.Tables) == 0 })
}

// Wrap breaks a sentence between words, where a terminal would break it within an id, and indents
// the further lines.
func Wrap(sentence string, width int) string {
	words := strings.Split(sentence, " ")
	lines := words[:1:1]
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; utf8.RuneCountInString(*last+word) < width {
			*last += " " + word
		} else {
			lines = append(lines, "  "+word)
		}
	}
	return strings.Join(lines, "\n")
}
