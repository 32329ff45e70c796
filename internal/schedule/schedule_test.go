package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/model"
)

// state returns the placement, and the rows in flight, just after a time.
func (s *Schedule) state(p *model.Problem, now float64) (at []model.MachineID, flying []int) {
	at = p.Homes()
	for row, move := range s.Moves {
		if s.End[row] <= now {
			at[move.Shard] = move.To
		} else if s.Start[row] <= now {
			flying = append(flying, row)
		}
	}
	return at, flying
}

func TestSchedulesKeepToNeedsBandwidthAndCopiesInFlight(t *testing.T) {
	for seed := range uint64(120) {
		trial := randomTrial(seed, medium, 3)
		p, network := trial.limits.Problem, trial.network
		s := New(t.Context(), trial.limits, trial.plan, network)
		if end := slices.Max(append(s.End, 0)); s.Duration != end || end < s.Bottleneck.Seconds*(1-1e-9) {
			t.Fatalf("seed %d: the duration is %v, the last end %v, and the bottleneck %+v", seed, s.Duration, end, s.Bottleneck)
		}
		for row, now := range s.Start {
			if slices.ContainsFunc(s.Waits(row), func(need int32) bool { return s.End[need] > now }) || s.End[row] == now && network.Size(s.Moves[row].Shard) > 0 {
				t.Fatalf("seed %d: row %d starts too soon, or takes no time", seed, row)
			}
			at, flying := s.state(p, now)
			sent, received, copies := map[model.MachineID]float64{}, map[model.MachineID]float64{}, map[model.MachineID]int{}
			for _, row := range flying {
				move := s.Moves[row]
				sender, speed := network.Sender(move, at), float64(network.Size(move.Shard))/(s.End[row]-s.Start[row])
				sent[sender], received[move.To] = sent[sender]+speed, received[move.To]+speed
				for m := range map[model.MachineID]bool{sender: true, move.From: true, move.To: true} {
					copies[m]++
				}
			}
			for m := range model.MachineID(len(p.Machines)) {
				if p.Machines[m].HalfDuplex {
					sent[m] += received[m]
				}
				if max(sent[m], received[m]) > network.Rate(m)*(1+1e-6) || copies[m] > network.MaxPerNode || len(flying) > network.MaxConcurrent {
					t.Fatalf("seed %d: at %v, machine %d sends %v and receives %v in %d copies", seed, now, m, sent[m], received[m], copies[m])
				}
			}
		}
	}
}

// C can take one copy at a time. A, at 90%, is hottest until it has lost two shards.
func TestTheHottestMachineIsRelievedFirst(t *testing.T) {
	trial := parseTrial(t, "B{10,10,55} A{10,10,10,60} C{}", "B1>C B2>C A1>C A2>C A3>C")
	s := New(t.Context(), trial.limits, trial.plan, trial.network)
	if got := s.Order(); !slices.Equal(got, []int32{2, 3, 0, 4, 1}) || s.Duration != 50 {
		t.Errorf("the order is %v, and it takes %v", got, s.Duration)
	}
	if want := (Bottleneck{Machine: 2, Received: 50, Seconds: 50}); s.Bottleneck != want {
		t.Errorf("the bottleneck is %+v, want %+v", s.Bottleneck, want)
	}
}

// Nothing but CPU keeps B's small shard from landing on A at once, and taking it to 110%. In the swap,
// one half has to go first.
func TestAnArrivalWaitsForTheDepartureThatMakesItsRoom(t *testing.T) {
	for cluster, wave := range map[string]string{"B{5/15} A{40/30, 1/65} C{}": "B1>A A1>C", "B{5/15, 1/75} A{40/20, 1/75}": "B1>A A1>B"} {
		trial := parseTrial(t, cluster, wave)
		s := New(t.Context(), trial.limits, trial.plan, trial.network)
		if s.Start[0] != 40 || s.Start[1] != 0 || !slices.Equal(s.Waits(0), []int32{1}) || len(s.Needs(0))+len(s.Waits(1)) > 0 {
			t.Errorf("%s: the moves start at %v, and wait for %v and %v", cluster, s.Start, s.Waits(0), s.Waits(1))
		}
	}
}

// Sending A's larger shard first would cool it sooner, but D's long copy waits for the smaller.
func TestReliefYieldsToWhatDelaysTheEnd(t *testing.T) {
	trial := parseTrial(t, "A[cap=1000]{30, 10 group=g, 900} B{} C{} D{50 group=g}", "A1>B A2>C", "D1>A")
	if s := New(t.Context(), trial.limits, trial.plan, trial.network); s.Duration != 60 {
		t.Errorf("it takes %v, want 60", s.Duration)
	}
}

func TestTimelineEqualsARecount(t *testing.T) {
	for seed := range uint64(40) {
		trial := randomTrial(seed, medium, 3)
		p, measure := trial.limits.Problem, trial.limits.Measure
		s := New(t.Context(), trial.limits, trial.plan, trial.network)
		timeline := s.Timeline(trial.limits, 7)
		// A step that begins after the last copy has ended shows the loads that the plan leaves.
		s.Duration *= 3
		last, loads := s.Timeline(trial.limits, 3)[3], p.Loads(trial.plan.Placement(p))
		for r, peak := range last.Peaks {
			want := 0.0
			for m := range model.MachineID(len(p.Machines)) {
				want = max(want, measure.Percent(m, r, loads.Row(int(m))[r]))
			}
			if peak != want {
				t.Fatalf("seed %d: the peak of resource %d ends at %v, want %v", seed, r, peak, want)
			}
		}
		for i, moment := range timeline[1:] {
			for row, start := range s.Start {
				if start < timeline[i].Seconds || start >= moment.Seconds {
					continue
				}
				at, flying := s.state(p, start)
				loads, m := p.Loads(at), s.Moves[row].To
				for _, row := range flying {
					loads.Add(int(s.Moves[row].To), p.Demand.Row(int(s.Moves[row].Shard)))
				}
				if used := measure.Percent(m, 0, loads.Row(int(m))[0]); p.Resources[0].Transient && used > moment.Peaks[0] {
					t.Fatalf("seed %d: machine %d reaches %v%% before %v, above the peak of %v%%", seed, m, used, moment.Seconds, moment.Peaks[0])
				}
			}
		}
	}
}

// A's CPU fits only if both halves of the swap are made, and C's move needs the room of one of them.
func TestCutLeavesOutHalfSwapsAndWhatNeedsThem(t *testing.T) {
	trial := parseTrial(t, "A{40/90} B{10/80, 45/1} C{10/1 , 6/1} D{}", "A1>B B1>A C1>D", "C2>B")
	plan, cut := New(t.Context(), trial.limits, trial.plan, trial.network).Cut(t.Context(), trial.limits, trial.plan, trial.network, 30)
	if want := trial.plan.Waves[0][2:]; len(plan.Waves) != 1 || !slices.Equal(plan.Waves[0], want) || !slices.Equal(cut.Moves, want) || cut.Duration != 10 {
		t.Errorf("the cut is %v, and takes %v", plan.Waves, cut.Duration)
	}
}

// millionShards moves a third of a million shards on machines that have little room, in twelve waves.
func millionShards(machines int) (*constraints.Limits, *model.Plan) {
	const shards, waves = 1_000_000, 12
	rng := rand.New(rand.NewPCG(1, 1))
	p := model.NewProblem(model.Resource{Name: "disk", Weight: 1, Transient: true}, model.Resource{Name: "cpu", Weight: 1})
	for range machines {
		p.AddMachine(model.Machine{}, int64(56*shards/machines), int64(60*shards/machines))
	}
	for s := range shards {
		if s%2 == 0 {
			p.AddGroup(model.Group{})
		}
		p.AddShard(model.Shard{Home: model.MachineID(s % machines), Group: model.GroupID(1 + s/2), Primary: s%2 == 0}, 1+rng.Int64N(100), 1+rng.Int64N(100))
	}
	plan := &model.Plan{Waves: make([][]model.Move, waves)}
	for s, shard := range p.Shards {
		if w, to := rng.IntN(3*waves), model.MachineID(rng.IntN(machines)); w < waves && to != shard.Home {
			plan.Waves[w] = append(plan.Waves[w], model.Move{Shard: model.ShardID(s), From: shard.Home, To: to})
		}
	}
	return constraints.NewLimits(p, model.DefaultOptions().Rules), plan
}

func BenchmarkMillionShards(b *testing.B) {
	for name, machines := range map[string]int{"100 machines": 100, "1000 machines": 1000, "71000 machines": 71_000} {
		limits, plan := millionShards(machines)
		network := model.NewNetwork(limits.Problem, &model.Timing{Bandwidth: model.Rate{PerSecond: 1}})
		var s *Schedule
		b.Run(name+"/New", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s = New(b.Context(), limits, plan, network)
			}
			b.ReportMetric(s.Duration/s.Bottleneck.Seconds, "x-bottleneck")
		})
		b.Run(name+"/Check", func(b *testing.B) {
			graph := newGraph(limits, plan, network)
			for b.Loop() {
				if err := Check(limits, plan, graph.Needs); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Each machine must keep its number of shards. The 40 is not there in time, so its partner stays too, and the other swap is made.
func TestCutKeepsTheCountRanges(t *testing.T) {
	trial := parseTrial(t, "A[min=1 max=1]{40} B[min=1 max=1]{1} C[min=1 max=1]{20} D[min=1 max=1]{1}", "A1>B B1>A C1>D D1>C")
	plan, _ := New(t.Context(), trial.limits, trial.plan, trial.network).Cut(t.Context(), trial.limits, trial.plan, trial.network, 30)
	if want := trial.plan.Waves[0][2:]; len(plan.Waves) != 1 || !slices.Equal(plan.Waves[0], want) {
		t.Errorf("the cut is %v", plan.Waves)
	}
}
