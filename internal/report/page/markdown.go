package page

import (
	"io"
	"strings"

	"github.com/sra/sra/model"
)

// WriteMarkdown writes the document's text and tables, without its figures and charts.
func (d *Document) WriteMarkdown(w io.Writer) error {
	var blocks []string
	add := func(prefix string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				blocks = append(blocks, prefix+escapeMarkdown(text))
			}
		}
	}
	add("## ", d.Title)
	add("", d.Subtitle, d.Verdict)
	add("- ", d.Notes...)
	for _, section := range d.worded() {
		add("### ", section.Title)
		add("", section.Paragraphs...)
		for _, table := range section.Tables {
			add("#### ", table.Caption)
			blocks = append(blocks, table.markdown())
			add("", table.Footnote)
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (t *Table) markdown() string {
	var lines []string
	for i, cells := range t.lines(escapeMarkdown) {
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		if i > 0 {
			continue
		}
		rule := "|"
		for _, column := range t.Columns {
			if column.Text {
				rule += "---|"
			} else {
				rule += "--:|"
			}
		}
		lines = append(lines, rule)
	}
	return strings.Join(lines, "\n")
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range model.Escape(text, "") {
		if strings.ContainsRune("\\`*_[]<>|&", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
