package constraints_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/sra/sra/constraints"
	"github.com/sra/sra/internal/testkit/testcluster"
	"github.com/sra/sra/model"
)

func violationsOf(p *model.Problem, rules model.Rules) ([]constraints.Violation, model.Severity) {
	return constraints.Violations(constraints.NewLimits(p, rules), p.Homes(), p.Kept(p.Borrowed()))
}

func TestViolationsComeInOrderOfUrgency(t *testing.T) {
	p := testcluster.Parse(`A[zone=a max=2]{60 group=g, 30 group=g, 30 index=i max_per_machine=1} B[zone=b cap=200]{1 index=i, 1 index=i, 1 pool=cold}
		D[zone=b drain]{95} E[zone=a pool=cold]{1 index=j end_min=1} F[zone=a pool=cold]{} G[zone=a pool=cold]{} -{1}`)
	list, severity := violationsOf(p, rulesWith(ceiling(90)))
	var got []string
	for _, v := range list {
		got = append(got, v.Message)
	}
	want := []string{
		"shard U1 is on no machine",
		"A is 20 over its disk capacity: it holds 120 of 100",
		"A holds 2 shards of group g; the limit is 1",
		"zone a holds 2 shards of group g; the limit is 1",
		"B holds 2 shards of index i; the limit is 1",
		"shard D1 is on D, which is to be drained",
		`shard B3 belongs in pool cold but is on B, in pool ""`,
		"A is at 120.0% of its disk, above the ceiling of 90%",
		"A holds 3 shards and should end with at most 2",
		"F holds 0 shards of index j and should end with at least 1, like 1 more",
	}
	if !slices.Equal(got, want) || severity != (model.Severity{1, 20, 1, 2, 2, 30 * 31, 3}) {
		t.Errorf("got %v:\n%s", severity, strings.Join(got, "\n"))
	}
	over := constraints.Violation{Rule: "capacity", Machine: "A", Resource: "disk", Amount: 120, Limit: 100, Excess: 20, Message: want[1]}
	if list[1] != over {
		t.Errorf("got %+v", list[1])
	}
}

func TestALongListIsCutButCountedInFull(t *testing.T) {
	list, severity := violationsOf(testcluster.Parse("A{} -{"+strings.Repeat("0,", constraints.MaxListed+7)+"}"), rulesWith(nil))
	if len(list) != constraints.MaxListed+1 || list[constraints.MaxListed].More != 7 || severity[model.RankUnassigned] != constraints.MaxListed+7 {
		t.Errorf("got %d entries, the last %+v, and %v", len(list), list[len(list)-1], severity)
	}
}

func TestNamesCannotCommandATerminal(t *testing.T) {
	p := testcluster.Parse("A{120}")
	p.Machines[0].ID = "a\x1b[2J\n"
	list, _ := violationsOf(p, rulesWith(nil))
	if list[0].Machine != p.Machines[0].ID || !strings.HasPrefix(list[0].Message, `"a\u001b[2J\u000a" is 20 over`) {
		t.Errorf("got %+v", list[0])
	}
}

func TestSeverityMatchesABruteForceCount(t *testing.T) {
	for seed := range uint64(500) {
		p, rules := testcluster.Case(seed, testcluster.Small, 1, testcluster.All)
		l, kept := constraints.NewLimits(p, rules), p.Kept([]model.MachineID{model.MachineID(seed % 14)})
		if got, want := constraints.Severity(l, p.Homes(), kept), bruteSeverity(l, kept); got.Compare(&want) != 0 {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func bruteSeverity(l *constraints.Limits, kept []bool) model.Severity {
	severity := l.Unavoidable
	p := l.Problem
	inZone := map[[2]int32]int32{}
	for m := range model.MachineID(len(p.Machines)) {
		total, groups, indexes := int32(0), make([]int32, len(p.Groups)), make([]int32, len(p.Indexes))
		for s, shard := range p.Shards {
			if shard.Home == m {
				total++
				groups[shard.Group]++
				indexes[shard.Index]++
				inZone[[2]int32{int32(shard.Group), int32(p.Machines[m].Zone)}]++
				if l.MustLeave(model.ShardID(s), m) {
					severity[model.RankUndrained]++
				}
			}
		}
		for r, load := range p.Loads(p.Homes()).Row(int(m)) {
			severity[model.RankOverload] += l.Overload(m, r, load)
			if p.Machines[m].State != model.Drain {
				severity[model.RankCeiling] += l.CeilingSeverity(m, r, load)
			}
		}
		for _, count := range groups[1:] {
			severity[model.RankConflict] += float64(max(0, count-1))
		}
		for i, count := range indexes {
			severity[model.RankSpread] += float64(constraints.Excess(count, p.Indexes[i].MaxPerMachine))
			if kept[m] {
				severity[model.RankCount] += float64(l.IndexCount(model.IndexID(i), m).Excess(count))
			}
		}
		if kept[m] {
			severity[model.RankCount] += float64(p.Machines[m].Count.Excess(total))
		}
	}
	for key, count := range inZone {
		severity[model.RankSpread] += float64(constraints.Excess(count, l.MaxPerZone[key[0]]))
	}
	hostOf := func(m model.MachineID) string { return cmp.Or(p.Machines[m].Host, p.Machines[m].ID) }
	for s, shard := range p.Shards {
		if shard.Home == model.Unassigned {
			severity[model.RankUnassigned]++
		} else if l.Crowding(constraints.RuleHost).Binds() && shard.Group != model.NoGroup && slices.ContainsFunc(p.Shards[:s], func(other model.Shard) bool {
			return other.Group == shard.Group && other.Home != model.Unassigned && hostOf(other.Home) == hostOf(shard.Home)
		}) {
			severity[model.RankConflict]++
		}
	}
	return severity
}
