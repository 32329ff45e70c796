package advice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// SolveCommand repeats a trial with those flags, which borrowed the machines in a table or, if that is "", none.
func SolveCommand(dir string, flags []string, borrowed string, waves int) string {
	words := append([]string{"sra", "solve", dir}, flags...)
	if borrowed == "" {
		words = append(words, "--no-exchange")
	} else {
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "--exchangeable=") })
		words = append(words, "--exchangeable", borrowed)
	}
	words = append(words, "--waves", strconv.Itoa(waves), "--out", "result")
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// plainWord matches what a shell takes literally.
var plainWord = regexp.MustCompile(`^[\w./=,:%+@-]+$`)
