package datasets

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/sra/sra/datasets/table"
	"github.com/sra/sra/model"
)

// Limits on a snapshot.
const (
	MaxShards    = 25_000_000
	MaxMachines  = 2_000_000 // in each of the two tables
	MaxResources = 1024
)

// Format is the way that tables are stored.
type Format = table.Format

// The formats.
const (
	Parquet = table.Parquet
	CSV     = table.CSV
)

// Snapshot is a problem, with what its folder held besides.
type Snapshot struct {
	Problem *model.Problem
	// IgnoredColumns names, as table.column, the columns that were not read.
	IgnoredColumns []string
	// Load says how the table of Source.Load matched, and is nil without one.
	Load *LoadMatch
	// Origin is the folder's origin.json, if any. It is carried untouched into results.
	Origin json.RawMessage
	// Assumptions are the origin's sentences on what its import could not check. Only Read sets them.
	Assumptions []string
	// Maker names the command and the source that made the snapshot. WriteSnapshot replaces only
	// the untouched work of the same maker. Read leaves it empty.
	Maker string
	// Source reads the same problem again, without Source.Previous: it has the measured tolerances,
	// and an addition for each machine that was added.
	Source Source

	otherPools []model.ShardID // pinned only because Source.Pools leaves them out
}

// Source says where a snapshot is, and what the user overrides in it.
type Source struct {
	Dir string `json:"dir,omitempty"`
	// Machines, Shards and Exchangeable name tables that lie outside Dir.
	Machines     string `json:"machines,omitempty"`
	Shards       string `json:"shards,omitempty"`
	Exchangeable string `json:"exchangeable,omitempty"`
	// Load names a table of demands by index, group or shard_id, and of capacities by machine_id. They
	// take the place of the snapshot's own.
	Load string `json:"load,omitempty"`
	// Grow raises every demand, in the pools that are planned, by that many percent, to plan for a later day.
	Grow float64 `json:"grow_percent,omitempty"`
	// Add is applied after Drain, so that a new machine is never drained.
	Add []Addition `json:"add,omitempty"`
	// Rename maps a file's name for a column, or table.name, to ours.
	Rename      map[string]string `json:"rename,omitempty"`
	NoConflicts bool              `json:"no_conflicts,omitempty"` // no shard has a group
	// AsWritten names the columns that are meant as they are, although they look like a mistake.
	AsWritten   []string `json:"as_written,omitempty"`
	BalanceOnly []string `json:"balance_only,omitempty"`
	// Transient, unless nil, lists all the transient resources. It may be empty, or "none".
	Transient []string           `json:"transient,omitzero"`
	Drain     []string           `json:"drain,omitempty"` // as Problem.SelectMachines takes them
	Weight    map[string]float64 `json:"weight,omitempty"`
	Tolerance map[string]float64 `json:"tolerance,omitempty"`
	// Previous is an earlier snapshot, from which the tolerances that the user did not give are measured.
	Previous string `json:"previous,omitempty"`
	// Pools, if any, are the only ones whose shards may move. They are globs, as are the next three.
	Pools    []string `json:"pool,omitempty"`
	Pin      []string `json:"pin,omitempty"`       // shards that stay, by id or group
	PinIndex []string `json:"pin_index,omitempty"` // indexes whose shards stay
	Spread   []string `json:"spread,omitempty"`    // indexes that are to end with even counts

	// Recorded, if set, reports whether a flag's value comes from the result of an earlier snapshot. A
	// machine, an index or a column that has gone since is then no fault.
	Recorded func(flag string) bool `json:"-"`
}

func (s *Source) isRecorded(flag string) bool { return s.Recorded != nil && s.Recorded(flag) }

// Plans reports whether Pools takes in the pool of that name.
func (s *Source) Plans(pool string) bool {
	return len(s.Pools) == 0 || pool != "" && slices.ContainsFunc(s.Pools, func(glob string) bool { return model.Matches(glob, pool) })
}

// Paths lists the folder and the files that hold the snapshot.
func (s *Source) Paths() []string {
	paths := []string{s.Dir, s.Machines, s.Shards, s.Exchangeable, s.Load}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// ParseAmount reads an amount as a table may hold it: 12, 0.5, 3e9, or a size such as 1.5gb. A size
// comes in bytes, at base 1024, with the unit that it was written in.
func ParseAmount(text string) (value float64, unit string, err error) {
	number, err := table.ParseNumber(text)
	if err != nil {
		return 0, "", InputErrorf("%q %v", text, err)
	}
	text = strings.TrimSpace(text)
	return number.Float(), text[len(strings.TrimRightFunc(text, unicode.IsLetter)):], nil
}
