package drivertest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/internal/execute"
)

var seeds = flag.Uint64("seeds", 16, "clusters that meet routine events at random moments")

// day is a nearly level cluster with a plan of swaps, and what routine does to it.
type day struct {
	*Scene
	random  *rand.Rand
	nodes   []string
	indexes []string
	sizes   map[string]int64
	targets map[string]string // of the plan's moves, by index
	barred  map[string]string // by index: a node that had no copy, and may get none
	added   int64             // bytes that events have brought
	away    int               // requests until the stopped node is back
}

func routine(t *testing.T, engine Engine) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newDay(t, engine, seed).pass(seed) })
	}
}

func newDay(t *testing.T, engine Engine, seed uint64) *day {
	d := &day{
		random: rand.New(rand.NewPCG(seed, 3)), nodes: []string{"A", "B", "C", "D", "E"},
		sizes: map[string]int64{}, targets: map[string]string{}, barred: map[string]string{},
	}
	d.Scene = NewScene(t, engine(t, 10_000, d.nodes...))
	for i := range 15 {
		d.create(fmt.Sprint("i", i), 200+d.random.Int64N(500), d.nodes[i%5], d.nodes[(i+1+i/5)%5])
	}
	// Each swap lowers the fuller of its two nodes.
	loads, budget, moves := d.loads(), 0.0, []string{}
	for range 200 {
		a, b := pick(d, d.indexes), pick(d, d.indexes)
		onA, _ := d.Holders(a)
		onB, _ := d.Holders(b)
		from, to, gain := pick(d, onA), pick(d, onB), d.sizes[a]-d.sizes[b]
		if d.targets[a]+d.targets[b] != "" || slices.Contains(onA, to) || slices.Contains(onB, from) || gain <= 0 || loads[to]+gain > loads[from] {
			continue
		}
		loads[from], loads[to], d.targets[a], d.targets[b] = loads[from]-gain, loads[to]+gain, to, from
		moves, budget = append(moves, a+" "+from+">"+to, b+" "+to+">"+from), budget+float64(d.sizes[a]+d.sizes[b])
	}
	if seed%4 == 3 {
		d.Rules.MaxMoved = map[string]float64{"disk": budget}
	}
	d.Plan("", strings.Join(moves, ", "))
	d.Caps.Total, d.Options.Recheck = 1+d.random.IntN(3), 0
	return d
}

func pick(d *day, items []string) string { return items[d.random.IntN(len(items))] }

func (d *day) create(index string, bytes int64, nodes ...string) {
	d.Add(index, bytes, nodes...)
	d.indexes, d.sizes[index] = append(d.indexes, index), bytes
}

func (d *day) loads() map[string]int64 {
	loads := map[string]int64{}
	for _, index := range d.indexes {
		serving, _ := d.Holders(index)
		for _, node := range serving {
			loads[node] += d.sizes[index]
		}
	}
	return loads
}

func (d *day) peak() int64 { return slices.Max(slices.Collect(maps.Values(d.loads()))) }

// event does one routine thing. Without adding, it brings no bytes, so the start's peak binds exactly.
func (d *day) event(adding bool) {
	index, node := pick(d, d.indexes), pick(d, d.nodes)
	serving, receiving := d.Holders(index)
	holds := slices.Contains(slices.Concat(serving, receiving), node)
	switch kind := d.random.IntN(7); {
	case kind == 0:
		d.Delete(index)
		d.indexes = slices.DeleteFunc(d.indexes, func(other string) bool { return other == index })
	case kind == 1:
		d.Stop(node)
		d.away = 1 + d.random.IntN(20)
	case kind == 2 && len(serving) > 1 && len(receiving) == 0:
		d.Replicate(index, serving[len(serving)-1])
	case kind == 3 && adding && !holds && d.barred[index] != node:
		d.Replicate(index, node)
		d.added += d.sizes[index]
	case kind == 4 && adding:
		d.create(fmt.Sprint("new", len(d.sizes)), 30, node)
		d.added += 30
	case kind == 5 && adding && len(receiving) == 0:
		d.sizes[index], d.added = d.sizes[index]+100, d.added+100
		d.Resize(index, d.sizes[index])
	case d.targets[index] != "" && !slices.Contains(slices.Concat(serving, receiving), d.targets[index]):
		d.Bar(index, d.targets[index])
		d.barred[index] = d.targets[index]
	}
}

// pass runs the plan, with events between the polls. A node may come back before any request.
func (d *day) pass(seed uint64) {
	start, events := d.peak(), 6
	d.Options.Observe = func(execute.Progress) {
		if events > 0 && d.away == 0 && d.random.IntN(3) == 0 {
			events--
			d.event(seed%2 == 1)
		}
	}
	d.Intercept(func() bool {
		if d.away == 1 {
			d.Rejoin()
		}
		d.away = max(0, d.away-1)
		return false
	})
	outcome, err := d.Apply(d.Context())
	d.Intercept(nil)
	d.Rejoin()
	d.Logf("%+v\n%s", outcome, strings.Join(d.Notes, "\n"))
	if err != nil && (len(outcome.Dropped) == 0 || outcome.Moves > 0) {
		d.Errorf("the run stopped: %v", err)
	}
	d.wantPause(outcome, err)
	for _, index := range d.indexes {
		serving, _ := d.Holders(index)
		if distinct := slices.Compact(slices.Sorted(slices.Values(serving))); len(distinct) < len(serving) || slices.Contains(serving, d.barred[index]) {
			d.Errorf("%s is on %q, and barred from %q", index, serving, d.barred[index])
		}
	}
	budget, limited := d.Rules.MaxMoved["disk"]
	if limited && float64(outcome.Bytes) > budget {
		d.Errorf("the run copied %d bytes, with a budget of %v", outcome.Bytes, budget)
	}
	// The budget binds even the taking back of a move.
	unaffordable := limited && outcome.TakenBack > 0 && strings.Contains(fmt.Sprint(outcome.Dropped), "--max-moved")
	if most := start + start/200 + d.added; d.peak() > most && !unaffordable {
		d.Errorf("the peak went from %d to %d, and events added only %d", start, d.peak(), d.added)
	}
	log := d.Audit.String()
	if strings.Count(log, `"move started"`) != strings.Count(log, `"move ended"`) || strings.Count(log, `"landed"`) != outcome.Moves {
		d.Errorf("the audit log does not match %d moves:\n%s", outcome.Moves, log)
	}
}
