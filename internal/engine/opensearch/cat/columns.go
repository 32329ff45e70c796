package cat

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// column is one that a _cat API can print.
type column struct {
	name    string
	aliases string            // separated by spaces
	accepts func(string) bool // a cell that is not blank; nil accepts any
	spaces  bool              // a cell may hold them
	filled  bool              // a cell is never blank
}

// schema describes one API's output.
type schema struct {
	api     string
	columns []column
	// layouts are the orders of columns to try on text without a header.
	layouts []string
	// pseudoNode, if set, marks a row that describes no node.
	pseudoNode string
}

// column looks a header up. One that is not read has no name, and may hold anything.
func (s *schema) column(header string) column {
	header = strings.ToLower(strings.TrimSpace(header))
	for _, c := range s.columns {
		if c.name == header || strings.Contains(c.aliases, header) && slices.Contains(strings.Fields(c.aliases), header) {
			return c
		}
	}
	return column{}
}

func matching(pattern string) func(string) bool {
	return regexp.MustCompile(`^(?i:` + pattern + `)$`).MatchString
}

var isRoles = matching(`[cdfhilmrstvw]+|-`)

// The tests below run on every cell of _cat/shards, where a regular expression would take most of the time.

func oneOf(words ...string) func(string) bool {
	return func(cell string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, cell) })
	}
}

func isCount(cell string) bool {
	return cell != "" && !strings.ContainsFunc(cell, func(c rune) bool { return c < '0' || c > '9' })
}

func isNumber(cell string) bool {
	return strings.Trim(cell, "0123456789.-eE") == "" && strings.ContainsAny(cell, "0123456789")
}

var isUnit = oneOf("b", "kb", "mb", "gb", "tb", "pb")

func isSize(cell string) bool {
	number := strings.TrimRightFunc(cell, unicode.IsLetter)
	whole, fraction, _ := strings.Cut(number, ".")
	return isCount(cell) || isCount(whole) && isCount(fraction+"0") && isUnit(cell[len(number):])
}

// isAddress allows x and *, with which people mask the digits.
func isAddress(cell string) bool {
	if strings.Contains(cell, ":") {
		return strings.Trim(cell, "0123456789abcdefABCDEF:.") == ""
	}
	return strings.Count(cell, ".") == 3 && strings.Trim(cell, "0123456789xX*.") == ""
}

// shardsSchema takes a test of node names, which settles where a name with spaces ends.
func shardsSchema(isNode func(string) bool) *schema {
	return &schema{
		api: "_cat/shards",
		columns: []column{
			{name: "index", aliases: "i idx", filled: true},
			{name: "shard", aliases: "s sh", accepts: isCount, filled: true},
			{name: "prirep", aliases: "p pr primaryorreplica", accepts: oneOf("p", "r", "s")},
			{name: "state", aliases: "st", accepts: oneOf(api.Started, api.Relocating, api.Initializing, api.Unassigned)},
			{name: "docs", aliases: "d dc", accepts: isCount},
			{name: "store", aliases: "sto", accepts: isSize},
			{name: "dataset", accepts: isSize},
			{name: "ip", accepts: isAddress},
			{name: "node", aliases: "n", accepts: isNode, spaces: true},
			{name: "unassigned.reason", aliases: "ur", accepts: matching(`[a-z]+(_[a-z]+)+|reinitialized`)},
		},
		layouts: []string{
			"index shard prirep state docs store dataset ip node unassigned.reason",
			"index shard prirep state ip node docs store unassigned.reason",
			"node index shard prirep state docs store",
		},
	}
}

var allocationSchema = &schema{
	api: "_cat/allocation",
	columns: []column{
		{name: "shards", aliases: "s", accepts: isCount, filled: true},
		{name: "shards.undesired", accepts: isCount, filled: true},
		{name: "write_load.forecast", aliases: "wlf writeloadforecast", accepts: isNumber, filled: true},
		{name: "disk.indices.forecast", aliases: "dif diskindicesforecast", accepts: isSize, filled: true},
		{name: "disk.indices", aliases: "di diskindices", accepts: isSize, filled: true},
		{name: "disk.used", aliases: "du diskused", accepts: isSize, filled: true},
		{name: "disk.avail", aliases: "da diskavail", accepts: isSize, filled: true},
		{name: "disk.total", aliases: "dt disktotal", accepts: isSize, filled: true},
		{name: "disk.percent", aliases: "dp diskpercent", accepts: isCount, filled: true},
		{name: "host", aliases: "h", filled: true},
		{name: "ip", accepts: isAddress, filled: true},
		{name: "node", aliases: "n", spaces: true, filled: true},
		{name: "node.role", aliases: "r role noderole", accepts: isRoles, filled: true},
	},
	layouts: []string{
		"shards shards.undesired write_load.forecast disk.indices.forecast " + allocationTail + " node.role",
		"shards write_load.forecast disk.indices.forecast " + allocationTail + " node.role",
		"shards " + allocationTail + " node.role",
		"shards " + allocationTail,
	},
	pseudoNode: api.Unassigned,
}

const allocationTail = "disk.indices disk.used disk.avail disk.total disk.percent host ip node"

var nodesSchema = &schema{
	api: "_cat/nodes",
	columns: []column{
		{name: "ip", aliases: "i", accepts: isAddress, filled: true},
		{name: "heap.percent", aliases: "hp", accepts: isNumber},
		{name: "heap.max", aliases: "hm heapmax", accepts: isSize},
		{name: "ram.max", aliases: "rm rammax", accepts: isSize},
		{name: "ram.percent", aliases: "rp", accepts: isNumber},
		{name: "cpu", accepts: isNumber},
		{name: "load_1m", accepts: isNumber},
		{name: "load_5m", accepts: isNumber},
		{name: "load_15m", accepts: isNumber},
		{name: "node.role", aliases: "r role noderole", accepts: isRoles, filled: true},
		{name: "node.roles", aliases: "rs", accepts: matching(`[a-z_,]+|-`)},
		{name: "master", aliases: "m cluster_manager cm", accepts: matching(`[*m-]`), filled: true},
		{name: "version", aliases: "v", accepts: matching(`\d+\.\d+\S*`), filled: true},
		{name: "name", aliases: "n", spaces: true, filled: true},
	},
	layouts: []string{"ip heap.percent ram.percent cpu load_1m load_5m load_15m node.role node.roles master name"},
}

var attributesSchema = &schema{
	api: "_cat/nodeattrs",
	columns: []column{
		{name: "node", aliases: "name", spaces: true, filled: true},
		{name: "host", aliases: "h", filled: true},
		{name: "ip", aliases: "i", accepts: isAddress, filled: true},
		{name: "attr", aliases: "attr.name", filled: true},
		{name: "value", aliases: "attr.value", spaces: true},
	},
	layouts: []string{"node host ip attr value"},
}
