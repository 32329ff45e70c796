package execute_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/testkit/drivertest"
	"github.com/sra/sra/model"
)

// memory is an engine of the other kind than OpenSearch: it adds a copy, deletes the old one when it
// is told to, checks nothing, and has no balancer and no exclusions. It is its own driver.
type memory struct {
	disk             int64
	nodes, stopped   []string
	copies           []*replica
	other            map[string]int64
	refused, stalled map[string]bool
	fail             func() bool
	positional       bool
	started          int
	cpu              map[string]int64 // by index; only an import measures it

	// rate is the bytes that a node can send and receive in a second. With 0, a copy gets half way at each poll.
	rate   float64
	stated float64 // the rate that the cluster claims
	polled time.Time
}

type replica struct {
	index, node, target string
	home                string // the stopped node that has its files
	bytes               int64
	copied              float64
	primary             bool
}

func (r *replica) whole() bool { return r.target != "" && r.copied >= float64(r.bytes) }

func newMemory(_ *testing.T, disk int64, nodes ...string) drivertest.Cluster {
	return &memory{disk: disk, nodes: nodes, other: map[string]int64{}, refused: map[string]bool{}, stalled: map[string]bool{}}
}

func (m *memory) request() error {
	if m.fail != nil && m.fail() {
		return errors.New("no answer")
	}
	return nil
}

func (m *memory) find(index, node string) *replica {
	return m.copies[slices.IndexFunc(m.copies, func(r *replica) bool { return r.index == index && r.node == node })]
}

func (m *memory) Poll(context.Context) (*execute.Placement, error) {
	if err := m.request(); err != nil {
		return nil, err
	}
	m.advance()
	return m.placement(), nil
}

func (m *memory) placement() *execute.Placement {
	p := &execute.Placement{Members: map[string]string{}, Groups: map[string][]execute.Copy{}}
	for _, node := range m.nodes {
		p.Members[node] = node
	}
	for _, r := range m.copies {
		c := execute.Copy{Node: r.node, Target: r.target, Primary: r.primary, Copied: min(r.bytes, int64(r.copied)), Ready: r.whole()}
		if r.node == "" {
			c.Lost, p.Health = "its node is down", execute.Yellow
		}
		p.Groups[r.index] = append(p.Groups[r.index], c)
	}
	return p
}

func (m *memory) Inspect(_ context.Context, view execute.View) (*execute.Cluster, error) {
	p := model.NewProblem(model.Resource{Name: "disk", Weight: 1, Transient: true, Unit: model.Bytes})
	c := &execute.Cluster{ID: "memory", Placement: m.placement(), Problem: p}
	for i, node := range m.nodes {
		machine := model.Machine{ID: node, Bandwidth: model.Rate{PerSecond: m.stated}, HalfDuplex: true}
		if slices.Contains(view.Drain, node) {
			machine.State = model.Drain
		}
		p.AddMachine(machine, m.disk)
		p.Reserved.Row(i)[0], c.Nodes = m.other[node], append(c.Nodes, execute.Node{ID: node})
	}
	groups := map[string]model.GroupID{}
	for _, index := range slices.Sorted(maps.Keys(c.Placement.Groups)) {
		groups[index] = p.AddGroup(model.Group{Name: index})
	}
	for _, r := range m.copies {
		home := model.MachineID(slices.Index(m.nodes, r.node))
		s := p.AddShard(model.Shard{ID: m.id(r), Home: home, Group: groups[r.index], Primary: r.primary}, r.bytes)
		if r.target != "" {
			c.InFlight = append(c.InFlight, model.Move{Shard: s, From: home, To: model.MachineID(slices.Index(m.nodes, r.target))})
		}
	}
	return c, m.request()
}

// id changes when a copy moves, as in Solr, or else when its sibling passes it, as in OpenSearch.
func (m *memory) id(r *replica) string {
	if !m.positional {
		return r.index + "@" + r.node
	}
	serving, _ := m.Holders(r.index)
	slices.Sort(serving)
	return fmt.Sprint(r.index, "/", slices.Index(serving, r.node))
}

func (m *memory) Start(_ context.Context, move execute.Move) error {
	if err := m.request(); err != nil {
		return err
	}
	if m.refused[move.To] || m.refused[move.Group+"@"+move.To] {
		return &execute.Refusal{Reason: "not enough eligible nodes"}
	}
	m.find(move.Group, move.From).target = move.To
	m.started++
	return nil
}

func (m *memory) Finish(_ context.Context, move execute.Move) error {
	if err := m.request(); err != nil {
		return err
	}
	r := m.find(move.Group, move.From)
	if !r.whole() {
		panic("the source was deleted before its copy was whole")
	}
	r.node, r.target, r.copied = r.target, "", 0
	return nil
}

func (m *memory) Cancel(_ context.Context, move execute.Move) error {
	err := m.request()
	if r := m.find(move.Group, move.From); err == nil {
		r.target, r.copied = "", 0
	}
	return err
}

func (m *memory) Driver() execute.Driver { return m }

func (m *memory) Import(borrowed []string) (*datasets.Snapshot, error) {
	c, _ := m.Inspect(context.Background(), execute.View{})
	var nodes []map[string]any
	for i, node := range m.nodes {
		c.Problem.Machines[i].Borrowed = slices.Contains(borrowed, node)
		nodes = append(nodes, map[string]any{"machine_id": node, "node_id": node, "borrowed": slices.Contains(borrowed, node)})
	}
	if m.cpu != nil {
		p := c.Problem
		wide := model.NewProblem(model.Resource{Name: "cpu", Weight: 1}, p.Resources[0])
		for _, machine := range p.Machines {
			wide.AddMachine(machine, 100, m.disk)
		}
		for s, shard := range p.Shards {
			wide.AddShard(shard, m.cpu[m.copies[s].index], m.copies[s].bytes)
		}
		wide.Groups, c.Problem = p.Groups, wide
	}
	origin, err := json.Marshal(map[string]any{"kind": "memory", "cluster_uuid": c.ID, "nodes": nodes})
	return &datasets.Snapshot{Problem: c.Problem, Origin: origin}, err
}

func (m *memory) Add(index string, bytes int64, nodes ...string) string {
	for i, node := range nodes {
		m.copies = append(m.copies, &replica{index: index, node: node, bytes: bytes, primary: i == 0})
	}
	return index
}

func (m *memory) Delete(index string) {
	m.copies = slices.DeleteFunc(m.copies, func(r *replica) bool { return r.index == index })
}

func (m *memory) Stop(node string) {
	m.stopped = append(m.stopped, node)
	m.nodes = slices.DeleteFunc(m.nodes, func(other string) bool { return other == node })
	for _, r := range m.copies {
		if r.node == node {
			r.node, r.home, r.target, r.copied = "", node, "", 0
		}
		if r.target == node {
			r.target, r.copied = "", 0
		}
	}
}

func (m *memory) Holders(index string) (serving, receiving []string) {
	for _, r := range m.copies {
		if r.index == index && r.node != "" {
			serving = append(serving, r.node)
		}
		if r.index == index && r.target != "" {
			receiving = append(receiving, r.target)
		}
	}
	return serving, receiving
}

func (m *memory) Move(index, from, to string)      { m.find(index, from).node = to }
func (m *memory) Fill(node string, bytes int64)    { m.other[node] = bytes }
func (m *memory) Refuse(node string)               { m.refused[node] = true }
func (m *memory) Stall(index string, stalled bool) { m.stalled[index] = stalled }
func (m *memory) Intercept(fail func() bool)       { m.fail = fail }
func (m *memory) Started() int                     { return m.started }
func (m *memory) Leftovers() string                { return "" }
func (m *memory) Bar(index, node string)           { m.refused[index+"@"+node] = true }
func (m *memory) Preflight(context.Context) error  { return nil }

func (m *memory) Rejoin() {
	m.nodes, m.stopped = append(m.nodes, m.stopped...), nil
	for _, r := range m.copies {
		r.node = cmp.Or(r.node, r.home)
	}
}

func (m *memory) Resize(index string, bytes int64) {
	for _, r := range m.copies {
		if r.index == index {
			r.bytes = bytes
		}
	}
}

func (m *memory) Replicate(index, node string) {
	serving, _ := m.Holders(index)
	if slices.Contains(serving, node) {
		m.copies = slices.DeleteFunc(m.copies, func(r *replica) bool { return r.index == index && r.node == node })
	} else {
		m.copies = append(m.copies, &replica{index: index, node: node, bytes: m.find(index, serving[0]).bytes})
	}
}
