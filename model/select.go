package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Matches reports whether a name is the pattern, or fits it as a glob: * is any text, slashes too,
// ? any character, and [a-c] one of a range.
func Matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) { // an id is tried on millions of shards
		return pattern == name
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")) // a bad glob is a plain name
	return matched || pattern == name
}

// SelectMachines returns, in order, the machines that a user means by a selector: the one with that
// id if there is one, and otherwise those whose id matches it as a glob, or whose zone, pool, host or
// label matches what follows "zone=", "pool=", "host=" or "label=".
func (p *Problem) SelectMachines(selector string) []MachineID {
	if m, found := p.FindMachine(selector); found {
		return []MachineID{m}
	}
	key, pattern, _ := strings.Cut(selector, "=")
	matches := func(name string) bool { return name != "" && Matches(pattern, name) }
	var selected []MachineID
	for m := range MachineID(len(p.Machines)) {
		if values, known := p.attribute(m, key); slices.ContainsFunc(values, matches) || !known && Matches(selector, p.Machines[m].ID) {
			selected = append(selected, m)
		}
	}
	return selected
}

// SelectMachine is SelectMachines for a selector that has to name one machine.
func (p *Problem) SelectMachine(selector string) (MachineID, error) {
	selected := p.SelectMachines(selector)
	switch len(selected) {
	case 0:
		return 0, fmt.Errorf("the snapshot has no machine %q; %s", selector, p.SelectorHint(selector))
	case 1:
		return selected[0], nil
	}
	return 0, fmt.Errorf("%q names %d machines; give one, such as %s", selector, len(selected), p.MachineName(selected[0]))
}

// attribute returns what machine m has of a selector's key, and false if that is no key.
func (p *Problem) attribute(m MachineID, key string) (values []string, known bool) {
	switch machine := &p.Machines[m]; key {
	case "zone":
		return []string{p.Zones[machine.Zone]}, true
	case "pool":
		return []string{p.Pools[machine.Pool]}, true
	case "host":
		return []string{machine.Host}, true
	case "label":
		return machine.Labels, true
	}
	return nil, false
}

// SelectorHint tells the user of a selector that names no machine what would name some.
func (p *Problem) SelectorHint(selector string) string {
	const examples = 5
	key, _, hasValue := strings.Cut(selector, "=")
	var names []string
	for m := range MachineID(len(p.Machines)) {
		values, known := p.attribute(m, key)
		if !known || !hasValue {
			return fmt.Sprintf("give an id such as %s, a glob, or zone=, pool=, host= or label= and a value", p.MachineName(m))
		}
		for _, value := range values {
			if value != "" && len(names) < examples && !slices.Contains(names, value) {
				names = append(names, value)
			}
		}
	}
	if names == nil {
		return "no machine has a " + key
	}
	return fmt.Sprintf("the snapshot has %ss such as %.40q", key, names)
}
