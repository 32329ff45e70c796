package execute

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/progress"
	"github.com/sra/sra/model"
)

// Plan is a result in the cluster's terms.
type Plan struct {
	result   *progress.Result
	origin   datasets.Origin
	moves    []Move            // of each of the result's rows
	machines map[string]string // the plan's name for each node
	groups   map[string]string // by shard id: the plan's ids, and those that checks have seen since
	kept     []string
	emptied  []string // returned or drained
	borrowed []string
	marker   marker
	caps     Caps

	edited bool // by hand, so that after/ is no longer where the moves lead

	ceilingBinds func(machine, resource string) bool

	primaries []Move // to the node on which a group is to have its primary in the end
	promotes  bool   // the result has promotions
}

// Load reads the result in dir, to be run within the caps. A cap of 0 is the one that the plan was
// timed with, or else the default. Its error is a *datasets.InputError.
func Load(dir string, caps Caps) (*Plan, error) {
	result, err := progress.Open(dir)
	if err != nil {
		return nil, err
	}
	timed, usual := &result.Stored.Metrics.Options.Timing, DefaultCaps()
	if timed.Window > 0 { // it fits its window only without the default's cap on the whole cluster
		usual.Total = max(usual.Total, len(result.Moves))
	}
	caps = Caps{PerNode: cmp.Or(caps.PerNode, timed.MaxPerNode, usual.PerNode), Total: cmp.Or(caps.Total, timed.MaxConcurrent, usual.Total)}
	p := &Plan{result: result, caps: caps, machines: map[string]string{}}
	p.origin, err = parseOrigin(result.Stored.Origin)
	if err != nil {
		return nil, datasets.InputErrorf("%s: %v", dir, err)
	}
	machines, err := datasets.ReadPlanMachines(dir)
	if err != nil {
		return nil, err
	}
	if err := result.ReadAfter(); err != nil {
		return nil, err
	}
	p.ceilingBinds = bindingCeilings(result.After, &result.Rules)
	p.marker, err = newMarker(dir, p)
	if err == nil {
		err = p.resolve(machines)
	}
	if err != nil {
		return nil, datasets.InputErrorf("%s: %v", dir, err)
	}
	return p, nil
}

// Engine returns the kind that the snapshot's importer gave its origin, such as "opensearch".
func (p *Plan) Engine() string { return p.origin.Kind }

func parseOrigin(text json.RawMessage) (datasets.Origin, error) {
	origin, err := datasets.ParseOrigin(text)
	switch {
	case err != nil:
		err = fmt.Errorf("origin.json: %w", err)
	case origin.FormatVersion > datasets.OriginVersion:
		err = fmt.Errorf("origin.json has format %d, which needs a later release of sra", origin.FormatVersion)
	case origin.Kind == "" || len(origin.Nodes) == 0:
		err = errors.New("the plan names no cluster; solve a snapshot that `sra import` wrote, with its origin.json")
	}
	return origin, err
}

// resolve finds the node of each machine, and the group of each shard that moves.
func (p *Plan) resolve(machines []string) error {
	after, ids := p.result.After, map[string]string{"": ""}
	for _, node := range p.origin.Nodes {
		ids[node.Machine], p.machines[node.ID] = node.ID, node.Machine
		if node.Borrowed {
			p.borrowed = append(p.borrowed, node.ID)
		}
	}
	for _, machine := range machines {
		switch _, kept := after.FindMachine(machine); {
		case ids[machine] == "":
			return fmt.Errorf("machine %q was not imported from the cluster; let it join, and import again", machine)
		case kept:
			p.kept = append(p.kept, ids[machine])
		default:
			p.emptied = append(p.emptied, ids[machine])
		}
	}
	groups := make(map[string]string, len(after.Shards))
	p.groups = groups
	for _, shard := range after.Shards {
		groups[shard.ID] = after.Groups[shard.Group].Name
	}
	for _, row := range p.result.Moves {
		if groups[row.Shard] == "" || ids[row.To] == "" || ids[row.From] == "" && row.From != "" {
			return fmt.Errorf("the move of %q from %q to %q does not fit the imported cluster", row.Shard, row.From, row.To)
		}
		p.moves = append(p.moves, Move{groups[row.Shard], ids[row.From], ids[row.To]})
	}
	p.edited = isEdited(p.result)
	p.resolvePrimaries(ids)
	return nil
}

func isEdited(result *progress.Result) bool {
	ends := map[string]progress.Move{}
	for _, row := range result.Moves {
		if row.Wave > ends[row.Shard].Wave {
			ends[row.Shard] = row
		}
	}
	return len(result.Moves) != result.Stored.Metrics.Moves || slices.ContainsFunc(result.After.Shards, func(shard model.Shard) bool {
		end, moves := ends[shard.ID]
		return moves && end.To != progress.MachineID(result.After, shard.Home)
	})
}

// name is the id of a node that has joined since the snapshot.
func (p *Plan) name(node string) string {
	switch name, known := p.machines[node]; {
	case known:
		return model.Printable(name)
	case node == "":
		return "no node"
	}
	return model.Printable(node)
}

func (p *Plan) names(nodes []string) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = p.name(node)
	}
	return names
}

func (p *Plan) describe(move Move) string {
	return describeMove(move.Group, p.name(move.From), p.name(move.To))
}

func (p *Plan) describeRow(row progress.Move) string {
	return describeMove(p.groups[row.Shard], row.From, row.To)
}

func describeMove(group, from, to string) string {
	if from == "" {
		from = "no node"
	}
	return fmt.Sprintf("the move of %s from %s to %s", model.Printable(group), model.Escape(from, ""), model.Escape(to, ""))
}
