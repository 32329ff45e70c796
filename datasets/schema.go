package datasets

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sra/sra/datasets/table"
)

// The prefixes of the columns that hold one resource's amounts.
const (
	capacityPrefix  = "capacity_"
	reservedPrefix  = "reserved_"
	fillLimitPrefix = "fill_limit_"
	demandPrefix    = "demand_"
	primaryPrefix   = "primary_demand_"
	finalPrefix     = "final_"
)

const originFile = "origin.json"

// schema lists the columns that a table may have.
type schema struct {
	name     string
	texts    []string
	numbers  []string
	prefixes []string
	maxRows  int
}

func machineSchema(name string) schema {
	return schema{
		name:     name,
		texts:    []string{"machine_id", "host", "hostname", "zone", "pool", "labels", "state", "status", "returnable", "half_duplex"},
		numbers:  []string{"min_shards", "max_shards", "bandwidth", "high_watermark"},
		prefixes: []string{capacityPrefix, reservedPrefix, fillLimitPrefix},
		maxRows:  MaxMachines,
	}
}

var (
	ownTable      = machineSchema("machines")
	borrowedTable = machineSchema("exchangeable")
	shardTable    = schema{
		name:     "shards",
		texts:    []string{"shard_id", "group", "machine_id", "index", "pinned", "primary", "balance_primaries", "pool", "requires", "grows_for", "stays_for"},
		numbers:  []string{"max_per_machine", "max_per_zone", "end_min_per_machine", "end_max_per_machine"},
		prefixes: []string{demandPrefix, primaryPrefix, finalPrefix},
		maxRows:  MaxShards,
	}
	resourceTable = schema{
		name:    "resources",
		texts:   []string{"resource", "unit", "transient", "balance_only", "failover"},
		numbers: []string{"weight", "tolerance", "penalty"},
		maxRows: MaxResources,
	}
	loadTable = schema{
		name:     "load",
		texts:    []string{"shard_id", "group", "index", "machine_id"},
		prefixes: []string{demandPrefix, capacityPrefix},
		maxRows:  MaxShards + 2*MaxMachines,
	}
	planTable = schema{
		name:     "plan",
		texts:    []string{"shard_id", "from_machine", "to_machine"},
		numbers:  []string{"wave"},
		prefixes: []string{demandPrefix},
		maxRows:  4 * MaxShards,
	}
	promotionTable   = schema{name: "promotions", texts: []string{"group", "from_shard", "to_shard"}, numbers: []string{"wave"}, maxRows: planTable.maxRows}
	scheduleTable    = schema{name: "schedule", texts: []string{"shard_id", "to_machine", "needs"}, maxRows: planTable.maxRows}
	utilizationTable = schema{name: "utilization", texts: []string{"machine_id"}, maxRows: 2 * MaxMachines}
)

// ResourceName returns the name that a resource has in a problem: in lower case, with
// underscores for spaces.
func ResourceName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(name)), "_")
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) }

// squash makes "Machine Id", "machineID" and "machine_id" equal.
func squash(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "")
}

// column returns our name for the column with a header, and its role.
func (s *schema) column(header string) (string, table.Role) {
	squashed := squash(header)
	matches := func(name string) bool { return strings.HasPrefix(squashed, name[:2]) && squash(name) == squashed }
	if i := slices.IndexFunc(s.texts, matches); i >= 0 {
		return s.texts[i], table.Text
	}
	if i := slices.IndexFunc(s.numbers, matches); i >= 0 {
		return s.numbers[i], table.Numeric
	}
	for _, prefix := range s.prefixes {
		if resource := resourceAfter(prefix, strings.TrimSpace(header)); resource != "" {
			return prefix + resource, table.Numeric
		}
	}
	return "", table.Ignored
}

// resourceAfter returns "cpu" for a header such as capacity_cpu, "Capacity CPU" or capacityCpu.
func resourceAfter(prefix, header string) string {
	for word := range strings.FieldsFuncSeq(prefix, isSeparator) {
		if len(header) <= len(word) || !strings.EqualFold(header[:len(word)], word) {
			return ""
		}
		last, next := rune(header[len(word)-1]), rune(header[len(word)])
		header = header[len(word):]
		if isSeparator(next) {
			header = header[1:]
		} else if !unicode.IsLower(last) || !unicode.IsUpper(next) {
			return ""
		}
	}
	return ResourceName(header)
}
