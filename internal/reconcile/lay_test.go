package reconcile

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sra/sra/internal/testcluster"
	"github.com/sra/sra/model"
)

// planOf reads moves such as "1:s:A>B".
func planOf(moves string, returned ...string) *Plan {
	plan := &Plan{Returned: returned, Rules: model.DefaultOptions().Rules}
	plan.Rules.Waves = model.MaxWaves
	for move := range strings.FieldsSeq(moves) {
		parts := strings.Split(strings.Replace(move, ">", ":", 1), ":")
		wave, _ := strconv.Atoi(parts[0])
		plan.Moves = append(plan.Moves, Move{wave, parts[1], parts[2], parts[3]})
	}
	return plan
}

func TestLay(t *testing.T) {
	const drain = "1:s:A>B 2:d:D>A" // makes room on A for the drained machine's shard
	for _, c := range []struct {
		name, cluster string
		plan          *Plan
		age           Age
		want          Tally
		fault, note   string
	}{
		{"not begun", "A{40,s=30} B{60} D[drain]{d=50}", planOf(drain), Same, Tally{Left: 2}, "", ""},
		{"stale", "A{40,s=30} B{75} D[drain]{d=50}", planOf(drain), Newer, Tally{Left: 2}, "wave 1: B would go from 75 to 105 disk, 5 over its capacity of 100", ""},
		{"grown a little", "A{40,s=30} B{61} D[drain]{d=50}", planOf(drain), Newer, Tally{Left: 2}, "", ""},
		{"half done", "A{40} B{60,s=30} D[drain]{d=50}", planOf(drain), Unknown, Tally{Done: 1, Left: 1}, "", ""},
		{"half done and stale", "A{51} B{60,s=30} D[drain]{d=50}", planOf(drain), Newer, Tally{Done: 1, Left: 1}, "wave 2: A would go", ""},
		{"done, and the drained machine gone", "A{40,d=50} B{60,s=30}", planOf(drain), Newer, Tally{Done: 2}, "", ""},
		{"out of order", "A{s=30,d=50} B{60}", planOf(drain), Newer, Tally{Done: 1, Left: 1}, "", "wave 2 has begun although wave 1"},
		{"nothing is done on the same snapshot", "A{} B{s=30}", planOf("1:s:A>B"), Same, Tally{Left: 1}, "is to leave A, but is on B", ""},
		{"a deleted shard", "A{40} B{60} D[drain]{d=50}", planOf(drain), Newer, Tally{Left: 1, Gone: 1}, "", ""},
		{"another cluster", "A{40} B{60}", planOf(drain), Newer, Tally{Gone: 2}, "another cluster", ""},
		{"a misspelt shard", "A{40} B{60} D[drain]{d=50}", planOf(drain), Unknown, Tally{Left: 2}, "shard s is not in the snapshot", ""},
		{"a strayed shard", "A{} B{} C{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "is to leave A, but is on C", ""},
		{"a lost shard", "A{} B{} -{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "is on no machine", ""},
		{"a placed shard", "A{s=30}", planOf("1:s:>A"), Newer, Tally{Done: 1}, "", ""},
		{"the target has gone", "A{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "to B, which is not in the snapshot", ""},
		{"a new replica on the target", "A{s=30 group=g} B{1 group=g}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "2 shards of group g", ""},
		{"a new shard on a returned machine", "A{s=30,new=1} X[borrowed]{}", planOf("1:s:A>X", "A"), Newer, Tally{Left: 1}, "not vacant", ""},
		{"the same, with no machine listed as borrowed", "A{s=30,new=1} X{}", planOf("1:s:A>X", "A"), Newer, Tally{Left: 1}, "not vacant", ""},
		{"borrowed machines now among the leaves", "A{s=30} X{}", planOf("1:s:A>X", "A"), Newer, Tally{Left: 1}, "", ""},
		{"given back", "X{s=30}", planOf("1:s:A>X", "A"), Unknown, Tally{Done: 1}, "", ""},
		{"more machines borrowed", "A{s=30} X[borrowed]{} Y[borrowed]{}", planOf("1:s:A>X", "A"), Newer, Tally{Left: 1}, "", "do not match"},
		{"an unpaid quota", "A{} X[borrowed]{s=30}", planOf("1:s:A>X"), Unknown, Tally{Done: 1}, "1 borrowed, but 0 returned", ""},
		{"an unknown returned machine", "A{}", planOf("", "X"), Unknown, Tally{}, "X is not in the snapshot", ""},
		{"at the way station", "A{} B{} C{s=30}", planOf("2:s:C>B 1:s:A>C"), Newer, Tally{Done: 1, Left: 1}, "", ""},
		{"a round trip not begun", "A{s=1} B{t=1} C{}", planOf("1:s:A>C 1:t:B>C 2:s:C>A"), Newer, Tally{Left: 3}, "", ""},
		{"a round trip ended", "A{s=1} B{} C{t=1}", planOf("1:s:A>C 2:t:B>C 3:s:C>A"), Newer, Tally{Done: 3}, "", ""},
		{"hops that do not join", "A{} B{} C{s=1}", planOf("1:s:A>B 2:s:A>C"), Newer, Tally{Left: 2}, "is to leave A", ""},
		{"halfway through a trade of an overloaded machine", "A{1/90} B{s=1/30,t=1/20}", planOf("1:s:A>B 1:t:B>A"), Newer, Tally{Done: 1, Left: 1}, "", ""},
		{"the same, grown worse", "A{1/90} B{s=1/30,t=1/31}", planOf("1:s:A>B 1:t:B>A"), Newer, Tally{Done: 1, Left: 1}, "121 cpu", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			status, err := Lay(testcluster.Parse(c.cluster), c.plan, c.age)
			if err != nil {
				t.Fatal(err)
			}
			if status.Tally != c.want {
				t.Errorf("got %+v, want %+v", status.Tally, c.want)
			}
			if err := status.Err(); (err == nil) != (c.fault == "") || (err != nil && !strings.Contains(err.Error(), c.fault)) {
				t.Errorf("got the verdict %v, want %q", err, c.fault)
			}
			if notes := strings.Join(status.Notes, "\n"); (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) {
				t.Errorf("got the notes %q, want %q", notes, c.note)
			}
		})
	}
}

// Whatever part of a valid plan has run, the rest verifies and leads to the same end.
func TestTheRestOfAValidPlanIsSafeAtEveryStep(t *testing.T) {
	steps := 0
	for seed := range uint64(300) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 5, Borrowed: 1, Shards: 14, Resources: 2}, 4, testcluster.All&^testcluster.LoadedBorrowed)
		whole := testcluster.RandomPlan(seed, p, rules)
		end, plan := whole.Placement(p), &Plan{Rules: rules}
		for _, m := range whole.Returned {
			plan.Returned = append(plan.Returned, p.Machines[m].ID)
		}
		var order []model.Move
		for i, wave := range whole.Waves {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(wave), func(a, b int) { wave[a], wave[b] = wave[b], wave[a] })
			for _, move := range wave {
				row := Move{Wave: i + 1, Shard: p.Shards[move.Shard].ID, To: p.Machines[move.To].ID}
				if move.From != model.Unassigned {
					row.From = p.Machines[move.From].ID
				}
				plan.Moves, order = append(plan.Moves, row), append(order, move)
			}
		}
		for i, move := range order {
			p.Shards[move.Shard].Home = move.To
			status, err := Lay(p, plan, Newer)
			if err != nil || status.Err() != nil {
				t.Fatalf("seed %d, after %d of %v: %v, %v", seed, i+1, plan.Moves, err, status.Err())
			}
			if !slices.Equal(status.Replay.Placement, end) {
				t.Fatalf("seed %d, after %d moves: the rest ends elsewhere", seed, i+1)
			}
			steps++
		}
	}
	if steps < 1000 {
		t.Errorf("only %d steps were tried", steps)
	}
}

func TestCompare(t *testing.T) {
	planned := testcluster.Parse("A{a=40,s=30} B{b=60,c=5,old=1} C{} E{}")
	now := testcluster.Parse("A{a=40.5,c=5} B{b=62,new=1} C[cordon]{} D[drain]{} F{} X[borrowed]{s=30}")
	var got []string
	for _, change := range Compare(planned, now, planOf("1:s:X>A", "X")) {
		got = append(got, change.Message)
	}
	want := []string{
		"2 shards resized: a, b; most of all b, from 60 to 62 disk", "1 shard moved: c", "1 shard appeared: new", "1 shard vanished: old",
		"1 machine changed: C", "1 machine appeared: F", "1 machine vanished: E",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if changes := Compare(now, now, planOf("")); len(changes) > 0 {
		t.Errorf("a cluster differs from itself: %v", changes)
	}
}
