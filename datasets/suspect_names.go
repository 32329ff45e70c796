package datasets

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"github.com/sra/sra/model"
)

// checkNames finds the names that a spreadsheet has rounded, and those that differ from another only
// in case or padding. Taken for a zone of its own, "EU" would let replicas meet in "eu".
func (r *reader) checkNames() {
	machines, shards := r.machineTables(), []*inputTable{r.shards}
	for _, t := range r.tables() {
		for _, column := range []string{"machine_id", "host", "shard_id", "group", "index"} {
			if t != r.shards || column != "machine_id" { // which has to be a listed machine
				t.checkRounded(column)
			}
		}
	}
	checkSpelling("machine", "machine_id", machines)
	checkSpelling("host", "host", machines)
	checkSpelling("zone", "zone", machines)
	checkSpelling("pool", "pool", slices.Concat(machines, shards))
	checkSpelling("shard", "shard_id", shards)
	checkSpelling("index", "index", shards)
	if !r.source.NoConflicts {
		checkSpelling("group", "group", shards)
	}
	r.checkLabelSpelling()
	r.checkHostZones()
}

// roundedID is how a spreadsheet shows a long number, and so how it saves one.
var roundedID = regexp.MustCompile(`^[1-9]([.,]\d+)?[Ee]\+\d\d+$`)

func (t *inputTable) checkRounded(name string) {
	for row, text := range t.cells(name) {
		if strings.IndexByte(text, '+') > 0 && roundedID.MatchString(text) {
			t.suspect(row, name, "looks like an id that a spreadsheet has rounded; export the column again, as text")
		}
	}
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

const spellingMessage = "is nearly the %s %q; spell them alike if they are one, or else rename one"

// checkSpelling reports each name of a column that differs from an earlier one only in case or padding.
func checkSpelling(kind, name string, tables []*inputTable) {
	cells := func(visit func(t *inputTable, row int, text string)) {
		for _, t := range tables {
			for row, text := range t.cells(name) {
				visit(t, row, text)
			}
		}
	}
	// Of "Logs" and "logs", at least one differs from its folded form, so the first pass need only remember
	// such names. Most snapshots have none. Others have millions, so it keeps their hashes, not their text.
	seed, first := maphash.MakeSeed(), map[uint64]string{}
	cells(func(_ *inputTable, _ int, text string) {
		if folded := fold(text); folded != text {
			first[maphash.String(seed, folded)] = ""
		}
	})
	if len(first) == 0 {
		return
	}
	reported := map[string]bool{}
	cells(func(t *inputTable, row int, text string) {
		key := maphash.String(seed, fold(text))
		switch other, found := first[key]; {
		case !found || other == text || reported[text]:
		case other == "":
			first[key] = text
		case fold(other) == fold(text):
			reported[text] = true
			t.suspect(row, name, spellingMessage, kind, other)
		}
	})
}

// checkLabelSpelling looks at the labels that shards require, as no other has an effect.
func (r *reader) checkLabelSpelling() {
	p := r.problem
	required := map[string]string{}
	for _, label := range slices.Concat(p.Requirements...) {
		required[fold(label)] = label
	}
	for m := range p.Machines {
		for _, label := range p.Machines[m].Labels {
			if other, found := required[fold(label)]; found && !slices.Contains(p.Machines[m].Labels, other) {
				t, row := r.machineRow(m)
				t.suspect(row, "labels", "has a label that "+spellingMessage, "required label", other)
			}
		}
	}
}

// checkHostZones finds the names of hosts that are unique only within a rack.
func (r *reader) checkHostZones() {
	p := r.problem
	zones := map[string]model.ZoneID{}
	for m, machine := range p.Machines {
		if zone, seen := zones[machine.Host]; seen && zone != machine.Zone {
			t, row := r.machineRow(m)
			t.suspect(row, "host", "is also a host in the zone %q; give each host a name of its own", p.Zones[zone])
		} else if machine.Host != "" {
			zones[machine.Host] = machine.Zone
		}
	}
}
