package cat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	api "github.com/sra/sra/internal/engine/opensearch"
)

// splitRelocation reads a cell of the form "SOURCE -> IP ID TARGET", or a plain name.
func splitRelocation(cell string) (source, target string) {
	source, rest, moving := strings.Cut(cell, " -> ")
	if !moving {
		return source, ""
	}
	parts := strings.SplitN(rest, " ", 3)
	return source, parts[len(parts)-1]
}

func (r *reader) readShards() error {
	isNode := func(cell string) bool {
		source, target := splitRelocation(cell)
		return r.nodes[source] != nil && (source == cell || r.nodes[target] != nil)
	}
	rows, err := readTable(r.source.Shards, shardsSchema(isNode), "index", "shard", "store", "node")
	if err != nil {
		// With any name allowed, the row of a node that is missing gets a better message below.
		rows, err = readTable(r.source.Shards, shardsSchema(nil), "index", "shard", "store", "node")
		if err != nil {
			return err
		}
	}
	marked := slices.ContainsFunc(rows, func(r row) bool { return r.cell("prirep") != "" })
	if !marked {
		r.assume("the file %s has no column prirep, so the first copy of each shard is taken for its primary", r.source.Shards)
	}
	r.cluster.Routing.Shards = make(map[api.Shard]api.Copies, len(rows)/2)
	for _, row := range rows {
		if err := r.addCopy(row, marked); err != nil {
			return err
		}
	}
	r.leaveOutCaches()
	for shard, copies := range r.cluster.Routing.Shards {
		// The engines' own indexes that are on every node, such as the security plugin's, follow the nodes by themselves.
		if everywhere := len(copies) == len(r.data) && len(copies) > 2; everywhere && strings.HasPrefix(shard.Index, ".") {
			r.cluster.Indexes[shard.Index].Settings[api.AutoExpandKey] = "0-all"
			delete(r.holders, shard.Index)
		}
	}
	return nil
}

// addIndex returns one string for all mentions of a name. That is much quicker to look up and to compare
// than slices that lie all over the file.
func (r *reader) addIndex(mention string) string {
	name, known := r.indexNames[mention]
	if !known {
		name = strings.Clone(mention)
		r.indexNames[name], r.cluster.Indexes[name] = name, &api.Index{State: "open", Settings: api.Flat{}}
	}
	return name
}

func (r *reader) addCopy(from row, marked bool) error {
	number, err := strconv.Atoi(from.cell("shard"))
	shard := api.Shard{Index: r.addIndex(from.cell("index")), Number: number}
	if err != nil || shard.Index == "" || strings.Contains(shard.Index, "/") {
		return from.errorf("%q and %q are not an index and the number of a shard", shard.Index, from.cell("shard"))
	}
	copies, role := r.cluster.Routing.Shards[shard], strings.ToLower(from.cell("prirep"))
	held := api.Copy{Primary: role == "p" || !marked && len(copies) == 0, SearchOnly: role == "s"}
	held.Node, held.Target = splitRelocation(from.cell("node"))
	switch state := strings.ToUpper(from.cell("state")); {
	case state == api.Unassigned || state == "" && held.Node == "" && from.cell("store") == "":
		held.State, held.Node, held.Target = api.Unassigned, "", ""
	case held.Node == "" || state == api.Relocating && held.Target == "":
		return from.errorf("the copy of %s is %s, but lacks a node; the line may be cut short, or be a total", shard, cmp.Or(state, "sized"))
	case held.Target != "":
		held.State = api.Relocating
	default:
		held.State = cmp.Or(state, api.Started)
	}
	for _, name := range []*string{&held.Node, &held.Target} {
		if node := r.nodes[*name]; node != nil {
			*name = node.ID // for the same reason as in addIndex
		} else if *name != "" {
			return from.errorf("the node %q is not in %s; take both files at the same time, with ?v for their headers", *name, r.source.Allocation)
		}
	}
	if slices.ContainsFunc(copies, func(c api.Copy) bool { return c.Primary && held.Primary || c.Node != "" && c.Node == held.Node }) {
		return from.errorf("this copy of %s is listed twice; give one reply of one cluster", shard)
	}
	if cell := from.cell("store"); cell != "" && held.Node != "" {
		size, err := parseBytes(cell)
		if err != nil {
			return from.errorf("store: %v", err)
		}
		held.Store = &api.Store{Bytes: size}
	}
	if copies == nil {
		copies = make(api.Copies, 0, 2)
	}
	r.cluster.Routing.Shards[shard] = append(copies, held)
	if held.Node != "" {
		r.count(shard.Index, &held, from)
	}
	return nil
}

// count adds a copy to the figures of its nodes.
func (r *reader) count(index string, held *api.Copy, from row) {
	source, target := r.nodes[held.Node], r.nodes[held.Destination()]
	source.stats.Stored += held.Store.Size()
	setAddress(source.Node, from)
	source.listed++
	target.copies++
	if source != target {
		target.listed++
	}
	if holders := r.holders[index]; !slices.Contains(holders, target) {
		r.holders[index] = append(holders, target)
	}
}
