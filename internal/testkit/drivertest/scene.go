package drivertest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/datasets"
	"github.com/sra/sra/internal/execute"
	"github.com/sra/sra/internal/result"
	"github.com/sra/sra/model"
)

// Cluster is a fake of an engine. Nodes go by name, and each index has one shard. A copy must take
// at least two polls to land, and no step but the driver's requests may run concurrently.
type Cluster interface {
	// Driver returns a new one, as a new process would have.
	Driver() execute.Driver
	// Import takes a snapshot that asks for no even counts.
	Import(borrowed []string) (*datasets.Snapshot, error)

	// Add creates an index with a copy on each node, the primary on the first, and names its group.
	Add(index string, bytes int64, nodes ...string) (group string)
	Delete(index string)
	// Move moves a copy at once, as an operator or a balancer might have.
	Move(index, from, to string)
	// Fill sets the bytes on a node that are not its shards'.
	Fill(node string, bytes int64)
	Stop(node string)
	// Rejoin brings every stopped node back, with its copies.
	Rejoin()
	// Resize sets the bytes of each copy of an index.
	Resize(index string, bytes int64)
	// Bar keeps an index off a node, as a change of its tier would.
	Bar(index, node string)
	// Replicate gives an index a copy on the node, or takes away the replica that is there.
	Replicate(index, node string)
	// Refuse makes the cluster turn down any copy for the node, by a rule that an import does not see.
	Refuse(node string)
	// Stall keeps the copies of an index from advancing, or lets them go on.
	Stall(index string, stalled bool)
	// Intercept calls fail before each request, and fails the request if it returns true. The other
	// methods may be called from it.
	Intercept(fail func() bool)

	// Holders lists the nodes that serve an index, and those that are receiving it.
	Holders(index string) (serving, receiving []string)
	// Started counts the moves that the cluster has taken.
	Started() int
	// Leftovers describes any setting that a run has changed, but for the exclusion of empty nodes.
	Leftovers() string
}

// Engine makes a cluster of empty nodes with disks of that size.
type Engine func(t *testing.T, disk int64, nodes ...string) Cluster

// Scene is a cluster with a result made for it.
type Scene struct {
	Cluster
	*testing.T
	Dir     string
	Rules   model.Rules // of the result
	Caps    execute.Caps
	Options execute.Options
	Notes   []string
	Audit   bytes.Buffer // as JSON

	groups map[string]string // by index
}

// NewScene returns an empty scene, whose runs do not wait.
func NewScene(t *testing.T, cluster Cluster) *Scene {
	s := &Scene{
		Cluster: cluster, T: t, Dir: filepath.Join(t.TempDir(), "result"),
		Rules: model.DefaultOptions().Rules, Caps: execute.DefaultCaps(), Options: execute.DefaultOptions(), groups: map[string]string{},
	}
	s.Options.Poll, s.Options.Grace = 100*time.Microsecond, 20*time.Millisecond
	s.Options.Audit = slog.New(slog.NewJSONHandler(&s.Audit, nil))
	s.Options.Note = func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }
	return s
}

// Standard has disks of 1,000 bytes: A{big 300, pair 100} B{pair 100, tiny 10} C{small 20} D{}.
func Standard(t *testing.T, engine Engine) *Scene {
	s := NewScene(t, engine(t, 1000, "A", "B", "C", "D"))
	s.Add("big", 300, "A")
	s.Add("pair", 100, "A", "B")
	s.Add("tiny", 10, "B")
	s.Add("small", 20, "C")
	return s
}

// Add creates an index.
func (s *Scene) Add(index string, bytes int64, nodes ...string) {
	s.groups[index] = s.Cluster.Add(index, bytes, nodes...)
}

// Check ends the test on an error.
func (s *Scene) Check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Plan writes a result from waves such as "big A>B, pair >C". exchange is "" or "BORROWED>RETURNED".
func (s *Scene) Plan(exchange string, waves ...string) {
	s.Helper()
	borrowed, returned, _ := strings.Cut(exchange, ">")
	snapshot, err := s.Import(strings.Fields(borrowed))
	s.Check(err)
	p, plan := snapshot.Problem, &model.Plan{}
	machine := func(name string) model.MachineID {
		m, _ := p.FindMachine(name)
		return m
	}
	if returned != "" {
		plan.Returned = []model.MachineID{machine(returned)}
	}
	for _, wave := range waves {
		at, moves := plan.Placement(p), []model.Move{}
		for text := range strings.SplitSeq(wave, ", ") {
			index, ends, _ := strings.Cut(text, " ")
			from, to, _ := strings.Cut(ends, ">")
			for id, shard := range p.Shards {
				if p.Groups[shard.Group].Name == s.groups[index] && at[id] == machine(from) {
					moves = append(moves, model.Move{Shard: model.ShardID(id), From: machine(from), To: machine(to)})
				}
			}
		}
		plan.Waves = append(plan.Waves, moves)
	}
	s.Write(snapshot, plan)
}

// Write verifies a plan, and writes it as the scene's result.
func (s *Scene) Write(snapshot *datasets.Snapshot, plan *model.Plan) {
	s.Helper()
	replay, err := constraints.Verify(snapshot.Problem, s.Rules, plan)
	s.Check(err)
	metrics, err := json.Marshal(map[string]any{"format_version": result.FormatVersion, "moves": plan.Moves(), "options": s.Rules})
	s.Check(err)
	s.Check(os.Mkdir(s.Dir, 0o777))
	s.Check(datasets.WriteResultTables(s.Dir, snapshot, plan, replay, datasets.CSV))
	s.Check(os.WriteFile(filepath.Join(s.Dir, result.MetricsFile), metrics, 0o666))
}

// Load reads the result.
func (s *Scene) Load() *execute.Plan {
	s.Helper()
	plan, err := execute.Load(s.Dir, s.Caps)
	s.Check(err)
	return plan
}

// Status compares the result with the cluster.
func (s *Scene) Status() *execute.Status {
	s.Helper()
	status, err := s.Load().Status(s.Context(), s.Driver())
	s.Check(err)
	return status
}

// Apply runs the plan.
func (s *Scene) Apply(ctx context.Context) (*execute.Outcome, error) {
	return s.Load().Run(ctx, s.Driver(), s.Options)
}

// MustApply runs the plan to its end, and checks that the run cleans up.
func (s *Scene) MustApply() *execute.Outcome {
	s.Helper()
	outcome, err := s.Apply(s.Context())
	if err != nil || !outcome.Finished {
		s.Fatalf("got %+v and the error %v", outcome, err)
	}
	s.WantClean()
	return outcome
}

// MustFail runs the plan, and checks the reason for which it stops and that the pause is as it reports.
func (s *Scene) MustFail(reason string) error {
	s.Helper()
	outcome, err := s.Apply(s.Context())
	if err == nil || outcome.Finished || !strings.Contains(err.Error(), reason) {
		s.Fatalf("got %+v and the error %v, want %q", outcome, err, reason)
	}
	s.wantPause(outcome, err)
	return err
}

// wantPause checks that a run has left no setting changed, or else has said that the balancer stays paused.
func (s *Scene) wantPause(outcome *execute.Outcome, err error) {
	s.Helper()
	if !outcome.Paused {
		s.WantClean()
	} else if s.Leftovers() == "" || !strings.Contains(fmt.Sprint(outcome.Advice, err), "stays paused") {
		s.Errorf("the run left %q, and gave %+v and %v", s.Leftovers(), outcome, err)
	}
}

// MustDrop runs the plan to its end, and checks which indexes lose their moves.
func (s *Scene) MustDrop(indexes ...string) *execute.Outcome {
	s.Helper()
	outcome := s.MustApply()
	var got []string
	for _, dropped := range outcome.Dropped {
		index, _, _ := strings.Cut(dropped.Shard, "/")
		got = append(got, index)
	}
	if !slices.Equal(got, indexes) {
		s.Errorf("the run dropped %+v, want the moves of %q", outcome.Dropped, indexes)
	}
	return outcome
}

// Interrupt runs the plan until that many moves have started, and returns what the run then says.
func (s *Scene) Interrupt(moves int) string {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	options := s.Options
	options.Observe = func(execute.Progress) {
		if s.Started() >= moves {
			cancel()
		}
	}
	_, err := s.Load().Run(ctx, s.Driver(), options)
	if err == nil || !strings.Contains(err.Error(), "interrupted") {
		s.Fatalf("got %v", err)
	}
	return err.Error()
}

// Midway calls event once, when a run has started its first moves.
func (s *Scene) Midway(event func()) {
	before, called := s.Started(), false
	s.Options.Observe = func(execute.Progress) {
		if !called && s.Started() > before {
			called = true
			event()
		}
	}
}

// WantClean checks that no setting is left changed.
func (s *Scene) WantClean() {
	s.Helper()
	if left := s.Leftovers(); left != "" {
		s.Errorf("the run left %s", left)
	}
}

// Want checks where indexes are, given as "big:D pair:AC". A copy on its way reads "big:A>D".
func (s *Scene) Want(placement string) {
	s.Helper()
	for want := range strings.FieldsSeq(placement) {
		index, _, _ := strings.Cut(want, ":")
		serving, receiving := s.Holders(index)
		slices.Sort(serving)
		if got := strings.TrimSuffix(index+":"+strings.Join(serving, "")+">"+strings.Join(receiving, ""), ">"); got != want {
			s.Errorf("got %s, want %s", got, want)
		}
	}
}
