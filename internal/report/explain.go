package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sra/sra/internal/diagnose"
	"github.com/sra/sra/internal/report/page"
	"github.com/sra/sra/model"
)

// ShardExplanation is the answer of sra explain --shard.
type ShardExplanation struct {
	Shard   string             `json:"shard"`
	Machine string             `json:"machine"` // "" if unassigned
	Demand  map[string]float64 `json:"demand"`
	Pinned  bool               `json:"pinned"`
	Role    string             `json:"role,omitempty"` // if its group has a primary

	Candidates    int           `json:"candidates"`
	Accepting     int           `json:"accepting"`
	Refusals      []refusal     `json:"refusals"`
	NearestMisses []miss        `json:"nearest_misses"`
	Destinations  []destination `json:"destinations"`
	Price         float64       `json:"price"`
	Message       string        `json:"message"`

	words
}

type refusal struct {
	Rule     diagnose.Kind `json:"rule"`
	Resource string        `json:"resource,omitempty"`
	Machines int           `json:"machines"`
	Example  string        `json:"example"`

	name string // of the rule, for people
}

type miss struct {
	Machine  string        `json:"machine"`
	Rule     diagnose.Kind `json:"rule"`
	Resource string        `json:"resource"`
	Needs    float64       `json:"needs"`
	Free     float64       `json:"free"`
	Message  string        `json:"message"`
}

type destination struct {
	Machine  string  `json:"machine"`
	Borrowed bool    `json:"borrowed"`
	Gain     float64 `json:"gain"`
}

// ExplainShard words what the machines of p answered when asked to take a shard.
func ExplainShard(p *model.Problem, a *diagnose.Answers) *ShardExplanation {
	w, shard := wordsFor(p), &p.Shards[a.Shard]
	e := &ShardExplanation{
		Shard: shard.ID, Demand: map[string]float64{}, Pinned: shard.Pinned, Role: w.role(a.Shard, a.Primary),
		Candidates: a.Candidates, Accepting: a.Accepting, Refusals: []refusal{}, NearestMisses: []miss{}, Destinations: []destination{},
		Price: a.Price, Message: w.answers(a), words: w,
	}
	for r, amount := range p.Demand.Row(int(a.Shard)) {
		e.Demand[p.Resources[r].Name] = p.Resources[r].Value(amount)
	}
	if shard.Home != model.Unassigned {
		e.Machine = p.Machines[shard.Home].ID
	}
	for _, r := range a.Refusals {
		e.Refusals = append(e.Refusals, refusal{r.Kind, diagnose.ResourceID(p, r.Resource), r.Machines, w.obstacle(r.Obstacle), w.obstacleName(r.Obstacle)})
	}
	for _, o := range a.Misses {
		resource := &p.Resources[o.Resource]
		format := resource.FormatApart(o.Needs, o.Free)
		e.NearestMisses = append(e.NearestMisses, miss{p.Machines[o.To].ID, o.Kind, resource.Name, resource.Value(o.Needs), resource.Value(o.Free),
			fmt.Sprintf("needs %s, has %s free%s", format(o.Needs), format(o.Free), under(o.Room))})
	}
	for i, m := range a.Destinations {
		e.Destinations = append(e.Destinations, destination{p.Machines[m].ID, p.Machines[m].Borrowed, a.Gains[i]})
	}
	return e
}

// role reads as in "the primary, whose demand includes 8 cpu for that role".
func (w words) role(s, primary model.ShardID) string {
	if primary == model.NoShard {
		return ""
	}
	var amounts []string
	for r, amount := range w.p.RoleDemand(s) {
		if resource := &w.p.Resources[r]; amount > 0 {
			amounts = append(amounts, amountOf(resource, resource.Format(amount)))
		}
	}
	text := "the primary"
	if primary != s {
		text = "a replica; the primary is " + w.shard(primary) + " on " + w.machine(w.p.Shards[primary].Home)
	}
	if len(amounts) > 0 {
		text += ", whose demand includes " + strings.Join(amounts, " and ") + " for that role"
	}
	return text
}

// PrintShard writes the answer for a terminal.
func PrintShard(w io.Writer, e *ShardExplanation) {
	place := "unassigned"
	if e.Machine != "" {
		place = "on " + name(e.Machine)
	}
	var demand []string
	for _, resource := range slices.Sorted(maps.Keys(e.Demand)) {
		demand = append(demand, amountOf(e.named(resource), e.named(resource).FormatValue(e.Demand[resource])))
	}
	page.Field(w, "Shard", name(e.Shard)+", "+place)
	page.Field(w, "Demand", strings.Join(demand, ", "))
	if e.Role != "" {
		page.Field(w, "Role", e.Role)
	}
	page.Field(w, "Accepted", "by "+page.Count(e.Accepting)+" of "+page.Counted(e.Candidates, "other machine"))
	page.Field(w, "Verdict", e.Message)
	refusals := page.NewTable("refused by", "resource", "machines", "for example")
	for _, r := range e.Refusals {
		refusals.AddRow(r.name, page.Name(r.Resource), page.Count(r.Machines), r.Example)
	}
	refusals.Print(w)
	misses := page.NewTable("nearest miss", "resource", "room")
	for _, m := range e.NearestMisses {
		misses.AddRow(name(m.Machine), name(m.Resource), m.Message)
	}
	misses.Print(w)
	destinations := page.NewTable("best destination", "gain", "price of the move")
	for _, to := range e.Destinations {
		machine := name(to.Machine)
		if to.Borrowed {
			machine += " (borrowed)"
		}
		destinations.AddRow(machine, page.Points(to.Gain), page.Points(e.Price))
	}
	destinations.Print(w)
}

// MachineExplanation is the answer of sra explain --machine.
type MachineExplanation struct {
	diagnose.MachineReport
	words
}

// ExplainMachine words what keeps a machine of p from its target.
func ExplainMachine(p *model.Problem, findings diagnose.MachineReport) *MachineExplanation {
	e := &MachineExplanation{findings, wordsFor(p)}
	e.Cause.Message = e.cause(&e.Cause)
	return e
}

// PrintMachine writes the answer for a terminal.
func PrintMachine(w io.Writer, e *MachineExplanation) {
	page.Field(w, "Machine", name(e.Machine)+", "+page.Counted(e.Shards, "shard")+ifAny(e.Primaries, "of them primary"))
	page.Field(w, "Imbalance", page.Points(e.Imbalance)+" points")
	page.Field(w, "Why", e.Cause.Message)
	table := page.NewTable("resource", "load", "room for arrivals", "utilization", "target")
	for _, row := range e.Resources {
		format := e.named(row.Resource).FormatValue
		table.AddRow(gauge(e.named(row.Resource)), format(row.Load), orMissing(row.Free, format), page.Percent(row.Utilization), page.Percent(row.Target))
	}
	table.Print(w)
}
