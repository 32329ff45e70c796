package importing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

const namesInNote = 5

// Notes gather, for each remark, the nodes or indexes that it is about.
type Notes struct {
	remarks []string
	about   map[string][]string
}

// Add makes a remark, or adds names to one that has been made. A remark has no capital and no full stop.
func (n *Notes) Add(remark string, names ...string) {
	if n.about == nil {
		n.about = map[string][]string{}
	}
	if _, made := n.about[remark]; !made {
		n.remarks = append(n.remarks, remark)
	}
	n.about[remark] = append(n.about[remark], names...)
}

// Remarks returns them in their order, each with its first few names.
func (n *Notes) Remarks() []string {
	remarks := slices.Clone(n.remarks)
	for i, remark := range n.remarks {
		if names := n.about[remark]; len(names) > 0 {
			remarks[i] += ": " + Some(names)
		}
	}
	return remarks
}

// Sentences returns the remarks as whole sentences. The list may be empty, but is never nil.
func (n *Notes) Sentences() []string {
	sentences := []string{}
	for _, remark := range n.Remarks() {
		sentences = append(sentences, strings.ToUpper(remark[:1])+remark[1:]+".")
	}
	return sentences
}

// Some lists the first few of the distinct names, and counts the rest.
func Some(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	shown := names[:min(len(names), namesInNote)]
	for i, name := range shown {
		shown[i] = model.Printable(name)
	}
	if len(names) > len(shown) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-len(shown))
	}
	return strings.Join(shown, ", ")
}
