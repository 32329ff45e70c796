package progress

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sra/sra/internal/testkit/testcluster"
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

func TestLocate(t *testing.T) {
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
		{"out of order", "A{s=30,d=50} B{60}", planOf(drain), Newer, Tally{Done: 1, Left: 1}, "", ""},
		{"nothing is done on the same snapshot", "A{} B{s=30}", planOf("1:s:A>B"), Same, Tally{Left: 1}, "is to leave A, but is on B", ""},
		{"a deleted shard", "A{40} B{60} D[drain]{d=50}", planOf(drain), Newer, Tally{Left: 1, Gone: 1}, "", ""},
		{"another cluster", "A{40} B{60}", planOf(drain), Newer, Tally{Gone: 2}, "another cluster", ""},
		{"a misspelt shard", "A{40} B{60} D[drain]{d=50}", planOf(drain), Unknown, Tally{Left: 2}, "shard s is not in the snapshot", ""},
		{"a strayed shard", "A{} B{} C{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "is to leave A for B, but is on C", ""},
		{"a lost shard", "A{} B{} -{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "is on no machine", ""},
		{"a placed shard", "A{s=30}", planOf("1:s:>A"), Newer, Tally{Done: 1}, "", ""},
		{"the target has gone", "A{s=30}", planOf("1:s:A>B"), Newer, Tally{Left: 1}, "but B is not in the snapshot", ""},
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
		{"a round trip ended before its replica's move", "A{s=1 group=g} B{} C{t=1} D{r=1 group=g} E{}", planOf("1:s:A>B 2:t:A>C 3:r:D>E 3:s:B>A"), Newer, Tally{Done: 3, Left: 1}, "", ""},
		{"replicas renumbered", "A{p=1 group=g} B{} C{r1=1 group=g} D{r2=1 group=g}", planOf("1:r1:B>D"), Newer, Tally{Done: 1}, "", ""},
		{"renumbered halfway", "A{p=1 group=g} B{} C{r1=1 group=g} D{r2=1 group=g}", planOf("1:r1:B>D 2:r2:C>B"), Newer, Tally{Done: 1, Left: 1}, "", ""},
		{"a source refilled and a target emptied", "A{r1=1 group=g} B{} D{} E{r2=1 group=g}", planOf("1:r1:A>D 2:r2:B>A 3:r1:D>E"), Newer, Tally{Done: 3}, "", ""},
		{"a strayed replica", "A{p=1 group=g} B{} C{r1=1 group=g} D{}", planOf("1:r1:B>D"), Newer, Tally{Left: 1}, "its group is on A, C", ""},
		{"a conflict repaired", "A{s=1 group=g} B{t=1 group=g}", planOf("1:t:A>B"), Newer, Tally{Done: 1}, "", ""},
		{"drained by the cluster itself", "A{} B{d=1} D[drain]{}", planOf("1:d:D>A"), Newer, Tally{Gone: 1}, "", ""},
		{"hops that do not join", "A{} B{} C{s=1}", planOf("1:s:A>B 2:s:A>C"), Newer, Tally{Done: 1, Left: 1}, "is to leave A", ""},
		{"halfway through a trade of an overloaded machine", "A{1/90} B{s=1/30,t=1/20}", planOf("1:s:A>B 1:t:B>A"), Newer, Tally{Done: 1, Left: 1}, "", ""},
		{"the same, grown worse", "A{1/90} B{s=1/30,t=1/31}", planOf("1:s:A>B 1:t:B>A"), Newer, Tally{Done: 1, Left: 1}, "121 cpu", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			status := Locate(testcluster.Parse(c.cluster), c.plan, Options{Age: c.age})
			if status.Tally != c.want {
				t.Errorf("got %+v, want %+v", status.Tally, c.want)
			}
			if _, err := status.Verify(); (err == nil) != (c.fault == "") || (err != nil && !strings.Contains(err.Error(), c.fault)) {
				t.Errorf("got the verdict %v, want %q", err, c.fault)
			}
			if notes := strings.Join(status.Notes, "\n"); (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) {
				t.Errorf("got the notes %q, want %q", notes, c.note)
			}
		})
	}
}

func TestCopiesInFlight(t *testing.T) {
	for _, c := range []struct {
		name, cluster, flight, plan string
		want                        Tally
		fault                       string
	}{
		{"the plan's own frees its room for the next wave", "A{s=60} B{} C{t=60}", "1:s:A>B", "1:s:A>B 2:t:C>A", Tally{Running: 1, Left: 1}, ""},
		{"but not for its own wave", "A{s=60} B{} C{t=60}", "1:s:A>B", "1:s:A>B 1:t:C>A", Tally{Running: 1, Left: 1}, "A would go from 60 to 120"},
		{"one of a later wave fills its target now", "A{s=60} B{} C{t=60} D{}", "1:s:A>B", "1:t:C>B 2:t:B>D 3:s:A>B", Tally{Running: 1, Left: 2}, "B would go from 0 to 120"},
		{"another's keeps its room on its source", "A{s=60} B{} C{t=60}", "1:s:A>B", "2:t:C>A", Tally{Left: 1}, "over its capacity of 40"},
		{"and takes room on its target", "A{s=60} B{} C{t=60}", "1:s:A>B", "1:t:C>B", Tally{Left: 1}, "B would go from 60 to 120"},
		{"what runs cannot be refused", "A{s=60} B[cordon]{50}", "1:s:A>B", "1:s:A>B", Tally{Running: 1}, ""},
		{"the second hop runs", "A{} B{s=60} C{}", "1:s:B>C", "1:s:A>B 2:s:B>C", Tally{Done: 1, Running: 1}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := testcluster.Parse(c.cluster)
			flights := Locate(p, planOf(c.flight), Options{Age: Same}).Rest.Waves[0]
			status := Locate(p, planOf(c.plan), Options{Age: Newer, InFlight: flights})
			if _, err := status.Verify(); status.Tally != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Errorf("got %+v and %v, want %+v and %q", status.Tally, err, c.want, c.fault)
			}
		})
	}
}

// The balancer has taken g's copy to E before the plan could move it, and h1, whose replica the plan moves, off E.
func TestCorrectiveMoves(t *testing.T) {
	p := testcluster.Parse("A{g1=1 group=g} B{h1=1 group=h} D{h2=1 group=h} E{g2=1 group=g} F{t=1}")
	plan := planOf("1:t:F>A 1:h2:A>D 2:g2:B>D")
	plan.After = testcluster.Parse("A{g1=1 group=g, t=1} B{} D{g2=1 group=g, h2=1 group=h} E{h1=1 group=h} F{}")
	status := Locate(p, plan, Options{Age: Newer})
	if _, err := status.Verify(); err == nil || status.Strays != 2 || len(status.Corrective) > 0 {
		t.Errorf("uncorrected, got %+v and %v", status, err)
	}
	status = Locate(p, plan, Options{Age: Newer, Correct: true})
	if want := planOf("1:h1:B>E 2:g2:E>D").Moves; !slices.Equal(status.Corrective, want) || status.Tally != (Tally{Done: 1, Left: 1, Gone: 1}) {
		t.Errorf("got %+v", status)
	}
	if replay, err := status.Verify(); err != nil || len(compare(plan.After, p, replay.Placement, nil, nil)) > 0 {
		t.Errorf("the corrected plan does not end as planned: %v", err)
	}
}

// Whatever part of a valid plan has run, the rest verifies and leads to the same end. On odd seeds
// the replicas trade ids after each move, as they may in an import.
func TestTheRestOfAValidPlanIsSafeAtEveryStep(t *testing.T) {
	steps := 0
	for seed := range uint64(400) {
		p, rules := testcluster.Case(seed, testcluster.Size{Leaves: 5, Borrowed: 1, Shards: 14, Resources: 2}, 4, testcluster.All&^testcluster.LoadedBorrowed)
		whole, rng := testcluster.RandomPlan(seed, p, rules), rand.New(rand.NewPCG(seed, 0))
		plan := &Plan{Rules: rules, After: new(*p)}
		plan.After.Shards = slices.Clone(p.Shards)
		for _, m := range whole.Returned {
			plan.Returned = append(plan.Returned, p.Machines[m].ID)
		}
		for i, wave := range whole.Waves {
			rng.Shuffle(len(wave), func(a, b int) { wave[a], wave[b] = wave[b], wave[a] })
			for _, move := range wave {
				plan.Moves = append(plan.Moves, Move{i + 1, p.Shards[move.Shard].ID, MachineID(p, move.From), MachineID(p, move.To)})
				plan.After.Shards[move.Shard].Home = move.To
			}
		}
		renumber := seed%2 == 1 && distinguishable(p, whole)
		for i, move := range overlapping(p, whole, rng) {
			p.Shards[move.Shard].Home = move.To
			if other := &p.Shards[rng.IntN(len(p.Shards))]; renumber {
				for s := range p.Shards {
					if shard := &p.Shards[s]; shard.Group == other.Group && shard.Group != model.NoGroup {
						shard.ID, other.ID = other.ID, shard.ID
					}
				}
			}
			replay, err := Locate(p, plan, Options{Age: Newer}).Verify()
			if err != nil {
				t.Fatalf("seed %d, after %d, the last %v, of %v: %v", seed, i+1, move, plan.Moves, err)
			}
			if changes := compare(plan.After, p, replay.Placement, nil, plan.Returned); len(changes) > 0 {
				t.Fatalf("seed %d, after %d of %v: the rest ends elsewhere: %v", seed, i+1, plan.Moves, changes)
			}
			steps++
		}
	}
	if steps < 1000 {
		t.Errorf("only %d steps were tried", steps)
	}
}

// overlapping orders the moves so that each waits only for those of earlier waves that share its
// machines, its group or its index. A shard that comes back to a machine waits for whole waves, and
// they for it: no placement tells whether its trip is over, so Locate judges that by the waves.
func overlapping(p *model.Problem, plan *model.Plan, rng *rand.Rand) (order []model.Move) {
	returns, all := map[model.ShardID]bool{}, slices.Concat(plan.Waves...)
	for i, move := range all {
		returns[move.Shard] = returns[move.Shard] || slices.ContainsFunc(all[:i], func(m model.Move) bool { return m.Shard == move.Shard && m.From == move.To })
	}
	for _, wave := range plan.Waves {
		earlier := slices.Clone(order)
		for _, move := range wave {
			first := 0
			for i, other := range order {
				a, b := p.Shards[move.Shard], p.Shards[other.Shard]
				related := returns[move.Shard] || returns[other.Shard] || other.From == move.To || other.To == move.From || other.To == move.To || other.From == move.From ||
					a.Group == b.Group && a.Group != model.NoGroup || a.Index == b.Index && a.Index != model.NoIndex
				if related && slices.Contains(earlier, other) {
					first = i + 1
				}
			}
			order = slices.Insert(order, first+rng.IntN(len(order)-first+1), move)
		}
	}
	return order
}

// distinguishable reports whether group and machine alone tell the copies apart: no two start in one
// place, and no group's moves form a cycle.
func distinguishable(p *model.Problem, plan *model.Plan) bool {
	type place struct {
		group   model.GroupID
		machine model.MachineID
	}
	start, left := map[place]bool{}, map[place]bool{}
	for _, shard := range p.Shards {
		if start[place{shard.Group, shard.Home}] && shard.Group != model.NoGroup {
			return false
		}
		start[place{shard.Group, shard.Home}] = true
	}
	for _, move := range slices.Concat(plan.Waves...) {
		group := p.Shards[move.Shard].Group
		if left[place{group, move.To}] && group != model.NoGroup {
			return false
		}
		left[place{group, move.From}] = true
	}
	return true
}

func TestCompare(t *testing.T) {
	planned := testcluster.Parse("A{a=40, r1=3 group=g} B{b=60, c=5, old=1, r2=4 group=g} C{} E{}")
	now := testcluster.Parse("A{a=40.5, c=5, r2=3 group=g} B{b=62, new=1, r1=4 group=g} C[cordon]{} D[drain]{} F{} X[borrowed]{}")
	var got []string
	for _, change := range compare(planned, now, now.Homes(), nil, []string{"X"}) {
		got = append(got, fmt.Sprint(change.Kind, change.IDs))
		if largest := change.Largest; largest != nil {
			got = append(got, fmt.Sprintf("%s %s %v %v", largest.Shard, largest.Resource.Name, largest.From, largest.To))
		}
	}
	want := []string{
		"shards_resized[a b]", "b disk 60 62", "shards_moved[c]", "shards_appeared[new]", "shards_vanished[old]",
		"machines_changed[C]", "machines_appeared[F]", "machines_vanished[E]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
