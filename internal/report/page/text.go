package page

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sra/sra/model"
)

// markup matches what Markdown would not show as it is. The table library escapes "|" itself.
var markup = regexp.MustCompile("[\\\\`*_[\\]<>&]")

// WriteMarkdown writes the document's text and tables, without its figures and charts.
func (d *Document) WriteMarkdown(w io.Writer) error {
	escape := func(text string) string { return markup.ReplaceAllString(model.Escape(text, ""), `\$0`) }
	return d.write(w,
		func(prefix, text string) string { return prefix + escape(text) + "\n" },
		func(t *Table) string { return t.writer(escape).RenderMarkdown() + "\n" })
}

// WriteText writes the same as WriteMarkdown, for a terminal.
func (d *Document) WriteText(w io.Writer) error {
	return d.write(w, func(_, text string) string { return model.Escape(text, "") + "\n" }, (*Table).Text)
}

// write sets a blank line between blocks. The prefix of a paragraph is the one that Markdown gives it.
func (d *Document) write(w io.Writer, paragraph func(prefix, text string) string, table func(*Table) string) error {
	var blocks []string
	add := func(prefix string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				blocks = append(blocks, paragraph(prefix, text))
			}
		}
	}
	add("## ", d.Title)
	add("", d.Subtitle, d.Verdict)
	add("- ", d.Notes...)
	for _, section := range d.Sections {
		if len(section.Paragraphs)+len(section.Tables) > 0 {
			add("### ", section.Title)
		}
		add("", section.Paragraphs...)
		for _, t := range section.Tables {
			add("#### ", t.Caption)
			blocks = append(blocks, table(&t))
			add("", t.Footnote)
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// Field writes a labelled line for a terminal.
func Field(w io.Writer, label, text string) { fmt.Fprintf(w, "%-11s %s\n", label, text) }

// List writes the first items, one to a line, and counts the rest with those already left out.
func List[T any](w io.Writer, items []T, leftOut int) {
	const listed = 20
	shown := min(len(items), listed)
	for _, item := range items[:shown] {
		fmt.Fprintf(w, "  %v\n", item)
	}
	if rest := len(items) - shown + leftOut; rest > 0 {
		fmt.Fprintf(w, "  and %s more\n", Count(rest))
	}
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
