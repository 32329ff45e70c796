package datasets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/sra/sra/model"
)

// checkHeaders refuses an ignored column that is nearly one that the table lacks, since its rule
// would be dropped.
func (r *reader) checkHeaders() {
	for _, t := range r.tables() {
		lacking := r.lackingColumns(t)
		for _, header := range t.ignored {
			typed := newHeading(header)
			i := slices.IndexFunc(lacking, typed.isNearMiss)
			if _, renamed := r.renameOf(t.schema, header); i >= 0 && !renamed && !t.isAsWritten(header) {
				r.faults.addf(t.Path, "has the column %[1]q, which is not read; if it is %[2]s, rename it or pass --rename '%[3]s=%[2]s', and if not, pass --as-written '%[3]s'",
					header, model.Printable(lacking[i].text), model.Printable(header))
			}
		}
		// A column of health, such as green or up, is harmless, and so is one of distinct host names. Only
		// their values tell them from a misnamed state or host.
		t.checkAlias("status", "state", "is a state", func(text string) bool {
			return strings.HasPrefix(fold(text), "drain") || strings.HasPrefix(fold(text), "cordon")
		})
		machinesOn := map[string]int{}
		t.checkAlias("hostname", "host", "is the host of several machines", func(host string) bool {
			machinesOn[host]++
			return host != "" && machinesOn[host] > 1
		})
	}
}

// checkAlias lists a column as ignored, and reports its first cell that belongs in the one that we read.
func (t *inputTable) checkAlias(alias, ours, finding string, belongs func(text string) bool) {
	if t.has(alias) {
		t.ignored = append(t.ignored, t.Columns[alias].Header)
	}
	for row, text := range t.cells(alias) {
		if !t.has(ours) && belongs(text) {
			t.suspect(row, alias, "%s, but this column is not read; rename it to %s", finding, ours)
			return
		}
	}
}

// lackingColumns lists the optional columns that t does not have, and that would set a rule if it had.
// A required one is left out, as its lack is a fault of its own.
func (r *reader) lackingColumns(t *inputTable) (lacking []*heading) {
	names := slices.Concat(t.schema.texts, t.schema.numbers)
	for _, prefix := range t.schema.prefixes {
		for _, resource := range r.problem.Resources {
			if prefix != capacityPrefix && prefix != demandPrefix {
				names = append(names, prefix+resource.Name)
			}
		}
	}
	for _, name := range names {
		if !t.has(name) && !slices.Contains([]string{"machine_id", "shard_id", "group", "index", "resource", "status", "hostname"}, name) {
			lacking = append(lacking, newHeading(name))
		}
	}
	return lacking
}

var (
	headerWord = regexp.MustCompile(`\p{Lu}+\p{Ll}*|[\p{Ll}\p{Lo}]+|\d+`)
	// fillerWords say nothing of which rule a column sets.
	fillerWords = strings.Fields("is has can be name id flag of per num count node machine shard shards availability percent pct")
	synonyms    = map[string]string{
		"az": "zone", "pin": "pinned", "locked": "pinned", "immovable": "pinned", "required": "requires", "requirements": "requires",
		"drain": "state", "drained": "state", "draining": "state", "cordon": "state", "cordoned": "state",
		"maximum": "max", "minimum": "min", "reservation": "reserved",
	}
)

// heading is a column's name, taken apart once: a wide table compares millions of pairs.
type heading struct {
	text, squashed string
	words          []string
	prefixWords    []string // those before the resource, in a column such as reserved_disk
}

func newHeading(text string) *heading {
	h := &heading{text: text, squashed: squash(text), words: ruleWords(text)}
	for _, prefix := range []string{reservedPrefix, fillLimitPrefix} {
		if strings.HasPrefix(text, prefix) {
			h.prefixWords = ruleWords(prefix)
		}
	}
	return h
}

// isNearMiss reports whether h is our name but for a typo, filler words, a synonym, the order of its
// words, or a missing resource.
func (h *heading) isNearMiss(ours *heading) bool {
	sameWords := slices.EqualFunc(h.words, ours.words, isTypo) || slices.EqualFunc(h.words, ours.prefixWords, isTypo)
	return isTypo(h.squashed, ours.squashed) || len(h.words) > 0 && sameWords
}

// ruleWords returns the words of a header that carry its meaning, sorted.
func ruleWords(header string) []string {
	var words []string
	for _, word := range headerWord.FindAllString(header, -1) {
		word = strings.ToLower(word)
		if meant, found := synonyms[word]; found {
			word = meant
		}
		if !slices.Contains(fillerWords, word) {
			words = append(words, word)
		}
	}
	if len(words) > 1 { // as in required_labels
		words = slices.DeleteFunc(words, func(word string) bool { return isTypo(word, "labels") })
	}
	slices.Sort(words)
	return words
}

// isTypo allows one wrong letter, or two that changed places. The first must be right, as a cost is
// no host, and so must digits and all of a short word.
func isTypo(typed, word string) bool {
	if typed == word || min(len(typed), len(word)) < 3 || len(typed)+len(word) < 7 || typed[0] != word[0] || strings.ContainsAny(typed, "0123456789") {
		return typed == word
	}
	edits := levenshtein.ComputeDistance(typed, word)
	return edits == 1 || edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(typed))), slices.Sorted(slices.Values([]byte(word))))
}
