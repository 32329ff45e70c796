package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestSolveListsItsEverydayFlagsFirst(t *testing.T) {
	solve, _, _ := newRootCommand().Find([]string{"solve"})
	everyday, rest, _ := strings.Cut(groupedUsages(solve.Flags()), "\n\n")
	if count := strings.Count(everyday, "\n      --") + 1; count > fewFlags {
		t.Errorf("%d flags come first; name the rarer ones in flagGroups:\n%s", count, everyday)
	}
	if !strings.Contains(everyday, "--drain") || !strings.Contains(rest[strings.LastIndex(rest, "\n\n"):], "--pure") {
		t.Errorf("--drain is not in the first group, or --pure is not in the last:\n%s\n\n%s", everyday, rest)
	}
}

func TestEveryGroupedFlagExists(t *testing.T) {
	root := newRootCommand()
	for _, group := range flagGroups {
		for name := range strings.FieldsSeq(group.flags) {
			found := false
			walk(root, func(cmd *cobra.Command) { found = found || cmd.Flags().Lookup(name) != nil })
			if !found {
				t.Errorf("no command has --%s", name)
			}
		}
	}
}
