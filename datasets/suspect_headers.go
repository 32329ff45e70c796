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
			i := slices.IndexFunc(lacking, func(name string) bool { return isNearMiss(header, name) })
			if _, renamed := r.renameOf(t.schema, header); i >= 0 && !renamed && !t.isAsWritten(header) {
				r.faults.addf(t.Path, "has the column %[1]q, which is not read; if it is %[2]s, rename it or pass --rename '%[3]s=%[2]s', and if not, pass --as-written '%[3]s'",
					header, model.Printable(lacking[i]), model.Printable(header))
			}
		}
		if t.has("status") {
			t.checkStatus()
		}
		if t.has("hostname") {
			t.checkHostname()
		}
	}
}

// lackingColumns lists the optional columns that s does not have. The lack of a required one is a
// fault of its own, and an index sets no rule without them.
func (r *reader) lackingColumns(t *inputTable) []string {
	names := slices.Concat(t.schema.texts, t.schema.numbers)
	for _, prefix := range t.schema.prefixes {
		for _, resource := range r.problem.Resources {
			if prefix != capacityPrefix && prefix != demandPrefix {
				names = append(names, prefix+resource.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return t.has(name) || slices.Contains([]string{"machine_id", "shard_id", "group", "index", "resource", "status", "hostname"}, name)
	})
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

// isNearMiss reports whether a header is our name but for a typo, filler words, a synonym, the order
// of its words, or a missing resource.
func isNearMiss(header, name string) bool {
	words := ruleWords(header)
	for _, prefix := range []string{reservedPrefix, fillLimitPrefix} {
		if strings.HasPrefix(name, prefix) && slices.EqualFunc(words, ruleWords(prefix), isTypo) {
			return true
		}
	}
	return isTypo(squash(header), squash(name)) || len(words) > 0 && slices.EqualFunc(words, ruleWords(name), isTypo)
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

// checkStatus lets a column of health, such as green or up, pass as an ignored one. Only its values
// tell it from a misnamed state.
func (t *inputTable) checkStatus() {
	column := t.Columns["status"]
	t.ignored = append(t.ignored, column.Header)
	for row := 0; row < t.Rows && !t.has("state"); row++ {
		if text := strings.ToLower(column.Text(row)); strings.HasPrefix(text, "drain") || strings.HasPrefix(text, "cordon") {
			t.suspect(row, "status", "is a state, but this column is not read; rename it to state")
			return
		}
	}
}

// checkHostname lets the column pass as an ignored one while every machine has a host of its own.
func (t *inputTable) checkHostname() {
	column, seen := t.Columns["hostname"], map[string]bool{}
	t.ignored = append(t.ignored, column.Header)
	for row := 0; row < t.Rows && !t.has("host"); row++ {
		if name := column.Text(row); name != "" && seen[name] {
			t.suspect(row, "hostname", "is the host of several machines, but this column is not read; rename it to host")
			return
		}
		seen[column.Text(row)] = true
	}
}
