package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroups are the headings of every long help, in order. A flag that is not named here is an
// everyday one, and comes first.
var flagGroups = []struct{ heading, flags string }{
	{"What to import", "plan sample zone promotions"},
	{"Limits", "max-moves fill-limit waves max-per-node max-concurrent stall-timeout"},
	{"What to balance", "load pool pin-index spread balance-primaries no-promotions weight tolerance horizon previous min-gain"},
	{"Tables and resources", "machines shards rename as-written no-conflicts transient balance-only copied format"},
	{"Connection", "user password-file api-key-file token-file ca-cert tls-server-name client-cert client-key clear-text timeout"},
	{"Search", "effort seed threads checkpoint cache fresh"},
	{"Borrowed machines", "exchangeable keep no-exchange quota"},
	{"The paper's problem", "pure algorithm"},
}

// fewFlags is the most that a help lists in one run.
const fewFlags = 14

// groupFlagsInHelp makes root and its subcommands list their flags under headings.
func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("grouped", groupedUsages)
	root.SetUsageTemplate(strings.NewReplacer(
		".LocalFlags.FlagUsages", "grouped .LocalFlags",
		".InheritedFlags.FlagUsages", "grouped .InheritedFlags",
	).Replace(root.UsageTemplate()))
}

func groupedUsages(flags *pflag.FlagSet) string {
	var everyday []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) { everyday = append(everyday, flag) })
	if len(everyday) <= fewFlags {
		return usages(everyday)
	}
	var groups string
	for _, group := range flagGroups {
		var members []*pflag.Flag
		for name := range strings.FieldsSeq(group.flags) {
			if flag := flags.Lookup(name); flag != nil {
				members = append(members, flag)
			}
		}
		if len(members) > 0 {
			groups += "\n" + group.heading + ":\n" + usages(members)
		}
		everyday = slices.DeleteFunc(everyday, func(flag *pflag.Flag) bool { return slices.Contains(members, flag) })
	}
	return usages(everyday) + groups
}

// usages lists flags, without the "[=true|false]" that pflag puts after every switch.
func usages(flags []*pflag.Flag) string {
	const clutter, width = "[=true|false]", 100
	set := newFlagSet(func(set *pflag.FlagSet) {
		for _, flag := range flags {
			set.AddFlag(flag)
		}
	})
	return strings.ReplaceAll(set.FlagUsagesWrapped(width), clutter, strings.Repeat(" ", len(clutter)))
}
