package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/stats"

	"github.com/sra/sra/internal/engine/importing"
)

// predecessors is how many of a series' latest indexes foretell the size of the next.
const predecessors = 3

var (
	// A rollover ends a name in six digits, at times after a date. A plain "tenant-7" is no series.
	rolledName = regexp.MustCompile(`^(.*?)(?:[-_.]\d{4}[-_.]\d\d[-_.]\d\d)?-\d{6,}$`)
	datedName  = regexp.MustCompile(`^(.*?)[-_.](20\d\d)[-_.]?(0[1-9]|1[0-2])(?:[-_.]?([0-3]\d))?(?:[-_.]?[0-2]\d)?$`)
)

// expectGrowth plans the index that a series is writing at the size that its predecessors reached.
// By today's size it would look like the ideal filler for a full node.
func (b *builder) expectGrowth() {
	for _, series := range b.series() {
		last := len(series) - 1
		if last == 0 || !b.beingWritten(series[last], series[last-1]) {
			continue
		}
		var sizes []float64
		for _, earlier := range series[max(0, last-predecessors):last] {
			size := 0.0
			for _, s := range earlier.copies {
				if b.copies[s].Primary {
					size += float64(b.Problem.Demand.Row(int(s))[importing.Disk])
				}
			}
			sizes = append(sizes, size)
		}
		expected := int64(stats.Median(sizes)) / int64(series[last].shards)
		for _, s := range series[last].copies {
			if size := &b.Problem.Demand.Row(int(s))[importing.Disk]; *size < expected {
				*size = expected
				b.Notes.Add("still being written, so planned at the size of its predecessors", series[last].name)
			}
		}
	}
}

// series groups the indexes that follow one another, each group oldest first.
func (b *builder) series() [][]*index {
	rolled := map[string]bool{}
	for _, ix := range b.indexes {
		for alias := range ix.RolledFor {
			rolled[alias] = true
		}
	}
	groups := map[string][]*index{}
	for name, ix := range b.indexes {
		aliases := append(slices.Sorted(maps.Keys(ix.RolledFor)), ix.Aliases...)
		var key string
		if match := rolledName.FindStringSubmatch(name); match != nil {
			key = "rolled " + match[1]
		} else if i := slices.IndexFunc(aliases, func(alias string) bool { return rolled[alias] }); i >= 0 {
			key = "rolled " + aliases[i]
		} else if match := datedName.FindStringSubmatch(name); match != nil {
			key = "dated " + match[1]
		} else {
			continue
		}
		groups[key] = append(groups[key], ix)
	}
	var all [][]*index
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		// A late event can create the index of an earlier day, so a date in the name comes first.
		all = append(all, slices.SortedFunc(slices.Values(groups[key]), func(x, y *index) int {
			return cmp.Or(namedDate(x).Compare(namedDate(y)),
				cmp.Compare(x.Settings.Number("index.creation_date"), y.Settings.Number("index.creation_date")), cmp.Compare(x.name, y.name))
		}))
	}
	return all
}

// namedDate returns the day or month that ends an index's name, or the zero time.
func namedDate(ix *index) time.Time {
	match := datedName.FindStringSubmatch(ix.name)
	if match == nil {
		return time.Time{}
	}
	date, _ := time.Parse("20060102", match[2]+match[3]+cmp.Or(match[4], "01"))
	return date
}

// beingWritten judges the newest index of a series.
func (b *builder) beingWritten(ix, previous *index) bool {
	if ix.State != "open" || ix.Settings["index.blocks.write"] == "true" || ix.Settings["index.blocks.read_only"] == "true" {
		return false
	}
	for _, s := range ix.copies {
		if work := b.work(&b.copies[s], indexing); work.Known() && work.Operations > 0 {
			return true
		}
	}
	if date := namedDate(ix); !date.IsZero() && len(previous.RolledFor) == 0 {
		// Half a period more allows for time zones, and for months of different lengths.
		period := max(24*time.Hour, date.Sub(namedDate(previous)))
		return b.Origin.Taken.Before(date.Add(period * 3 / 2))
	}
	return len(ix.RolledFor) == 0 && (len(ix.Aliases) > 0 || strings.HasPrefix(ix.name, ".ds-"))
}
