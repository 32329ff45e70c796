package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// SkewedIndex is an index whose copies crowd on some of the machines that may hold it. Its queries
// and writes then load those alone, however level the machines are in all.
type SkewedIndex struct {
	Index   string `json:"index"`
	Shards  int    `json:"shards"`
	Fullest string `json:"fullest"` // the machine furthest above its share
	Holds   int    `json:"holds"`
	Share   int    `json:"share"`   // what that machine would hold of an even spread
	Surplus int    `json:"surplus"` // the copies above their machine's share, on all machines

	Pinned bool `json:"-"` // every copy is, so that --spread would do nothing
}

// An index is skewed if this part of it is surplus, the fullest machine is this many copies above its
// share, and the counts vary this many times as much as chance would make them.
const (
	skewedSurplus  = 0.25
	skewedCopies   = 3
	skewedVariance = 2.5
)

// candidates are the kept machines that may hold the shards of one pool and set of labels.
type candidates struct {
	count  int
	usable []float64 // per resource
}

func (c *Cluster) skewedIndexes() []SkewedIndex {
	p, byIndex := c.p, c.given.Crowding(constraints.RuleIndexSpread)
	known, skewed := map[[2]int32]*candidates{}, []SkewedIndex{}
	counts := make([]int, len(p.Machines)) // all 0 between indexes
	for index := model.NoIndex + 1; int(index) < len(p.Indexes); index++ {
		members, sample := c.now.Members(byIndex, int32(index)), c.given.IndexSample[index]
		if len(members) <= skewedCopies || p.Indexes[index].Count.Most > 0 { // a count range reports its own misses
			continue
		}
		key := [2]int32{int32(p.Shards[sample].Pool), int32(p.Shards[sample].Requires)}
		if known[key] == nil {
			known[key] = c.candidatesFor(sample)
		}
		entry := SkewedIndex{Index: p.Indexes[index].Name}
		entry.Pinned = !slices.ContainsFunc(members, func(s model.ShardID) bool { return !p.Shards[s].Pinned })
		var holders []model.MachineID
		for _, s := range members {
			if m := c.now.At[s]; m != model.Unassigned && c.kept[m] && c.given.Eligible(sample, m) {
				entry.Shards++
				counts[m]++
				if counts[m] == 1 {
					holders = append(holders, m)
				}
			}
		}
		chiSquare := -float64(entry.Shards)
		for _, m := range holders {
			expected := float64(entry.Shards) * c.shareOf(m, known[key])
			share := int(math.Ceil(expected - noise))
			chiSquare += float64(counts[m]*counts[m]) / expected
			entry.Surplus += max(0, counts[m]-share)
			if counts[m]-share > entry.Holds-entry.Share {
				entry.Fullest, entry.Holds, entry.Share = p.Machines[m].ID, counts[m], share
			}
			counts[m] = 0
		}
		if float64(entry.Surplus) >= skewedSurplus*float64(entry.Shards) && entry.Holds-entry.Share >= skewedCopies &&
			chiSquare >= skewedVariance*float64(known[key].count) {
			skewed = append(skewed, entry)
		}
	}
	slices.SortStableFunc(skewed, func(a, b SkewedIndex) int { return cmp.Compare(b.Surplus, a.Surplus) })
	return skewed
}

func (c *Cluster) candidatesFor(s model.ShardID) *candidates {
	all := &candidates{usable: make([]float64, len(c.p.Resources))}
	for m := range c.machineCount() {
		if c.kept[m] && c.given.Eligible(s, m) {
			all.count++
			for r := range all.usable {
				all.usable[r] += float64(c.p.Usable(m, r))
			}
		}
	}
	return all
}

// shareOf returns the part of an index that is fair for a machine: an equal one, or more if it is large.
func (c *Cluster) shareOf(m model.MachineID, all *candidates) float64 {
	share := 1 / float64(all.count)
	for r, total := range all.usable {
		share = max(share, float64(c.p.Usable(m, r))/max(1, total))
	}
	return share
}
